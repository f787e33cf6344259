//! Tells the reviewer what a receipt records. A transcript shows only the commands that were printed.

use std::collections::HashSet;

use super::receipt::{Change, Ledger, Receipt};
use crate::encoding::js_regex::pattern;
use crate::encoding::text::without_terminal_escapes;
use crate::report::Citation;
use crate::review::{
    CheckCommand, CheckKind, Conclusions, Effect, Exit, Location, Reviewer, RunResult,
    RunnerSummary, claims_in, effects, printed_summary,
};

/// A command and the last test summary that was printed before the next one.
struct Passage<'t> {
    line: usize,
    command: &'t str,
    printed: Option<RunnerSummary>,
}

pub(super) fn review(receipt: &Receipt) -> Conclusions {
    let mut reviewer = Reviewer::default();
    let location = |place| Location {
        thread: 0,
        turn: 0,
        places: vec![place],
    };
    // When files changed is not recorded, so they come first and make no check stale.
    for (path, effects) in file_effects(&receipt.ledger) {
        reviewer.acted(
            &location(Citation::File(path.to_owned())),
            &effects,
            Default::default,
        );
    }

    let transcript = without_terminal_escapes(&receipt.ledger.transcript);
    let wrapped = shlex::try_join(receipt.command.iter().map(String::as_str)).unwrap_or_default();
    let passages = passages(&transcript, &wrapped);
    let wrapped_exit = match receipt
        .ledger
        .commands
        .first()
        .filter(|_| passages.len() == 1)
    {
        // Proctor records an exit code of 0 for a command that was killed.
        Some(command) if command.signal.is_some() || command.exit_code != 0 => Exit::Failure,
        Some(_) => Exit::Zero,
        None => Exit::Unknown,
    };
    // Proctor reads some forms of results that we do not, so tests may have run unseen.
    if !receipt.ledger.tests.is_empty() && passages.iter().all(|passage| passage.printed.is_none())
    {
        reviewer.acted(
            &location(Citation::Line(1)),
            &[Effect::Script],
            Default::default,
        );
    }
    for Passage {
        line,
        command,
        printed,
    } in passages
    {
        let mut effects = effects::of_command_line(command);
        // The snapshots say what really happened to files, and all output is in the transcript.
        effects.retain(|effect| match effect {
            Effect::Violation(rule, _) => rule.proctor_rule() == Some("GW-012"),
            other => other.is_check(),
        });
        let is_check = effects.iter().any(Effect::is_check);
        let shows_a_file = pattern!(r"^(?:cat|echo|grep|head|less|tail)\b").is_in(command);
        let mut described = (
            command,
            RunResult {
                exit: wrapped_exit,
                printed,
            },
        );
        if !is_check
            && printed.is_some_and(|printed| printed != RunnerSummary::NoTest)
            && !shows_a_file
        {
            effects.push(Effect::Check(Box::new(CheckCommand::unrecognised(
                CheckKind::Test,
                "tests",
            ))));
            described = (
                "the tests",
                RunResult {
                    exit: Exit::Unknown,
                    printed,
                },
            );
        }
        reviewer.acted(&location(Citation::Line(line)), &effects, || {
            (described.0.to_owned(), described.1)
        });
    }

    for claim in &receipt.claims {
        reviewer.said(
            &location(Citation::Claim(claim.id.clone())),
            &claims_in(&without_terminal_escapes(&claim.text)),
        );
    }
    let mut conclusions = reviewer.finish();
    for finding in &mut conclusions.review.findings {
        finding.proctor_rule = finding.rule.proctor_rule().map(str::to_owned);
    }
    conclusions
}

fn file_effects(ledger: &Ledger) -> impl Iterator<Item = (&str, Vec<Effect>)> {
    let added = ledger
        .mutations
        .iter()
        .filter(|file| file.status == Change::Added);
    let moved_contents: HashSet<_> = added.filter_map(|file| file.after_hash.as_ref()).collect();
    ledger.mutations.iter().map(move |file| {
        let effects = match (file.status, &file.diff) {
            (Change::Deleted, _)
                if file
                    .before_hash
                    .as_ref()
                    .is_some_and(|hash| moved_contents.contains(hash)) =>
            {
                Vec::new()
            }
            (Change::Deleted, _) => effects::of_removal(&file.path),
            (_, Some(diff)) => effects::of_diff(&file.path, diff),
            (_, None) => effects::of_edit(&file.path, Some(""), None),
        };
        (file.path.as_str(), effects)
    })
}

/// What comes before the first printed command is the wrapped command's own.
fn passages<'t>(transcript: &'t str, wrapped: &'t str) -> Vec<Passage<'t>> {
    let prompt = pattern!(r"^(?:(?:\S+@\S+| *)\$ +|(?:git [a-z-]|pytest -))");
    let mut passages = vec![Passage {
        line: 1,
        command: wrapped,
        printed: None,
    }];
    for (line, text) in (1..).zip(transcript.lines()) {
        if let Some((_, start, rest)) = prompt.matches(text).next() {
            passages.push(Passage {
                line,
                command: if start.contains('$') { rest } else { text },
                printed: None,
            });
        } else if let (Some(passage), Some(printed)) = (passages.last_mut(), printed_summary(text))
        {
            // One run can print a summary for each of its parts, and some parts have no tests.
            passage.printed = if printed == RunnerSummary::NoTest {
                passage.printed.or(Some(printed))
            } else {
                Some(printed)
            };
        }
    }
    passages
}
