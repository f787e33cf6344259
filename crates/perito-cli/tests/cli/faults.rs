//! The command on awkward file systems, and under tight limits.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

#[test]
fn a_subfolder_that_cannot_be_entered_is_exit_2() {
    let scratch = Scratch::new();
    scratch.write("d/good.json", scratch.read(PACKET));
    scratch.write(
        "d/sub/deep/bad.json",
        scratch.read("tampered.proofpack.json"),
    );
    std::fs::set_permissions(scratch.path(), Permissions::from_mode(0o755)).unwrap();
    for mode in ["444", "000"] {
        // Root may enter any folder, so it first gives up that right.
        let script = format!(
            "chmod {mode} d/sub; trap 'chmod 755 d/sub' EXIT
             if [ $(id -u) = 0 ]; then as='setpriv --bounding-set=-dac_override,-dac_read_search'; fi
             $as perito verify d --key signer.pub"
        );
        scratch.run(&script).exits(2).says("cannot read d/sub");
    }
}

#[test]
fn a_folder_is_entered_once_however_many_links_lead_to_it() {
    let scratch = Scratch::new();
    scratch.write("levels/30/packet.json", scratch.read(PACKET));
    let script = "for n in $(seq 0 29); do mkdir levels/$n; for link in a b; do ln -s ../$((n + 1)) levels/$n/$link; done; done
                  perito verify levels/0 --key signer.pub";
    scratch.run(script).exits(0).says("1 checked");
}

#[test]
fn a_dead_link_or_a_pipe_among_compared_files_is_listed_and_passed_over() {
    let script = format!(
        "mkdir with; cp refund-fix.ledger.jsonl with; ln -s nowhere with/dead; mkfifo with/pipe
         perito verify {PACKET} --key signer.pub --with with"
    );
    Scratch::new()
        .run(&script)
        .exits(0)
        .says("with/dead: it is not a regular file")
        .says("with/pipe: it is not a regular file");
}

#[test]
fn an_empty_folder_to_compare_with_is_not_met() {
    let script = format!("mkdir empty; perito verify {PACKET} --key signer.pub --with empty");
    Scratch::new()
        .run(&script)
        .exits(4)
        .says("No file in this folder matches");
}

#[test]
fn a_verdict_is_given_where_no_thread_can_be_started() {
    // Asking for an impossible stack makes every attempt to start a thread fail, for root too.
    let script = format!("RUST_MIN_STACK=1000000000000000 perito verify {PACKET} --key signer.pub");
    Scratch::new().run(&script).exits(0).says("Verified");
}

#[cfg(target_os = "linux")]
#[test]
fn standard_input_takes_only_the_memory_that_it_needs() {
    let scratch = Scratch::new();
    scratch.write(
        "padded.json",
        [scratch.read(PACKET), vec![b' '; 1_100_000]].concat(),
    );
    scratch.run("ulimit -v 500000; cat padded.json | RAYON_NUM_THREADS=2 perito verify - --key signer.pub").exits(0);
}

#[test]
fn extract_writes_nothing_unless_a_named_signer_verifies() {
    let scratch = Scratch::new();
    scratch.write("stranger.pub", perito_testkit::Key::stranger().openssh());
    scratch.write("nobody", "");
    let envelopes = [scratch.read("provenance.intoto.jsonl"), b"{}\n".to_vec()].concat();
    scratch.write("mixed.jsonl", envelopes);
    let cases = [
        format!("{PACKET} statement --key stranger.pub"),
        format!("{PACKET} ledger --allowed-signers nobody"),
        "tampered.proofpack.json statement --key signer.pub".to_owned(),
        "refund-fix.ledger.jsonl ledger --key signer.pub".to_owned(),
        format!(
            "provenance.intoto.jsonl statement --key {}",
            perito_testkit::Key::sender().id()
        ),
        "mixed.jsonl statement --key signer.pub".to_owned(),
    ];
    for arguments in cases {
        let ran = scratch.perito(&format!("extract {arguments}"));
        assert_eq!((ran.code, ran.stdout.as_str()), (1, ""), "{arguments}");
    }
    scratch
        .perito(&format!("extract {PACKET} statement --key signer.pub"))
        .exits(0)
        .says("predicate");
}

#[test]
fn a_quiet_timestamp_check_prints_nothing_in_any_format() {
    let script = "perito extract timestamped.proofpack.json timestamp > token; perito timestamp token --data token --json --quiet";
    let ran = Scratch::new().run(script).exits(1);
    assert_eq!(ran.stdout, "");
}
