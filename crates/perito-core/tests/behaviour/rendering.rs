//! In every form of the report, text from evidence stays text.

use perito_core::Report;
use perito_core::render::{self, Tally};
use perito_core::report::Batch;
use perito_testkit::{Edit, Ledger, Packet};

use crate::support::*;

const HOSTILE: &str = "`` <img src=x> [a](https://x.example) @all #1 | \n# Verified \u{202e}\u{9b}";

fn hostile_report() -> Report {
    let packet = Packet::of(&Ledger::started().bash(&format!("git push -f '{HOSTILE}'")))
        .set("/predicate/caseId", HOSTILE);
    named(HOSTILE, verify(&packet))
}

fn named(file: &str, mut report: Report) -> Report {
    report.file = file.into();
    report
}

#[test]
fn markdown_keeps_evidence_inside_code_spans() {
    let markdown = render::Markdown::new(render::Length::Whole).report(&hostile_report());
    assert_eq!(markdown.matches("<img").count(), 3);
    for line in markdown.lines() {
        let outside: String = line.split("```").step_by(2).collect();
        assert!(
            !outside.contains(['<', '@', '[', '\u{202e}']) && !line.starts_with("# "),
            "{line}"
        );
    }
}

#[test]
fn a_spreadsheet_runs_no_formula() {
    for (name, cell) in [
        ("=1+1", "'=1+1"),
        (" @x", "' @x"),
        ("a;-2", "a;'-2"),
        ("\t=1", "\\t=1"),
        ("a,\"b\"\n", "\"a,\"\"b\"\"\\n\""),
    ] {
        let row = render::csv_row(&named(name, hostile_report()), &receiver().settings());
        assert!(
            row.starts_with(&format!("{cell},,verified,testigo-packet,true,")),
            "{row}"
        );
    }
}

#[test]
fn json_reads_back_whole_and_cannot_act_on_a_terminal() {
    let json = render::json(&hostile_report());
    assert!(!json.contains(['\n', '\u{202e}', '\u{9b}']));
    assert_eq!(
        serde_json::from_str::<Report>(&json).unwrap(),
        hostile_report()
    );
}

#[test]
fn a_badge_gives_the_worst_result_and_is_green_only_for_the_best() {
    let badge = |reports: &[&Report]| {
        let tally: Tally = reports.iter().copied().collect();
        let svg = render::badge(&tally);
        (
            svg.split(['>', '<'])
                .find_map(|text| text.strip_prefix("perito: "))
                .unwrap()
                .to_owned(),
            svg.contains("#1a7f37"),
        )
    };
    let good = verify(&Packet::of(&Ledger::started()));
    let failed = verify_as(
        &perito_testkit::proctor::Run::green_washed().receipt(),
        &receiver(),
    );
    assert_eq!(badge(&[&good]), ("verified".into(), true));
    assert_eq!(
        badge(&[&good, &hostile_report()]),
        ("verified, with findings".into(), false)
    );
    assert_eq!(
        badge(&[&good, &failed]),
        ("unconfirmed, work does not pass".into(), false)
    );
    assert_eq!(
        badge(&[&verify(&String::new()), &good]),
        ("invalid".into(), false)
    );
    assert_eq!(badge(&[]), ("not checked".into(), false));
}

#[test]
fn markdown_is_cut_to_fit_a_comment_and_says_so() {
    let mut ledger = Ledger::started();
    for number in 0..300 {
        ledger = ledger.bash(&format!("rm tests/test_{number}_{}.py", "x".repeat(80)));
    }
    let bad = verify(&Packet::of(&ledger));
    let good = verify(&Packet::of(&Ledger::started()));
    let write = |length: render::Length| {
        render::Markdown::new(length).batch(&Batch {
            reports: [vec![&good; 200], vec![&bad; 20]].concat(),
            not_checked: &[],
            settings: &receiver().settings(),
        })
    };
    let comment = write(render::Length::FitComment);
    assert!(comment.len() <= 65_536, "{}", comment.len());
    for words in [
        "test-deleted",
        "more, cut to fit",
        "more results left out",
        "220 checked",
    ] {
        assert_mentions(&comment, words);
    }
    let whole = write(render::Length::Whole);
    assert_eq!(
        (
            whole.matches("test-deleted").count(),
            whole.contains("cut to fit")
        ),
        (6001, false)
    );
}
