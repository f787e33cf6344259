//! What every target does with its input: all that a front end could. A panic is a bug, and so is
//! `verified` for anything that the named key did not sign.

use std::io::Write;
use std::sync::LazyLock;

use perito_core::report::Status;
use perito_core::{
    Certificate, ComparedFileReader, Input, Receiver, Report, Signer, Verdict, render,
};
use perito_testkit::Key;
use perito_testkit::authority::Authority;

/// Trusts the key and the authority of the conformance vectors, which are the seeds.
pub static RECEIVER: LazyLock<Receiver> = LazyLock::new(|| {
    let mut receiver = Receiver::at("2026-12-01T00:00:00Z".parse().unwrap());
    receiver
        .trust
        .name_signers([Signer::from_key(&Key::published().base64()).unwrap()]);
    receiver.trust.add_certificates(
        Certificate::read_all(Authority::default().root_pem().as_bytes()).unwrap(),
    );
    receiver
});

pub fn file(bytes: &[u8]) -> Vec<Report> {
    examine(Input::new("file", bytes.to_vec()), None)
}

pub fn examine(input: Input, other_file: Option<&[u8]>) -> Vec<Report> {
    let companions = Vec::from_iter(other_file.map(|bytes| {
        let mut reader = ComparedFileReader::default();
        reader.write_all(bytes).unwrap();
        let mut companion = reader.finish("other", true);
        companion.read_chain(bytes.to_vec(), &RECEIVER);
        companion
    }));
    let mut reports = Vec::new();
    for mut evidence in perito_core::examine(input, &RECEIVER) {
        evidence.hold_against(&companions, |_, _| Default::default());
        evidence.commit_ids();
        let report = evidence.report(&RECEIVER);
        if report.verdict == Verdict::Verified {
            assert_eq!(
                report.signer.as_ref().unwrap().key_id.to_string(),
                Key::published().id()
            );
            assert_eq!(
                report.checks_with(Status::Fail).count()
                    + report.checks_with(Status::Skipped).count(),
                0
            );
        }
        drop((render::markdown(&report), render::csv_row(&report)));
        if let Some(story) = evidence.into_unverified_story(&report) {
            assert_eq!(story.rows().count(), story.row_count());
            story.chain_segments(7);
        }
        reports.push(report);
    }
    reports
}
