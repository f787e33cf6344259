//! The story, the picture of the chain, large files, and evidence as text.

use perito_testkit::dunstan::{Record, Ruled};
use perito_testkit::proctor::Run;
use perito_testkit::{Edit, Key, Ledger, Packet, bulk, dsse, examples, pretty};
use serde_json::{Value, json};

use crate::support::*;

fn click_mark(page: &Page, label: &str) {
    page.browser
        .act_on(
            &format!("document.querySelector('.strip [aria-label*=\"{label}\"]')"),
            "click",
            json!({}),
        )
        .unwrap();
}

fn sees_focused(page: &Page, words: &str) {
    page.wait(&format!(
        "document.activeElement.matches('.row') && document.activeElement.innerText.includes({})",
        json!(words)
    ));
}

#[test]
fn the_story_can_be_read_searched_and_filtered() {
    let page = Page::new();
    page.give_examples(&[PACKET])
        .sees("Turn 2")
        .sees("No. This goes through a pull request.")
        .sees("1 failed, 23 passed")
        .sees("2026-11-03 09:12:00 UTC");
    assert!(!page.text(".story").contains("[31m"));
    page.fill("Kind", "check")
        .sees("Steps 1 to 2 of 2")
        .fill("Search", "24 PASSED")
        .sees("Steps 1 to 1 of 1");
    page.click("#16 raw")
        .sees(&examples::careful_work().lines[16]);
    page.fill("Actor", "other").sees("Nothing matches.");
    click_mark(&page, "Event 9: stub");
    sees_focused(&page, "withheld");
    assert_eq!(
        page.run("return [...document.querySelectorAll('.filters :is(input, select)')].map(it => it.value)"),
        json!(["", "any", "any"])
    );
    let shapes = page.run(
        "return new Set([...document.querySelectorAll('.strip path')].map(it => it.getAttribute('d'))).size",
    );
    assert_eq!(shapes, 3, "recomputed, redacted and stub");
    page.assert_quiet();
}

#[test]
fn findings_link_to_their_events_and_lines() {
    let page = Page::new();
    page.give_examples(&["shortcuts.proofpack.json"])
        .sees("Turn 1")
        .click("#3");
    sees_focused(&page, "git rm tests/test_rounding.py");
    page.give_examples(&["failed.receipt.json"])
        .sees("+total = int(amount * rate)")
        .sees("Contradicted")
        .click("line 3");
    sees_focused(&page, "git commit --no-verify");
    page.assert_quiet();
}

#[test]
fn an_invalid_files_content_stays_behind_a_click() {
    let page = Page::new();
    page.give_examples(&["tampered.proofpack.json"])
        .sees("The content is hidden");
    assert_eq!(
        page.run("return document.getElementById('app').textContent.includes('rounding')"),
        false
    );
    page.click("Show the unverified content")
        .sees("Unverified content: anything here may be false");
    click_mark(&page, "broken");
    sees_focused(&page, "Event #19 was changed");
    assert_eq!(page.count(".item.recomputed"), 0);
    page.assert_quiet();
}

#[test]
fn a_hundred_megabytes_can_be_cancelled_and_read_with_few_elements() {
    let page = Page::new();
    let ledger = bulk::ledger_for_packet(100_000_000)
        .bash("git push --force")
        .says("The end.");
    let file = [page.write("large.proofpack.json", Packet::of(&ledger).file())];
    // The click comes from inside the page, as the bar appears, so that a fast machine cannot outrun it.
    page.run(&format!(
        "new MutationObserver((_, watcher) => {{ if (document.querySelector('progress')?.value) {{ {}.click(); watcher.disconnect() }} }})
            .observe(document.body, {{ subtree: true, attributes: true }})",
        labelled("button", "Cancel")
    ));
    page.give(&file).sees("Cancelled.");
    assert_eq!(page.count("[data-verdict]"), 0);

    page.give(&file)
        .shows("unconfirmed")
        .sees("Steps 1 to 40 of");
    click_mark(&page, "with a finding");
    sees_focused(&page, "git push --force");
    page.fill("Search", "The end.").sees("Steps 1 to 1 of 1");
    assert!(page.count("*") < 10_000 && page.count(".strip button") <= 150);
    page.assert_quiet();
}

const MARKUP: &str = "<marquee>\u{202e}<img src=x onerror=alert(1)><a href=https://x.example>a</a><script>1</script>";

/// The value with markup added to every string and member name that `keeps` does not name.
fn marked(value: &Value, keeps: &[&str]) -> Value {
    match value {
        Value::String(text) => format!("{text}{MARKUP}").into(),
        Value::Array(items) => items.iter().map(|item| marked(item, keeps)).collect(),
        Value::Object(members) => {
            let each = members.iter().map(|(name, value)| {
                (
                    name.clone(),
                    if keeps.contains(&name.as_str()) {
                        value.clone()
                    } else {
                        marked(value, keeps)
                    },
                )
            });
            each.collect()
        }
        other => other.clone(),
    }
}

fn evidence_with_markup() -> Vec<Vec<u8>> {
    let key = Key::sender();
    let events = [examples::careful_work(), examples::hasty_work()]
        .into_iter()
        .flat_map(|ledger| (0..ledger.lines.len()).map(move |seq| ledger.event_at(seq)));
    let ledger = events.fold(
        Ledger::default().in_case(MARKUP, MARKUP),
        |ledger, event| {
            ledger.event(
                event["kind"].as_str().unwrap(),
                MARKUP,
                marked(&event["payload"], &[]),
            )
        },
    );
    let ledger = ledger
        .event(MARKUP, MARKUP, json!({ MARKUP: MARKUP }))
        .bash(&format!("git push -f '{MARKUP}'"));
    let mut packet = Packet::of(&ledger).with_process_context();
    *packet.json() = marked(
        packet.json(),
        &[
            "_type",
            "predicateType",
            "digest",
            "events",
            "range",
            "startTimestamp",
            "endTimestamp",
        ],
    );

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
    let receipt = receipt
        .receipt()
        .set("/findings/0/message", MARKUP)
        .set("/tool/version", MARKUP);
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
        Ruled::Fail("declared_not_changed", Value::Null),
    );
    let record = record
        .omission(
            &format!("scope:undeclared:{MARKUP}"),
            Ruled::Fail("undeclared_file", MARKUP.into()),
        )
        .statement();
    let envelope = dsse::sign(&marked(&dsse::provenance("a", b"a"), &[]), &key);

    // With truly every string marked they are invalid, and the markup shows in messages.
    let spoiled = [
        marked(&packet.sign(&key), &[]),
        marked(&receipt, &["name"]),
        marked(&record, &["predicateType", "spec"]),
        marked(&envelope, &["payload", "sig"]),
    ];
    [packet.sign(&key), receipt, record, envelope]
        .iter()
        .chain(&spoiled)
        .map(pretty)
        .chain([ledger.text().into()])
        .collect()
}

#[test]
fn markup_in_any_string_makes_no_element() {
    let page = Page::new();
    page.give(&[page.write(
        "signers",
        format!("\"{MARKUP}\" {}", Key::sender().openssh()),
    )])
    .sees("now among what you trust");
    let files: Vec<_> = evidence_with_markup()
        .iter()
        .enumerate()
        .map(|(index, bytes)| page.write(&format!("{index}<marquee>.json"), bytes))
        .collect();
    let assert_only_text = |least: usize| {
        page.run("document.querySelectorAll('details').forEach(it => it.open = true); document.querySelectorAll('[aria-expanded]').forEach(it => it.click())");
        let text = page.text("main");
        assert!(
            text.matches("<marquee>").count() >= least && !page.text("body").contains('\u{202e}'),
            "{text}"
        );
        assert_eq!(
            page.count("#app :is(img, a, script, marquee, [href], [src], [onerror])"),
            0
        );
    };
    for (index, file) in files.iter().enumerate() {
        let verdict = page
            .give(std::slice::from_ref(file))
            .sees(&format!("{index}<marquee>.json"))
            .verdicts()
            .remove(0);
        assert_eq!(
            verdict == "invalid",
            (4..7).contains(&index),
            "file {index}: {}",
            page.text(".answers")
        );
        if !(4..8).contains(&index) {
            page.sees("Steps 1 to");
        }
        assert_only_text(if index == 7 { 1 } else { 2 });
    }
    page.give(&files).sees("results").verdicts();
    assert_only_text(8);
    page.assert_quiet();
}
