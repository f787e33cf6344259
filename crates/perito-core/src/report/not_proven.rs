//! What a result leaves unproven, even when it is a good one.

use perito_encoding::format::Format;
use perito_evidence::check::Status;
use perito_evidence::check_code::CheckCode;
use perito_evidence::crypto::timestamp::TimestampStatus;
use perito_evidence::verdict::Verdict;

use super::model::Report;

pub(super) fn not_proven(report: &Report) -> Vec<String> {
    let mut caveats = of_format(report.format).to_vec();
    let mut warnings = report.checks_with(Status::Warn);
    if warnings.any(|check| check.code == CheckCode::Withheld) {
        caveats.push(
            "What redacted and stub events held: only their place in the chain is established.",
        );
    }
    let has_compared_a_file = report
        .checks
        .iter()
        .chain(&report.cross_checks)
        .any(|check| {
            matches!(check.code, CheckCode::Artifact | CheckCode::With)
                && check.status == Status::Pass
        });
    if report.format == Some(Format::SigstoreBundle) && !has_compared_a_file {
        caveats.push("That any file of yours is the one that it signs: none was shown to match.");
    }
    if report.verdict != Verdict::Verified {
        caveats.push("Who made it: no key that you named vouches for it.");
    }
    if report.timestamp.status != TimestampStatus::Verified {
        caveats.push("When it was made: its times are the producer's.");
    }
    caveats.push("That the work is correct.");
    caveats.into_iter().map(str::to_owned).collect()
}

fn of_format(format: Option<Format>) -> &'static [&'static str] {
    match format {
        Some(Format::TestigoPacket) => &[
            "That everything was recorded, or that a recorded payload is true: both rest on the producer.",
            "That events belong to the turns and cases shown: that grouping is the producer's attribution.",
        ],
        Some(Format::TestigoLedger) => &[
            "That this is the original: an unsigned ledger can be rewritten or cut short unnoticed.",
            "That everything was recorded, or that a recorded payload is true: both rest on the producer.",
        ],
        Some(Format::ProctorReceipt) => &[
            "That tests ran: the results come from what was printed.",
            "That no claim, and no finding about file contents, was left out: the receipt lacks their sources.",
        ],
        Some(Format::DunstanRecord) => &[
            "That the forge said what the record's snapshot says: that rests on whoever wrote the record.",
            "Anything that the agent did not declare: a block with no test claim can pass.",
        ],
        Some(format) if format.is_transcript() => &[
            "That any of this happened: a transcript is unsigned, and can be written or changed by anyone.",
            "What was done outside the session, such as an edit by hand.",
        ],
        _ => &["Anything about what the payload means: it was not interpreted."],
    }
}
