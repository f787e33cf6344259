//! `verify`: arguments, folders, exit codes and the forms of the report.

use std::process::{Command, Stdio};

use perito_testkit::dunstan::{Record, canonical};
use perito_testkit::{Edit, Key, Ledger, Packet, json, saved, sha256};

use crate::support::*;

#[test]
fn each_verdict_has_its_exit_code_and_the_gravest_wins() {
    let scratch = Scratch::new();
    let cases = [
        (format!("{PACKET} --key signer.pub"), 0),
        (format!("{PACKET} --key {} --key {}", Key::stranger().id(), Key::sender().id()), 0),
        (format!("{PACKET} --allow-unconfirmed"), 0),
        (PACKET.into(), 3),
        (format!("{PACKET} --key {}", Key::stranger().id()), 1),
        ("tampered.proofpack.json --allow-unconfirmed".into(), 1),
        ("provenance.intoto.jsonl --allow-unconfirmed".into(), 1),
        ("failed.receipt.json --key signer.pub".into(), 4),
        ("shortcuts.proofpack.json --key signer.pub".into(), 0),
        ("shortcuts.proofpack.json --key signer.pub --fail-on high".into(), 4),
        (format!("{PACKET} --key signer.pub --require format=testigo-packet --require checks,approvals"), 0),
        (format!("{PACKET} --key signer.pub --require complete"), 4),
        (format!("{PACKET} --key signer.pub --require complete --with refund-fix.ledger.jsonl"), 0),
        (format!("{PACKET} --key signer.pub --profile session-chain"), 1),
        ("timestamped.proofpack.json --key signer.pub --require timestamp".into(), 4),
        (
            "timestamped.proofpack.json --key signer.pub --require timestamp --tsa-certs timestamp-root.pem"
                .into(),
            0,
        ),
        (format!("failed.receipt.json {PACKET}"), 4),
        ("tampered.proofpack.json failed.receipt.json".into(), 1),
        ("missing.json tampered.proofpack.json".into(), 2),
    ];
    for (arguments, code) in cases {
        scratch.perito(&format!("verify {arguments}")).exits(code);
        assert_eq!(
            scratch
                .perito(&format!("verify --quiet {arguments}"))
                .exits(code)
                .stdout,
            "",
            "{arguments}"
        );
    }
}

#[test]
fn wrong_usage_is_explained() {
    let scratch = Scratch::new();
    scratch.write("page.html", "<!DOCTYPE html>");
    let cases = [
        (
            format!("--key {}", &Key::sender().id()[..16]),
            "64 hex digits",
        ),
        ("--key missing.pub".into(), "Nor is there a file"),
        ("--key=".into(), "--key"),
        (
            "--key signer.pub --allow-unconfirmed".into(),
            "cannot be used with",
        ),
        (
            "--allowed-signers allowed_signers --allow-unconfirmed".into(),
            "cannot be used with",
        ),
        ("--allowed-signers page.html".into(), "HTML page"),
        ("--tsa-certs signer.pub".into(), "no readable certificate"),
        ("--require luck".into(), "format=testigo-packet"),
        ("--head 3:abc".into(), "SEQ:HASH"),
        ("--base main".into(), "--repo"),
        ("--with missing".into(), "cannot read missing"),
        ("record.json --sig record.json.sig".into(), "one file"),
        ("- -".into(), "only once"),
    ];
    for (arguments, words) in cases {
        assert_eq!(
            scratch
                .perito(&format!("verify {PACKET} {arguments}"))
                .exits(2)
                .says(words)
                .stdout,
            "",
            "{arguments}"
        );
    }
}

#[test]
fn a_file_named_like_a_key_id_cannot_stand_in_for_it() {
    let scratch = Scratch::new();
    let name = Key::stranger().base64().replace('/', "_").replace('=', "");
    scratch.write(&name, Key::sender().openssh());
    scratch
        .perito(&format!("verify {PACKET} --key={name}"))
        .exits(2)
        .says("both a file's name and a key");
    scratch
        .perito(&format!("verify {PACKET} --key=./{name}"))
        .exits(0);
    scratch.write(&Key::stranger().id(), Key::sender().openssh());
    scratch
        .perito(&format!("verify {PACKET} --key {}", Key::stranger().id()))
        .exits(1);
}

#[test]
fn json_has_the_contracts_members_for_every_argument_in_order() {
    let scratch = Scratch::new();
    let ran = scratch.run(&format!("perito verify --json --allowed-signers allowed_signers tampered.proofpack.json - missing AGENTS.md < {PACKET}")).exits(2);
    let [tampered, intact, other] = &ran.reports()[..] else {
        panic!("{}", ran.stdout)
    };
    let expected = json!({
        "reportVersion": 1, "file": "-", "verdict": "verified", "format": "testigo-packet", "valid": true, "firstFailure": null,
        "counts": { "entries": 22, "recomputed": 20, "redacted": 1, "stubs": 1 },
        "signer": { "keyId": Key::sender().id(), "name": "ci@example.com" }, "outcome": null, "findings": [],
    });
    for (member, value) in expected.as_object().unwrap() {
        assert_eq!(intact.get(member), Some(value), "{member}");
        assert!(
            tampered.get(member).is_some() && other.get(member).is_some(),
            "{member}"
        );
    }
    assert_eq!(
        json!([
            intact["gate"]["met"],
            intact["timestamp"]["status"],
            tampered["checks"][3]["seq"],
            other["format"]
        ]),
        json!([true, "none", 19, null])
    );
}

#[test]
fn a_folder_of_mixed_formats_verifies_in_one_run_and_damage_hides_nothing() {
    let scratch = Scratch::new();
    scratch.write("deep/package.json", "{}");
    scratch.write("deep/cut.JSON", "{");
    scratch.write("deep/blank.proofpack.json", "{}");
    scratch.write("deep/signed.json", "{}");
    scratch.write("deep/signed.json.sig", "");
    let summary = "12 checked: 4 invalid, 1 untrusted, 7 verified; the work does not pass in 1; 2 with findings; 5 other files skipped.";
    scratch
        .perito("verify . --allowed-signers allowed_signers")
        .exits(1)
        .says("skipped     ./deep/package.json")
        .says(summary);
    assert_eq!(
        scratch
            .perito("verify . --json")
            .says("skipped ./deep/package.json")
            .reports()
            .len(),
        12
    );
    scratch.perito("verify deep/package.json").exits(1);
    scratch.write("none/package.json", "{}");
    scratch
        .perito(&format!("verify {PACKET} none --allow-unconfirmed"))
        .exits(2)
        .says("nothing to check in none");
    scratch
        .run("mkdir pipes; mkfifo pipes/a.json; perito verify pipes")
        .exits(2)
        .says("not a regular file");
}

#[test]
fn a_long_batch_keeps_its_order() {
    let scratch = Scratch::new();
    let good = Packet::of(&Ledger::started()).file();
    let names = (0..300)
        .map(|index| format!("many/{index:03}.json"))
        .collect::<Vec<_>>();
    for name in &names {
        scratch.write(name, &good);
    }
    scratch.write("many/299.json", "{");
    let ran = scratch
        .perito("verify many --json --key signer.pub")
        .exits(1);
    assert!(
        ran.reports()
            .iter()
            .map(|report| report["file"].as_str().unwrap())
            .eq(&names)
            && ran.stderr.is_empty()
    );
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let scratch = Scratch::new();
    for (file, code) in [(PACKET, 0), ("tampered.proofpack.json", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut perito = Command::new(PERITO);
        perito
            .args(["show", file, "--key", "signer.pub"])
            .current_dir(scratch.path())
            .stdout(writer)
            .stderr(Stdio::piped());
        assert_eq!(Ran::of(&mut perito).exits(code).stderr, "", "{file}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_within_a_gigabyte() {
    let scratch = Scratch::new();
    scratch.write("brackets.json", "[".repeat(2_000_000));
    let capped = |script: &str| {
        scratch
            .run(&format!(
                "truncate -s 3G huge.json; ulimit -v 1000000; {script}"
            ))
            .exits(1)
    };
    capped("perito verify huge.json")
        .says("Unchecked")
        .says("limit of 512 MiB");
    capped("perito verify - < huge.json").says("limit of 512 MiB");
    capped("perito verify brackets.json")
        .says("Unchecked")
        .says("limit of 128 levels");
    scratch
        .perito(&format!("verify {PACKET} --key huge.json"))
        .exits(2)
        .says("limit of 4 MiB");
    scratch
        .run(&format!("perito verify {PACKET} > /dev/full"))
        .exits(2)
        .says("cannot write");
}

#[test]
fn everything_may_come_from_a_powershell_redirect() {
    let scratch = Scratch::new();
    for name in [
        PACKET,
        "signer.pub",
        "allowed_signers",
        "timestamp-root.pem",
        "timestamped.proofpack.json",
        "record.json",
        "record.json.sig",
    ] {
        scratch.write(
            name,
            saved::variants(&String::from_utf8(scratch.read(name)).unwrap())
                .remove(1)
                .1,
        );
    }
    scratch
        .perito(&format!("verify {PACKET} record.json --key signer.pub"))
        .exits(0);
    scratch.perito("verify timestamped.proofpack.json --allowed-signers allowed_signers --tsa-certs timestamp-root.pem --require timestamp").exits(0);
}

#[test]
fn an_unusable_line_of_a_list_is_reported_and_trusts_nobody() {
    let scratch = Scratch::new();
    scratch.write(
        "list",
        format!("ci valid-before=\"soon\" {}", Key::sender().openssh()),
    );
    scratch
        .perito(&format!("verify {PACKET} --allowed-signers list"))
        .exits(1)
        .says("Line 1 trusts nobody")
        .says("names nobody");
}

#[test]
fn openssh_and_openssl_keys_and_signatures_are_read() {
    let scratch = Scratch::new();
    let signed = json!({ "status": "signed", "issuer": "ci@example.com", "keyFingerprint": Key::sender().ssh_fingerprint() });
    scratch.write(
        "r.json",
        canonical(&Record::typical(true).set("/assurance", signed).statement()),
    );
    let signing = |key_type: &str, options: &str| {
        format!(
            "rm -f k k.pub r.json.sig; ssh-keygen -q -t {key_type} -N '' -f k; ssh-keygen -q -Y sign -f k -n dunstan-record {options} r.json; "
        )
    };
    scratch
        .run(&(signing("ed25519", "") + "perito verify r.json --key k.pub"))
        .exits(0);
    scratch
        .run(
            &(signing("ed25519", "-O hashalg=sha256")
                + "mv r.json.sig s; perito verify r.json --sig s --key \"$(cat k.pub)\""),
        )
        .exits(0);
    scratch
        .perito("verify r.json --key k.pub")
        .exits(1)
        .says("Untrusted");
    scratch
        .perito("verify r.json --key k")
        .exits(2)
        .says("private key");
    for key_type in ["ecdsa -b 256", "ecdsa -b 384", "rsa -b 2048"] {
        let verify = "perito verify r.json --key k.pub";
        scratch.run(&(signing(key_type, "") + verify)).exits(0);
        let as_pem = "ssh-keygen -e -m PKCS8 -f k.pub > k.pem; perito verify r.json --key k.pem";
        scratch.run(as_pem).exits(0);
        let other_file = "echo > o; ssh-keygen -q -Y sign -f k -n dunstan-record < o > s; ";
        scratch
            .run(&format!("{other_file}{verify} --sig s"))
            .exits(1)
            .says("Invalid");
    }
    scratch
        .run(&(signing("ecdsa -b 521", "") + "perito verify r.json"))
        .exits(1)
        .says("Unchecked")
        .says("unsupported");
    scratch.run(&format!("openssl genpkey -algorithm ed25519 | openssl pkey -pubout > o.pem; perito verify {PACKET} --key o.pem")).exits(1).says("Untrusted");
}

#[test]
fn with_takes_files_and_folders() {
    let scratch = Scratch::new();
    let transcript = json!({ "source": "claude-code-transcript", "uri": "s.jsonl", "sha256": sha256("one\n"), "bytes": 4 });
    scratch.write(
        "p.json",
        Packet::of(&Ledger::started().event("external_evidence", "system", transcript)).file(),
    );
    scratch.write("logs/renamed", "one\ntwo\n");
    scratch.write("logs/other", "three\n");
    scratch
        .perito("verify p.json --key signer.pub --with logs")
        .exits(0)
        .says("first 4 of 8 bytes")
        .says("1 other file matched nothing");
    scratch
        .perito("verify p.json --key signer.pub --with logs/other")
        .exits(4)
        .says("matches nothing");
    scratch
        .perito("verify record.json --key signer.pub --with record.report.md")
        .exits(0);
    scratch
        .perito("verify provenance.intoto.jsonl --key signer.pub --with AGENTS.md")
        .exits(0);
}

#[test]
fn markdown_csv_and_the_badge_describe_the_run() {
    let scratch = Scratch::new();
    let digest = sha256(scratch.read(PACKET));
    let report = |format: &str| {
        scratch
            .perito(&format!(
                "verify {PACKET} failed.receipt.json --key signer.pub --format {format}"
            ))
            .exits(4)
    };
    report("markdown")
        .says("### ❌ The work failed")
        .says(&sha256(scratch.read("failed.receipt.json")))
        .says("**2 checked");
    assert_eq!(
        report("csv")
            .says("file,line,verdict,")
            .says(&digest)
            .stdout
            .lines()
            .count(),
        3
    );
    assert!(
        report("badge")
            .says("verified, work does not pass")
            .stdout
            .starts_with("<svg")
    );
}

#[test]
fn a_pem_key_can_be_given_as_text_and_a_mistake_names_its_flag() {
    let scratch = Scratch::new();
    scratch
        .run(&format!(
            "perito verify {PACKET} --key '{}'",
            Key::sender().pem()
        ))
        .exits(0);
    scratch
        .perito(&format!("verify {PACKET} --key allowed_signers"))
        .exits(2)
        .says("--allowed-signers");
    scratch
        .perito(&format!("verify {PACKET} --key signer.pub --key nope.pub"))
        .exits(2)
        .says("--key number 2");
    scratch
        .perito(&format!("timestamp {PACKET} --data {PACKET}"))
        .exits(1)
        .says("not a token");
}
