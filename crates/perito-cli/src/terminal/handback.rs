//! A record that was just written, as text for people.

use perito_core::report::{Outcome, Tone};
use perito_core::text::clip;
use perito_handback::writer::{DunstanRecord, EarlierRecord};
use serde_json::Value;

use super::writer::{BOLD, PLAIN, Terminal, style_of, symbol_of};

/// The most characters of a value that are shown. The record holds all of it.
const VALUE_LENGTH: usize = 200;

/// `subject` names the pull request.
pub fn claims(terminal: &mut Terminal, subject: &str, record: &DunstanRecord) {
    let verdict = record.verdict();
    marked(
        terminal,
        "",
        tone_of(verdict),
        &format!("{subject}: {verdict}"),
    );
    for row in record.rows() {
        let mut text = row.topic.to_owned();
        if !row.declared.is_null() {
            text = format!("{text}: {}", shown(row.declared));
        }
        if let Some(reason) = row.reason {
            text = format!("{text} ({reason})");
        }
        if row.verdict == Outcome::Fail && !row.observed.is_null() {
            text = format!("{text}; GitHub shows {}", shown(row.observed));
        }
        marked(terminal, "  ", tone_of(row.verdict), &text);
    }
    for path in record.changed_workflows() {
        let text =
            format!("The pull request changes {path}, which can change what its checks run.");
        marked(terminal, "  ", Tone::Caution, &text);
    }
}

pub fn changes(terminal: &mut Terminal, earlier: &EarlierRecord, record: &DunstanRecord) {
    let changes = earlier.changes(record);
    let evidence = if changes.is_empty() {
        "The evidence has not changed."
    } else {
        "The evidence has changed (evidence_changed)."
    };
    let verdicts = format!(
        "The verdict was {}, and is {}.",
        earlier.verdict,
        record.verdict()
    );
    terminal.line((PLAIN, ""), (BOLD, &format!("{evidence} {verdicts}")));
    for change in changes {
        let [before, after] =
            [change.before, change.after].map(|value| value.map_or("absent".into(), shown));
        let text = format!("{}: was {before}, is {after}", change.pointer);
        marked(terminal, "  ", Tone::Neutral, &text);
    }
    if !earlier.has_revision_of(record) {
        let text = format!(
            "The earlier record follows revision {}, so a difference may come from the format.",
            earlier.spec
        );
        marked(terminal, "  ", Tone::Caution, &text);
    }
    terminal.blank();
}

fn marked(terminal: &mut Terminal, indent: &str, tone: Tone, text: &str) {
    let lead = format!("{indent}{} ", symbol_of(tone));
    terminal.line((style_of(tone), &lead), (PLAIN, text));
}

fn tone_of(verdict: Outcome) -> Tone {
    match verdict {
        Outcome::Pass => Tone::Good,
        Outcome::Fail => Tone::Bad,
        Outcome::Unverifiable => Tone::Caution,
    }
}

fn shown(value: &Value) -> String {
    let text = match value {
        Value::String(text) => text.clone(),
        // A double displays without a fraction if it has none.
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    };
    clip(&text, VALUE_LENGTH).into_owned()
}
