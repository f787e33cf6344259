//! Reading long work, and auditing many files.

use std::ops::RangeInclusive;

use perito_testkit::{Edit, Key, Ledger, Packet, json, pretty, sha256};

use crate::support::*;

/// A ledger of twenty events, which differs from others from event 10 on if `ending` does.
fn ledger(ending: &str) -> Ledger {
    let mut ledger = Ledger::started();
    for seq in 1..20 {
        ledger = ledger.says(if seq < 10 { "Done." } else { ending });
    }
    ledger
}

fn part(ledger: &Ledger, range: RangeInclusive<usize>) -> Packet {
    Packet::of_range(ledger, range)
}

fn folder_of(packets: &[Packet]) -> Scratch {
    let scratch = Scratch::new();
    for (index, packet) in packets.iter().enumerate() {
        scratch.write(&format!("all/{index}.json"), packet.file());
    }
    scratch
}

#[test]
fn packets_are_linked_into_their_ledger_in_any_order() {
    let (one, other) = (ledger("One."), ledger("Other."));
    let unrelated = Packet::of(&Ledger::default().prompt("Something else"));
    // The exit codes without and with `--require continuous`, and the summary of the ledger.
    let cases = [
        ("adjacent", part(&one, 10..=19), 0, 0, "no gap or fork"),
        ("overlapping", part(&one, 5..=15), 0, 0, "no gap or fork"),
        ("duplicate", part(&one, 0..=9), 0, 0, "1 duplicate"),
        ("one event missing", part(&one, 11..=19), 0, 4, "1 gap"),
        ("another ledger", unrelated.clone(), 0, 4, "1 gap"),
        (
            "another project",
            unrelated.set("/predicate/project", "b"),
            0,
            0,
            "2 verified",
        ),
        ("another head", part(&other, 5..=9), 4, 4, "2 in a fork"),
        ("fork", part(&other, 10..=19), 4, 4, "2 in a fork"),
    ];
    for (case, second, plain, strict, words) in cases {
        let scratch = folder_of(&[part(&one, 0..=9), second]);
        for files in ["all/0.json all/1.json", "all/1.json all/0.json"] {
            let verify =
                |flags| scratch.perito(&format!("verify {files} --key signer.pub {flags}"));
            let ran = verify("");
            assert!(
                ran.code == plain && ran.stdout.contains(words),
                "{case} {ran}"
            );
            assert_eq!(verify("--require continuous").code, strict, "{case}");
        }
    }
}

#[test]
fn a_fork_fails_both_sides_and_not_their_common_past() {
    let (one, other) = (ledger("One."), ledger("Other."));
    let past = part(&one, 0..=9).set(
        "/predicate/ledgerHead",
        json!({ "seq": 9, "hash": one.event_at(9)["hash"] }),
    );
    let scratch = folder_of(&[part(&one, 10..=19), past, part(&other, 10..=19)]);
    let reports = scratch
        .perito("verify all --key signer.pub --json")
        .exits(4)
        .reports();
    let forks: Vec<_> = reports
        .iter()
        .map(|it| it["ledger"]["forkAt"].as_u64())
        .collect();
    assert_eq!(forks, [Some(10), None, Some(10)]);
    assert_eq!(reports[0]["gate"]["unmet"][0]["code"], "fork");
    assert_eq!(reports[1]["gate"]["met"], true);
}

#[test]
fn a_strangers_packet_neither_fills_a_gap_nor_makes_a_fork() {
    let one = ledger("One.");
    let scratch = folder_of(&[part(&one, 0..=4), part(&one, 10..=19)]);
    for (name, packet) in [
        ("filler", part(&one, 5..=9)),
        ("fork", Packet::of(&ledger("Other."))),
    ] {
        scratch.write(
            &format!("all/{name}.json"),
            pretty(&packet.sign(&Key::stranger())),
        );
    }
    let reports = scratch
        .perito("verify all --key signer.pub --json")
        .reports();
    assert_eq!(reports[1]["ledger"]["gapAfter"], "all/0.json");
    assert_eq!(reports[1]["gate"]["met"], true);
}

#[test]
fn a_batch_has_totals_first_then_the_worst_and_accounts_for_every_file() {
    let scratch = Scratch::new();
    scratch.write("all/a.json", scratch.read(PACKET));
    scratch.write("all/package.json", "{}");
    scratch.write("all/photo.png", "picture");
    scratch.write("all/z.json", scratch.read("failed.receipt.json"));
    let verify = |form| {
        let arguments = format!("verify all missing.json --key signer.pub --format {form}");
        scratch.perito(&arguments).exits(2).stdout
    };
    for form in ["text", "markdown"] {
        let text = verify(form);
        let order = [
            "2 checked",
            "test-deleted (1)",
            "z.json",
            "a.json",
            "package.json",
            "missing.json",
            "photo.png",
        ];
        let positions = order.map(|words| text.find(words));
        assert!(
            positions[0].is_some() && positions.is_sorted(),
            "{form}: {text}"
        );
        assert!(
            !text.contains("✗ verified") && !text.contains("❌ Verified"),
            "{text}"
        );
    }
    let csv = verify("csv");
    let files: Vec<_> = csv
        .lines()
        .filter_map(|row| row.split(',').next())
        .collect();
    assert_eq!(
        files,
        [
            "file",
            "all/a.json",
            "all/z.json",
            "all/package.json",
            "missing.json",
            "all/photo.png",
        ]
    );
}

#[test]
fn signatures_and_compared_files_are_listed_once_with_what_they_served() {
    let scratch = Scratch::new();
    for name in [PACKET, "record.json", "record.json.sig"] {
        scratch.write(&format!("all/{name}"), scratch.read(name));
    }
    scratch.write("more/ledger.jsonl", scratch.read("refund-fix.ledger.jsonl"));
    for number in 0..30 {
        scratch.write(&format!("more/note-{number:02}.txt"), "unrelated");
    }
    let verify = |flags| {
        let arguments = format!("verify all --with more --key signer.pub {flags}");
        scratch.perito(&arguments)
    };
    verify("")
        .says("30 other files skipped")
        .says(&format!("more/ledger.jsonl (goes with all/{PACKET})"))
        .says("and 12 more files");
    verify("--verbose")
        .says("more/note-29.txt")
        .says("all/record.json.sig (goes with all/record.json)");
    // The folder is now evidence too, and still each of its files has one row.
    let csv = verify("more --format csv").says("with more").stdout;
    assert_eq!(csv.lines().count(), 1 + 3 + 31, "{csv}");
}

#[test]
fn an_export_tells_runs_apart_by_all_that_they_trusted() {
    let scratch = Scratch::new();
    let key = Key::sender().openssh();
    scratch.write("one", format!("a {key}\nb {}", Key::stranger().openssh()));
    scratch.write("same", format!("b {}\na {key}", Key::stranger().openssh()));
    scratch.write(
        "limited",
        format!(
            "a valid-before=20300101 {key}\nb {}",
            Key::stranger().openssh()
        ),
    );
    let digest = |flags| {
        let ran = scratch.perito(&format!("verify {PACKET} --json {flags}"));
        ran.report()["checkedWith"]["trustSha256"].clone()
    };
    let one = digest("--allowed-signers one");
    assert!(one.is_string() && digest("").is_null());
    assert_eq!(digest("--allowed-signers same"), one);
    assert_ne!(digest("--allowed-signers limited"), one);
    assert_ne!(
        digest("--allowed-signers one --tsa-certs timestamp-root.pem"),
        one
    );
}

#[test]
fn receipts_and_records_have_typed_members_too() {
    let scratch = Scratch::new();
    let recorded =
        |name| scratch.perito(&format!("verify {name} --json")).report()["recorded"].clone();
    let record = recorded("record.json");
    assert_eq!(record["case"], "example-org/shop#42");
    assert_eq!(record["project"], "example-org/shop");
    assert_eq!(record["exportedAt"], "2026-11-03T11:00:00Z");
    let receipt = recorded("passed.receipt.json");
    for member in ["project", "startedAt", "endedAt", "exportedAt"] {
        assert!(receipt[member].is_string(), "{member}");
    }
}

#[test]
fn exports_have_typed_members_and_a_check_can_be_repeated_as_of_its_time() {
    let scratch = Scratch::new();
    let ledger = Ledger::started()
        .ask_to_run("ls", "allow")
        .bash("ls")
        .printed("")
        .bash("pwd")
        .printed("");
    scratch.write("a.json", Packet::of(&ledger).file());
    let signers = format!("ci valid-before=\"20200101Z\" {}", Key::sender().openssh());
    scratch.write("signers", signers);
    let verify = |flags| {
        scratch.perito(&format!(
            "verify a.json --allowed-signers signers --fail-on high {flags}"
        ))
    };
    verify("").exits(1);
    verify("--at 2020-01-02").exits(1);
    verify("--at yesterday").exits(2);
    verify("--at 2019-12-31")
        .exits(0)
        .says("1 allowed by a human, 0 denied, 1 with no approval");

    let report = verify("--at 2019-12-31T12:00:00Z --json").exits(0).report();
    assert_eq!(report["sha256"], sha256(scratch.read("a.json")));
    let recorded = &report["recorded"];
    assert_eq!(
        recorded["range"],
        json!({ "fromSeq": 0, "toSeq": ledger.lines.len() - 1 })
    );
    assert_eq!(recorded["case"], "jira:PAY-7");
    assert_eq!(recorded["unapprovedActions"], 1);
    assert_eq!(
        report["checkedWith"]["conditions"],
        json!(["--fail-on high"])
    );
    for flags in [
        "--at 2019-12-31 --json",
        "--at 2019-12-31 --format csv",
        "--at 2019-12-31 --format markdown",
    ] {
        verify(flags)
            .says("2019-12-31T00:00:00Z")
            .says(perito_core::VERSION)
            .says("fail-on high")
            .says(&Key::sender().id());
    }
}

#[test]
fn long_work_opens_as_an_outline_and_parts_of_it_can_be_chosen() {
    let mut ledger = Ledger::started();
    for index in 0..45 {
        ledger = ledger.bash(&format!("cat file{index}")).printed("text");
    }
    let ledger = ledger.bash("cat a > b").printed("").says("I read them.");
    let ledger = ledger.prompt("Ship it").bash("git push --force");
    let push = ledger.lines.len() - 1;
    let scratch = folder_of(&[Packet::of(&ledger)]);
    let show = |flags: &str| scratch.perito(&format!("show all/0.json --key signer.pub {flags}"));

    let outline = show("")
        .says("I read them.")
        .says("Ship it")
        .says("high force-pushed");
    assert!(outline.stdout.lines().count() < 30, "{outline}");
    let turn = show("--turn 1")
        .says("45 reads and searches")
        .says("Bash: cat a > b");
    assert!(!turn.stdout.contains("Bash: git push"), "{turn}");
    show("--verbose").says("Bash: cat file44");
    show("--format markdown")
        .says("#### Turn 2")
        .says("`cat a > b`");
    for (flags, rows) in [
        ("--findings".to_owned(), 1),
        ("--turn 2".to_owned(), 2),
        ("--event 21".to_owned(), 5),
        (format!("--event #{push} --context 0"), 1),
    ] {
        let report = show(&format!("{flags} --json")).exits(0).report();
        assert_eq!(report["story"].as_array().unwrap().len(), rows, "{flags}");
    }
    show("--turn 3").exits(2).says("has no turn 3");
    show("--event 999").exits(2).says("has no event #999");
}

#[test]
fn withheld_places_are_counted_past_the_cap_on_citations() {
    let mut ledger = Ledger::started();
    for _ in 0..54 {
        ledger = ledger.bash("ls");
    }
    let packet = (1..=54).fold(Packet::of(&ledger), Packet::stub);
    let ran = folder_of(&[packet]).perito("verify all/0.json");
    let ran = ran
        .says("#6 and 48 more)")
        .says("54 stubs (content left out)");
    assert!(!ran.stdout.contains("No condition fails"), "{ran}");
}

#[test]
fn a_producer_without_closing_words_is_told_apart_from_an_agent_without_a_claim() {
    for (closing_words, message) in [("", "does not record claims"), ("Done.", "makes no claim")] {
        folder_of(&[Packet::of(&Ledger::started().says(closing_words))])
            .perito("verify all/0.json --require proven")
            .exits(4)
            .says(message);
    }
}
