//! Text from evidence stays text: markup in it never becomes an element.

use perito_testkit::dunstan::{ExpectedRow, Record};
use perito_testkit::proctor::Run;
use perito_testkit::transcript::ClaudeCode;
use perito_testkit::{Edit, Key, Ledger, Packet, dsse, examples, pretty};
use serde_json::{Value, json};

use crate::support::*;

const MARKUP: &str = "<marquee>\u{202e}<img src=x onerror=alert(1)>\
    <a href=https://x.example>a</a><script>1</script>";

/// The value with markup added to every string, except under the members that `unchanged` names.
fn marked(value: &Value, unchanged: &[&str]) -> Value {
    match value {
        Value::String(text) => format!("{text}{MARKUP}").into(),
        Value::Array(items) => items.iter().map(|item| marked(item, unchanged)).collect(),
        Value::Object(members) => {
            let mut members = members.clone();
            for (name, value) in &mut members {
                if !unchanged.contains(&name.as_str()) {
                    *value = marked(value, unchanged);
                }
            }
            members.into()
        }
        other => other.clone(),
    }
}

fn ledger() -> Ledger {
    let mut ledger = Ledger::default().in_case(MARKUP, MARKUP);
    for example in [examples::careful_work(), examples::hasty_work()] {
        for seq in 0..example.lines.len() {
            let event = example.event_at(seq);
            let kind = event["kind"].as_str().unwrap();
            ledger = ledger.event(kind, MARKUP, marked(&event["payload"], &[]));
        }
    }
    ledger
        .event(MARKUP, MARKUP, json!({ MARKUP: MARKUP }))
        .bash(&format!("git push -f '{MARKUP}'"))
}

fn packet() -> Value {
    let must_be_exact = [
        "_type",
        "predicateType",
        "digest",
        "events",
        "range",
        "startTimestamp",
        "endTimestamp",
    ];
    let mut packet = Packet::of(&ledger()).with_process_context();
    *packet.json() = marked(packet.json(), &must_be_exact);
    packet.sign(&Key::sender())
}

fn receipt() -> Value {
    let run = Run {
        argv: vec![MARKUP.into()],
        ..Run::printing(MARKUP)
    }
    .file(&format!("{MARKUP}.py"), Some("a"), Some(MARKUP));
    let receipt = run
        .claim(&format!("Fixed {MARKUP}"), "change", "PROVEN")
        .finding(
            "GW-008",
            "ERROR-SWALLOWED",
            "medium",
            Some(&format!("{MARKUP}.py")),
        );
    receipt
        .receipt()
        .set("/findings/0/message", MARKUP)
        .set("/tool/version", MARKUP)
}

fn record() -> Value {
    let path = MARKUP.replace('/', "");
    let record = Record::minimal(13)
        .set("/checker/name", MARKUP)
        .set("/block/value/filesChanged/-", path)
        .set(
            "/evidence/files/entries/-",
            json!({ "path": MARKUP, "status": "added" }),
        );
    let record = record.row(
        "scope",
        "/filesChanged/0",
        ExpectedRow::Fail("declared_not_changed", Value::Null),
    );
    record
        .omission(
            &format!("scope:undeclared:{MARKUP}"),
            ExpectedRow::Fail("undeclared_file", MARKUP.into()),
        )
        .statement()
}

fn envelope() -> Value {
    dsse::sign(&marked(&dsse::provenance("a", b"a"), &[]), &Key::sender())
}

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    /// The file is intact, and the markup is shown in its story.
    Story,
    /// The file is invalid, and the markup is shown in the message that says why.
    Invalid,
    /// The signature does not verify, so the markup is shown only in the file's name.
    NameOnly,
}

fn cases() -> Vec<(&'static str, Vec<u8>, Expected)> {
    let spoiled = |value: Value, unchanged: &[&str]| pretty(&marked(&value, unchanged));
    vec![
        ("packet", pretty(&packet()), Expected::Story),
        ("receipt", pretty(&receipt()), Expected::Story),
        ("record", pretty(&record()), Expected::Story),
        ("envelope", pretty(&envelope()), Expected::Story),
        ("ledger", ledger().text().into(), Expected::Story),
        ("bad-packet", spoiled(packet(), &[]), Expected::Invalid),
        (
            "bad-receipt",
            spoiled(receipt(), &["name"]),
            Expected::Invalid,
        ),
        (
            "bad-record",
            spoiled(record(), &["predicateType", "spec"]),
            Expected::Invalid,
        ),
        (
            "bad-envelope",
            spoiled(envelope(), &["payload", "sig"]),
            Expected::NameOnly,
        ),
    ]
}

/// Opens everything that is folded, and asserts that the markup is there as text and only as text.
fn assert_only_text(page: &Page, case: &str, least_occurrences: usize) {
    page.run(
        "document.querySelectorAll('details').forEach(it => it.open = true);
         document.querySelectorAll('[aria-expanded=false], .more').forEach(it => it.click());
         return new Promise(done => setTimeout(done, 50))",
    );
    let text = page.text("main");
    let occurrences = text.matches("<marquee>").count();
    assert!(occurrences >= least_occurrences, "{case}: {text}");
    assert!(!page.text("body").contains('\u{202e}'), "{case}");
    let elements = page.count("#app :is(img, a, script, marquee, [href], [src], [onerror])");
    assert_eq!(elements, 0, "{case}");
}

#[test]
fn markup_in_any_string_makes_no_element() {
    let page = Page::new();
    let signers = format!("\"{MARKUP}\" {}", Key::sender().openssh());
    page.give(&[page.write("<marquee>signers", signers)])
        .sees("Do you trust these keys");
    assert_only_text(&page, "an offered signer", 2);
    page.click("Trust them");

    let mut files = Vec::new();
    for (case, bytes, expected) in cases() {
        let name = format!("<marquee>{case}.json");
        let file = page.write(&name, bytes);
        let verdicts = page
            .afresh()
            .give(std::slice::from_ref(&file))
            .sees(&name)
            .verdicts();
        let is_invalid = verdicts == ["invalid"];
        let answers = page.text(".answers");
        assert_eq!(
            is_invalid,
            expected == Expected::Invalid,
            "{case}: {answers}"
        );
        let least_occurrences = if expected == Expected::Invalid { 2 } else { 1 };
        assert_only_text(&page, case, least_occurrences);
        if expected == Expected::Story {
            if page.count("#tab-1") > 0 {
                assert_only_text(page.click("Changes").sees("changed"), case, 1);
            }
            page.search("marquee")
                .wait("document.querySelector('.sought')");
            assert_only_text(&page, case, 3);
        }
        files.push(file);
    }
    page.afresh().give(&files).sees("results").verdicts();
    assert_only_text(&page, "the table", 8);
    page.assert_quiet();
}

#[test]
fn an_agents_markdown_is_formatted_and_makes_no_link_or_picture() {
    let words: String = format!(
        "## Done\n\n- **bold** [a link](https://x.example) ![a picture](https://x.example/a.png) <https://x.example>\n\n\
         | a | b |\n|---|---|\n| `1` | 2 |\n\n{MARKUP}\n\n{}deep",
        "> ".repeat(3000)
    );
    let page = Page::new();
    page.give(&[page.write("a.jsonl", ClaudeCode::started().says(&words).text())])
        .sees("deep");
    assert_eq!(page.text(".markdown li strong"), "bold");
    assert_eq!(page.text(".markdown td code"), "1");
    assert!(page.text(".markdown li").contains("a link a picture"));
    assert_only_text(&page, "Markdown", 1);
    page.assert_quiet();
}
