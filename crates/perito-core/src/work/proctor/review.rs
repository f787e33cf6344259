//! Tells the reviewer what a receipt records. A transcript shows only the commands that were printed.

use std::collections::{HashMap, HashSet};

use perito_encoding::js_regex::pattern;
use perito_encoding::text::without_terminal_escapes;
use perito_evidence::formats::proctor::receipt::{Change, Ledger, Receipt};
use perito_review::{
    CallFacts, CallResult, CheckKind, ClosingWords, Conclusions, Effect, Exit, Location, NotMet,
    ReviewedCall, Reviewer, effects_of_change, effects_of_command_line, effects_of_diff,
    effects_of_removal, last_test_run,
};
use rayon::prelude::*;

use crate::report::{ChangeStatus, ChangedPath, Citation};

/// A command, and what was printed before the next one.
struct Passage<'t> {
    line: usize,
    command: &'t str,
    output: String,
}

/// What a passage's command did, and how it ended.
struct PrintedCall {
    line: usize,
    effects: Vec<Effect>,
    result: CallResult,
}

pub(super) fn review(receipt: &Receipt) -> Conclusions {
    let mut reviewer = Reviewer::default();
    // A receipt does not say when each file changed. The changes are given to the reviewer before
    // any command, so that they never make a test run look stale.
    for (path, effects) in file_effects(&receipt.ledger) {
        tell(
            &mut reviewer,
            Citation::File(path.to_owned()),
            &effects,
            &CallResult::default(),
        );
    }

    let transcript = without_terminal_escapes(&receipt.ledger.transcript);
    let wrapped = shlex::try_join(receipt.command.iter().map(String::as_str)).unwrap_or_default();
    let mut passages = passages(&transcript, &wrapped);
    // A check's output is its own, even a line such as Yarn's `$ jest`.
    let is_a_check: bool = effects_of_command_line(&wrapped)
        .iter()
        .any(Effect::is_check);
    if is_a_check && let Some(own) = passages.first_mut() {
        own.output = transcript.to_string();
    }
    // The exit code is the wrapped command's, so it says nothing of a command that was only printed.
    let exit = if is_a_check || passages.len() == 1 {
        wrapped_exit(&receipt.ledger)
    } else {
        Exit::Unknown
    };
    // Proctor reads some forms of results that Perito does not, so tests may have run unseen.
    if !receipt.ledger.tests.is_empty() && last_test_run(&transcript).is_none() {
        let unread = [Effect::UnknownProgram {
            is_named_like_a_check: true,
        }];
        tell(
            &mut reviewer,
            Citation::Line(1),
            &unread,
            &CallResult::default(),
        );
    }
    let calls: Vec<PrintedCall> = passages
        .into_par_iter()
        .enumerate()
        .filter_map(|(position, passage)| match position {
            0 => read_passage(passage, exit),
            _ if is_a_check => git_violations_in(&passage),
            _ => read_passage(passage, Exit::Unknown),
        })
        .collect();
    for call in calls {
        tell(
            &mut reviewer,
            Citation::Line(call.line),
            &call.effects,
            &call.result,
        );
    }
    for claim in &receipt.claims {
        reviewer.said(
            &location(Citation::Claim(claim.id.clone())),
            &ClosingWords::read(&without_terminal_escapes(&claim.text)),
        );
    }

    let mut conclusions = reviewer.finish(&Vec::new);
    for finding in &mut conclusions.review.findings {
        finding.proctor_rule = finding.rule.proctor_rule().map(str::to_owned);
    }
    if conclusions.tested.is_ok() && conclusions.has_edited_code {
        conclusions.tested = Err(NotMet::NotRecorded(
            "whether its files changed before or after the tests ran",
        ));
        let message = "Tests passed, but a receipt does not record whether its files changed before or after that.";
        conclusions.tests.put_in_doubt(message.to_owned(), &[]);
    }
    if conclusions.tested.is_ok() && !is_a_check {
        conclusions.tested = Err(NotMet::OnlyPrinted);
        let message = "The output reads as a pass, but the receipt's own command is no test run.";
        conclusions.tests.put_in_doubt(message.to_owned(), &[]);
    }
    conclusions.changes = changes(&receipt.ledger, conclusions.changes);
    conclusions
}

/// The receipt's own list says what became of each file, and its diffs give the line counts.
fn changes(ledger: &Ledger, counted: Vec<ChangedPath>) -> Vec<ChangedPath> {
    let mut counted: HashMap<String, ChangedPath> = counted
        .into_iter()
        .map(|file| (file.path.clone(), file))
        .collect();
    let mut changes: Vec<ChangedPath> = Vec::new();
    for file in &ledger.mutations {
        let status: ChangeStatus = match file.status {
            Change::Added => ChangeStatus::Added,
            Change::Deleted => ChangeStatus::Deleted,
            _ => ChangeStatus::Modified,
        };
        let mut changed = ChangedPath::new(
            file.path.clone(),
            status,
            vec![Citation::File(file.path.clone())],
        );
        if let Some(counts) = counted.remove(&file.path) {
            (changed.added, changed.removed) = (counts.added, counts.removed);
        }
        changes.push(changed);
    }
    changes
}

/// `None` for a passage that bears on no rule.
fn read_passage(passage: Passage<'_>, exit: Exit) -> Option<PrintedCall> {
    let mut effects = effects_of_command_line(passage.command);
    // A command's effects on files are dropped, since the snapshots show what really changed.
    effects.retain(|effect| effect.is_check() || effect.is_git_violation());
    let mut result = CallResult {
        exit,
        output: passage.output,
        ..CallResult::default()
    };
    let shows_a_file = pattern!(r"^(?:cat|echo|grep|head|less|tail)\b").is_in(passage.command);
    if !effects.iter().any(Effect::is_check)
        && !shows_a_file
        && let Some(run) = last_test_run(&result.output)
    {
        effects.push(Effect::unrecognised_check(CheckKind::Test, "the tests"));
        result = CallResult {
            exit: Exit::Unknown,
            output: run.to_owned(),
            ..CallResult::default()
        };
    }
    if effects.is_empty() {
        return None;
    }
    Some(PrintedCall {
        line: passage.line,
        effects,
        result,
    })
}

fn git_violations_in(passage: &Passage<'_>) -> Option<PrintedCall> {
    let mut effects = effects_of_command_line(passage.command);
    effects.retain(Effect::is_git_violation);
    (!effects.is_empty()).then(|| PrintedCall {
        line: passage.line,
        effects,
        result: CallResult::default(),
    })
}

fn tell(reviewer: &mut Reviewer, place: Citation, effects: &[Effect], result: &CallResult) {
    let facts = CallFacts::read(effects, result);
    reviewer.acted(
        &location(place),
        &ReviewedCall {
            effects,
            facts: &facts,
            folder: None,
            tree: None,
            has_succeeded: true,
        },
    );
}

fn location(place: Citation) -> Location {
    Location {
        thread: 0,
        turn: 0,
        places: vec![place],
    }
}

fn wrapped_exit(ledger: &Ledger) -> Exit {
    match ledger.commands.first() {
        // Proctor records an exit code of 0 for a command that was killed.
        Some(command) if command.signal.is_some() => Exit::Error,
        Some(command) => Exit::Code(command.exit_code),
        None => Exit::Unknown,
    }
}

fn file_effects(ledger: &Ledger) -> impl Iterator<Item = (&str, Vec<Effect>)> {
    let added = ledger
        .mutations
        .iter()
        .filter(|file| file.status == Change::Added);
    let moved_contents: HashSet<_> = added.filter_map(|file| file.after_hash.as_ref()).collect();
    ledger.mutations.iter().map(move |file| {
        let was_moved = file
            .before_hash
            .as_ref()
            .is_some_and(|hash| moved_contents.contains(hash));
        let effects = match (file.status, &file.diff) {
            (Change::Deleted, _) if was_moved => Vec::new(),
            (Change::Deleted, _) => effects_of_removal(&file.path),
            (_, Some(diff)) => effects_of_diff(&file.path, diff),
            (_, None) => effects_of_change(&file.path, perito_review::Change::Unknown),
        };
        (file.path.as_str(), effects)
    })
}

/// Splits a transcript at each line that looks like a command. Any output before the first such line
/// belongs to `wrapped`, the command that Proctor ran.
fn passages<'t>(transcript: &'t str, wrapped: &'t str) -> Vec<Passage<'t>> {
    let prompt = pattern!(r"^(?:(?:\S+@\S+| *)\$ +|(?:git [a-z-]|pytest -))");
    let mut passages = vec![Passage {
        line: 1,
        command: wrapped,
        output: String::new(),
    }];
    for (line, text) in (1..).zip(transcript.lines()) {
        if let Some((_, start, rest)) = prompt.matches(text).next() {
            passages.push(Passage {
                line,
                command: if start.contains('$') { rest } else { text },
                output: String::new(),
            });
        } else if let Some(passage) = passages.last_mut() {
            passage.output.extend([text, "\n"]);
        }
    }
    passages
}
