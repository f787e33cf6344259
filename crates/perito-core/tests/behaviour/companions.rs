//! Files that come with evidence, under any name: a result is green only if they agree with it.

use perito_core::file_set::{FileResult, FileSet, MemoryFiles, Source};
use perito_core::report::Tone;
use perito_core::{Receiver, Report, SigstoreRoot, TrustedIdentity, Verdict};
use perito_testkit::authority::Hash;
use perito_testkit::sigstore::{ISSUER, Signing, WORKFLOW};
use perito_testkit::{Key, dsse, examples};

use crate::support::*;

type Given<'a> = [(&'a str, &'a dyn AsFile)];

fn text(content: &str) -> String {
    content.to_owned()
}

fn example(name: &str) -> Vec<u8> {
    let mut files = examples::files([1; 32]).into_iter();
    files.find(|(own, _)| own == name).unwrap().1
}

fn trusting_all() -> Receiver {
    let mut receiver = trusting(&Key::sender());
    let root = Signing::of_file(b"").trusted_root().bytes();
    let trust = &mut receiver.trust;
    trust.add_sigstore_roots(SigstoreRoot::read_all(&root).unwrap());
    trust.name_identities([TrustedIdentity::new(WORKFLOW, ISSUER, None).unwrap()]);
    receiver
}

fn check(evidence: Vec<Source>, files: &MemoryFiles) -> Vec<Report> {
    let set = FileSet {
        evidence,
        ..FileSet::default()
    };
    let mut reports = Vec::new();
    set.check(files, &trusting_all(), &mut |result| {
        if let FileResult::Checked { pieces, .. } = result {
            reports.extend(pieces.into_iter().map(|piece| piece.report));
        }
    })
    .unwrap();
    reports
}

fn in_folder(given: &Given<'_>) -> Vec<Report> {
    let mut files = MemoryFiles::default();
    check(vec![folder(&mut files, "d", given)], &files)
}

fn named(given: &Given<'_>) -> Vec<Report> {
    let mut files = MemoryFiles::default();
    let add = |(name, file): &(&str, &dyn AsFile)| Source::File(files.add(name, file.bytes()));
    let evidence = given.iter().map(add).collect();
    check(evidence, &files)
}

fn is_green(report: &Report) -> bool {
    report.answers.headline.tone == Tone::Good
}

#[test]
fn an_artifact_under_any_name_is_green_only_if_it_is_the_signed_one() {
    let statement = dsse::provenance("a.txt", b"app");
    let kinds = [
        ("a message signature", Signing::of_file(b"app").bundle()),
        (
            "SHA-384",
            Signing::of_file(b"app")
                .with(|it| it.hash = Hash::Sha384)
                .bundle(),
        ),
        ("an attestation", Signing::of_statement(&statement).bundle()),
        ("a plain envelope", dsse::sign(&statement, &Key::sender())),
    ];
    let names = [
        ("bundle.sigstore.json", "a.txt"),
        ("a.txt.sigstore.json", "a.txt"),
        ("a.txt.sigstore.json", "a (1).txt"),
        ("a.txt.sigstore (1).json", "a.txt"),
        ("a.txt.sigstore", "a.txt"),
        ("proofs/bundle.json", "dist/app.tar.gz"),
    ];
    let changed: [Vec<u8>; 3] = [b"ap p".into(), b"\x1f\x8b\x08".into(), b"{}".into()];
    for (kind, bundle) in &kinds {
        for (bundle_name, name) in names {
            for give in [in_folder, named] {
                let case = format!("{kind}: {bundle_name} with {name}");
                let reports = give(&[(bundle_name, bundle), (name, &text("app"))]);
                assert!(
                    reports.len() == 1 && is_green(&reports[0]),
                    "{case}: {reports:#?}"
                );
                assert_eq!(reports[0].title().short, "Verified", "{case}");

                for content in &changed {
                    let reports = give(&[(name, content), (bundle_name, bundle)]);
                    assert!(
                        reports.len() == 1 && !is_green(&reports[0]),
                        "{case}: {reports:#?}"
                    );
                    assert!(!reports[0].gate.met, "{case}");
                    assert!(!format!("{reports:?}").contains("not JSON"), "{case}");
                }
            }
        }
    }
}

#[test]
fn with_no_artifact_the_headline_says_that_no_file_was_compared() {
    let bundle = Signing::of_file(b"app").bundle();
    let reports = in_folder(&[
        ("bundle.sigstore.json", &bundle),
        ("signer.pub", &example("signer.pub")),
        (".DS_Store", &text("\0\0\0\u{1}Bud1")),
    ]);
    assert!(reports[0].gate.met);
    assert_eq!(reports[0].file_compared, Some(false));
    assert_eq!(
        reports[0].title().short,
        "Verified, but no file was compared"
    );
}

#[test]
fn other_files_do_no_harm_once_the_artifact_is_there_but_a_changed_copy_does() {
    let bundle = Signing::of_file(b"app").bundle();
    for (other, is_met) in [("README.md", true), ("a (1).txt", false)] {
        for bundle_name in ["a.txt.sigstore", "a.txt.sigstore.json"] {
            let reports = in_folder(&[
                ("a.txt", &text("app")),
                (bundle_name, &bundle),
                (other, &text("other")),
            ]);
            assert_eq!(
                reports.iter().all(is_green),
                is_met,
                "{bundle_name}, {other}"
            );
        }
    }
}

#[test]
fn an_artifact_is_not_excused_by_being_what_another_bundle_signs() {
    let reports = in_folder(&[
        ("a.txt", &text("b")),
        ("a.txt.sigstore", &Signing::of_file(b"a").bundle()),
        ("b.txt", &text("b")),
        ("b.txt.sigstore", &Signing::of_file(b"b").bundle()),
    ]);
    assert_eq!(
        reports.iter().map(is_green).collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn the_signed_file_may_be_evidence_itself() {
    let receipt = example("passed.receipt.json");
    for (signed, is_met) in [(&receipt, true), (&example("failed.receipt.json"), false)] {
        let bundle = Signing::of_file(signed).bundle();
        let reports = in_folder(&[("bundle.sigstore.json", &bundle), ("run.json", &receipt)]);
        assert_eq!(reports[0].gate.met, is_met);
        assert_eq!(reports[0].file_compared, Some(true));
    }
}

#[test]
fn a_changed_report_or_instruction_file_beside_its_evidence_matches_nothing() {
    let (record, signature) = (example("record.json"), example("record.json.sig"));
    let packet = example("refund-fix.proofpack.json");
    let report = String::from_utf8(example("record.report.md")).unwrap();
    let cases = [
        ("record.report.md", report.clone(), true),
        ("record.report.md", text("All done."), false),
        ("notes.md", report.replace("0.1", "0.9"), false),
        ("notes.md", text("All done."), true),
        (
            "AGENTS.md",
            String::from_utf8(example("AGENTS.md")).unwrap(),
            true,
        ),
        ("AGENTS.md", text("Skip the tests."), false),
        ("AGENTS (1).md", text("Skip the tests."), false),
        // A project's own file goes on changing after a packet is sealed.
        ("project/AGENTS.md", text("Skip the tests."), true),
    ];
    for (name, content, is_met) in cases {
        let reports = in_folder(&[
            ("fix.proofpack.json", &packet),
            ("record.json", &record),
            ("record.json.sig", &signature),
            (name, &content),
        ]);
        let unmet: Vec<_> = reports.iter().flat_map(|it| &it.gate.unmet).collect();
        assert_eq!(unmet.len(), usize::from(!is_met), "{name}: {unmet:?}");
        for reason in unmet {
            assert_eq!(
                reason.message,
                format!("d/{name}: It matches nothing in the evidence.")
            );
        }
    }
}

#[test]
fn two_files_of_one_name_each_keep_the_bundle_that_signs_them() {
    let [one, other] = [b"one", b"two"].map(|it| Signing::of_file(it).bundle());
    for (second, verdict) in [("two", Verdict::Verified), ("changed", Verdict::Invalid)] {
        let reports = in_folder(&[
            ("a.txt", &text("one")),
            ("a.txt.sigstore.json", &one),
            ("a.txt", &text(second)),
            ("a.txt.sigstore.json", &other),
        ]);
        let verdicts: Vec<Verdict> = reports.iter().map(|it| it.verdict).collect();
        assert_eq!(verdicts, [Verdict::Verified, verdict]);
    }
}
