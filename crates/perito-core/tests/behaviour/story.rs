//! The story: one model for all formats.

use perito_core::report::{Citation, Rule, Tone};
use perito_core::story::{Actor, Assurance, Category, Filter, Row, Story};
use perito_testkit::dunstan::Record;
use perito_testkit::proctor::Run;
use perito_testkit::{Key, Ledger, Packet, examples, json, replace};

use crate::support::*;

fn story(file: &dyn AsFile) -> Story {
    let evidence = examine(file, &receiver());
    let report = evidence.report(&receiver());
    evidence.into_story(&report).unwrap()
}

fn places(row: &Row) -> String {
    row.items
        .iter()
        .map(|item| item.place.as_ref().unwrap().to_string())
        .collect()
}

#[test]
fn cases_hold_turns_and_an_actions_events_share_a_row() {
    let rows: Vec<_> = story(&examples::careful_work())
        .rows()
        .map(|row| {
            format!(
                "{} {} {}",
                row.section.case.clone().unwrap(),
                row.section.title,
                places(&row)
            )
        })
        .collect();
    let expected = [
        "jira:PAY-7 Turn 1 #0",
        "jira:PAY-7 Turn 1 #1#2#3",
        "jira:PAY-7 Turn 1 #4#5#6#7",
        "jira:PAY-7 Turn 1 #8",
        "jira:PAY-7 Turn 2 #10",
        "jira:PAY-7 Turn 2 #11#12#13",
        "jira:PAY-7 Turn 2 #14#15#16#17",
        "jira:PAY-7 Turn 2 #18#19",
        "jira:PAY-7 Turn 2 #20",
        "jira:PAY-7 Turn 2 #21",
        "term:t-2 Turn 1 #9",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn both_producers_payloads_read_alike_and_odd_ones_are_shown_as_they_are() {
    let prompt = "A long prompt. ".repeat(100);
    let ledger = Ledger::default()
        .prompt(&prompt)
        .bash("ls")
        .printed("\u{1b}[32ma.py\u{1b}[0m")
        .exited("ls", 0, "a.py")
        .event("weather", "console", json!({ "sky": 1 }))
        .event("prompt", "human", json!({ "words": [1] }))
        .event_written_as("prompt", "human", json!({ "prompt": "cut @" }), |line| {
            replace(&line, "@", "\\ud83d")
        });
    let items: Vec<_> = story(&Packet::of(&ledger))
        .rows()
        .flat_map(|row| row.items)
        .collect();
    let texts: Vec<_> = items
        .iter()
        .map(|item| [&*item.prose, &*item.code, &*item.output])
        .collect();
    let expected = [
        [&*prompt, "", ""],
        ["", "ls", ""],
        ["", "", "a.py"],
        ["", "ls", "a.py"],
        ["", "", r#"{"sky":1}"#],
        ["", "", r#"{"words":[1]}"#],
        ["cut \u{fffd}", "", ""],
    ];
    assert_eq!(texts, expected);
    assert_eq!(
        (
            items[4].actor.as_deref(),
            &items[4].raw.as_ref().unwrap().line
        ),
        (Some("console"), &ledger.lines[4])
    );
}

#[test]
fn each_item_says_how_far_it_can_be_relied_on_and_stubs_fold() {
    let ledger = Ledger::started().says("a").says("b").says("c").says("d");
    let packet = Packet::of(&ledger).redact_payload(1).stub(2).stub(3);
    let assurances = |story: Story| {
        story
            .rows()
            .map(|row| row.items[0].assurance)
            .collect::<Vec<_>>()
    };
    use Assurance::*;
    assert_eq!(
        assurances(story(&packet)),
        [Recomputed, Redacted, Stub, Recomputed]
    );
    let disclosed = compared_with(&packet, &ledger, true);
    let report = disclosed.report(&receiver());
    assert_eq!(
        assurances(disclosed.into_story(&report).unwrap()),
        [Recomputed, Disclosed, Disclosed, Disclosed, Recomputed]
    );

    let tampered = packet
        .clone()
        .replace_in_line(4, "\"d\"", "\"e\"")
        .smuggle_into(packet.sign(&Key::sender()));
    let report = verify(&tampered);
    assert!(
        examine(&tampered, &receiver())
            .into_story(&report)
            .is_none()
    );
    assert_eq!(
        assurances(
            examine(&tampered, &receiver())
                .into_unverified_story(&report)
                .unwrap()
        ),
        [Unverified, Redacted, Stub, Broken]
    );
}

#[test]
fn rows_can_be_filtered_and_found() {
    let story = story(&examples::careful_work());
    let select = |search: &str, category, actor| {
        story.select(&Filter {
            search: search.into(),
            category,
            actor,
        })
    };
    assert_eq!(select("PULL REQUEST", None, None), [7]);
    assert_eq!(select("", Some(Category::Check), None), [2, 6]);
    assert_eq!(
        select("pytest", Some(Category::Approval), Some(Actor::Human)),
        [2, 6]
    );
    assert!(select("", None, Some(Actor::Other)).is_empty());
    assert_eq!(
        [Citation::Seq(9), Citation::Seq(99)].map(|place| story.find(&place)),
        [Some(10), None]
    );
}

#[test]
fn a_picture_of_a_long_chain_loses_no_finding_or_redaction() {
    let ledger = (1..1000).fold(Ledger::started(), |ledger, seq| {
        if seq == 555 {
            ledger.bash("git push -f")
        } else {
            ledger.says("")
        }
    });
    let story = story(&Packet::of(&ledger).redact_payload(123));
    let chain_segments = story.chain_segments(100);
    let notable: Vec<_> = chain_segments
        .iter()
        .filter(|it| it.has_finding || it.assurance != Assurance::Recomputed)
        .map(|it| it.notable)
        .collect();
    assert_eq!((chain_segments.len(), notable), (100, vec![123, 555]));
    assert_eq!(
        story.row(555).unwrap().items[0].findings,
        [Rule::ForcePushed]
    );
}

#[test]
fn receipts_and_records_show_claims_beside_their_evidence() {
    let last_claim = |file: &dyn AsFile| {
        story(file)
            .rows()
            .filter(|row| row.category == Category::Claim)
            .last()
            .unwrap()
            .items
    };
    let receipt = Run::green_washed().receipt();
    let [said, found] = &last_claim(&receipt)[..] else {
        panic!()
    };
    assert_eq!(
        (&*said.prose, said.assurance, found.tone),
        ("All tests pass", Assurance::Stated, Tone::Bad)
    );
    assert!(
        story(&receipt)
            .rows()
            .flat_map(|row| row.items)
            .any(|item| item.output.contains("+total = int("))
    );
    assert!(story(&receipt).find(&Citation::Line(3)).is_some());
    let [said, found] = &last_claim(&Record::typical(false).statement())[..] else {
        panic!()
    };
    assert_eq!(
        (&*said.code, &*found.code, found.tone),
        ("true", "false", Tone::Bad)
    );
}

#[test]
fn the_summary_names_the_process() {
    let report = verify(&Packet::of(&examples::careful_work()).with_process_context());
    let fact = |label: &str| {
        &report
            .summary
            .iter()
            .find(|fact| fact.label == label)
            .unwrap()
            .value
    };
    assert_eq!(
        [fact("Models"), fact("Owner"), fact("Instructions")],
        ["example-model-2", "payments@example.com", "AGENTS.md"]
    );
    assert_eq!(
        [fact("Approvals"), fact("Check runs")],
        [
            "4 allowed by a human, 1 denied, 0 with no approval",
            "2 runs, 1 failed; the last, “pytest -q”, passed"
        ]
    );
}

#[test]
fn a_records_claims_are_named_in_words() {
    let record = Record::typical(true).statement();
    let labels: Vec<_> = story(&record)
        .rows()
        .map(|row| row.items[0].label.clone())
        .collect();
    assert_eq!(
        labels,
        [
            "Head commit",
            "Changed file",
            "Reference",
            "All checks succeeded"
        ]
    );
}
