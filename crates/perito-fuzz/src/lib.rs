//! What every target does with its input: everything that a front end could. A panic is a bug, and so
//! is `verified` for anything that the named key did not sign, which the test kit's oracle decides.

use std::sync::LazyLock;

use perito_core::file_set::{FileResult, FileSet, MemoryFiles, Source};
use perito_core::render::{self, Length, Markdown};
use perito_core::report::{CheckCode, Status};
use perito_core::{Certificate, Input, Purpose, Receiver, Report, Signer, Verdict};
use perito_testkit::Key;
use perito_testkit::authority::Authority;
use perito_testkit::oracle::{self, Acceptance};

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

/// Checks a file, compares it with `other_file`, and renders its reports and its story.
pub fn examine(input: Input, other_file: Option<&[u8]>) -> Vec<Report> {
    let mut files = MemoryFiles::default();
    let set = FileSet {
        evidence: vec![Source::File(files.add(&input.name, input.bytes.clone()))],
        signature: input
            .signature
            .clone()
            .map(|text| files.add("signature", text.into())),
        compared: Vec::from_iter(
            other_file.map(|bytes| Source::File(files.add("other", bytes.to_vec()))),
        ),
        keep_evidence: true,
        ..FileSet::default()
    };
    let mut reports = Vec::new();
    let mut on_result = |result: FileResult| {
        let FileResult::Checked { pieces, .. } = result else {
            return;
        };
        for piece in pieces {
            let report = piece.report;
            if report.verdict == Verdict::Verified {
                assert_rightly_verified(&input, &report);
            }
            drop((
                Markdown::new(Length::FitComment).report(&report),
                render::csv_row(&report, &Default::default()),
            ));
            if let Some(story) = piece
                .evidence
                .and_then(|evidence| evidence.into_unverified_story(&report))
            {
                assert_eq!(story.rows().count(), story.row_count());
                story.chain_segments(7);
            }
            reports.push(report);
        }
    };
    set.check(&files, &RECEIVER, &mut on_result).unwrap();
    reports
}

fn assert_rightly_verified(input: &Input, report: &Report) {
    assert_eq!(
        report.signer.as_ref().unwrap().key_id.to_string(),
        Key::published().id()
    );
    assert!(
        report
            .checks
            .iter()
            .all(|check| matches!(check.status, Status::Pass | Status::Warn))
    );
    let text = match report.line {
        Some(line) => input
            .bytes
            .split(|byte| *byte == b'\n')
            .nth(line - 1)
            .unwrap_or_default(),
        None => &input.bytes,
    };
    let accepted = Acceptance {
        format: report.format.unwrap().name(),
        warns_of_unread_members: report
            .checks
            .iter()
            .any(|check| check.code == CheckCode::UnreadMembers),
    };
    oracle::assert_signed(
        text,
        input.signature.as_deref(),
        &Key::published(),
        &accepted,
    );
}

/// Reviews a transcript that has a well-formed `start`, so that `lines` always reach its agent's reader.
pub fn review(start: &str, lines: &[u8]) {
    let receiver = Receiver {
        purpose: Purpose::Review,
        ..RECEIVER.clone()
    };
    let input = Input::new("file", [start.as_bytes(), lines].concat());
    let evidence = perito_core::examine(input, &receiver).remove(0);
    let report = evidence.report(&receiver);
    assert!(report.reviewed && report.verdict == Verdict::Unchecked);
    drop(Markdown::new(Length::FitComment).report(&report));
    let story = evidence.into_story(&report).unwrap();
    assert_eq!(story.rows().count(), story.row_count());
}
