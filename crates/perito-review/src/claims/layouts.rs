//! Agents also report in tables, lists and bare counts. Each such line is put as a plain sentence, so
//! that one reader serves them all.

use std::borrow::Cow;

use perito_encoding::js_regex::pattern;

use crate::effect::Effect;
use crate::shell::effects_of_command_line;

const TICKS: [char; 3] = ['✅', '✓', '✔'];
/// How the result of a check starts.
const RESULT: &str =
    r"(?:\xe2\x9c[\x85\x93\x94]|\d+ ?/ ?\d+(?: (?:all )?pass|\.?$)|(?:all )?pass(?:ed|es)\b)";
const LONGEST_LINE: usize = 300;
const LONGEST_HEADING: usize = 59;

/// A line of closing words.
pub(super) struct Line<'a> {
    pub written: &'a str,
    /// What it says, if it does not say that in a plain sentence.
    pub restated: Option<String>,
}

pub(super) fn lines(prose: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    let mut is_under_a_pass = false;
    let mut is_under_a_plan = false;
    let mut rest = prose
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .peekable();
    while let Some(written) = rest.next() {
        let heads_a_table: bool = rest
            .peek()
            .is_some_and(|next| next.starts_with('|') && next.contains("--"));
        let item: &str = without_bullet(written);
        let is_item: bool = item.len() < written.len();
        let restated: Option<String> = if heads_a_table || (is_item && is_under_a_plan) {
            Some(String::new())
        } else if written.len() > LONGEST_LINE {
            None
        } else if written.starts_with('|') {
            Some(of_table_row(written).unwrap_or_default())
        } else {
            of_item(item, is_item && is_under_a_pass)
        };
        if !is_item {
            is_under_a_plan = written.len() <= LONGEST_HEADING && pattern!(r"(?i)^\W*(?:next steps?|remaining|(?:\w+ ){0,2}criteria|to ?do|plan|goals?|definition of done)\b").is_in(written);
            is_under_a_pass = heads_passing_checks(written);
        }
        lines.push(Line {
            written: item,
            restated,
        });
    }
    lines
}

/// Puts a code block that stands under "Verified with:" as a list of its lines. Any other code block is a quotation.
pub(super) fn with_verifying_blocks_as_lists(text: &str) -> Cow<'_, str> {
    let fences: usize = text.matches("```").count();
    if fences == 0 || fences % 2 == 1 {
        return Cow::Borrowed(text);
    }
    let mut listed = String::new();
    // Every other piece is inside a block.
    let mut is_under_a_pass = false;
    for (position, piece) in text.split("```").enumerate() {
        if position % 2 == 0 {
            listed.push_str(piece);
            let heading: &str = piece.trim_end().lines().next_back().unwrap_or_default();
            is_under_a_pass = heads_passing_checks(&heading.replace('*', ""));
        } else if is_under_a_pass {
            // The first line names the block's language.
            for line in piece.lines().skip(1) {
                listed.extend(["- `", line.trim().trim_start_matches("$ "), "`\n"]);
            }
        } else {
            listed.push_str("```");
            listed.push_str(piece);
            listed.push_str("```");
        }
    }
    Cow::Owned(listed)
}

fn without_bullet(line: &str) -> &str {
    let after_number = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let rest = line
        .strip_prefix(['-', '•'])
        .or(after_number.strip_prefix('.'));
    rest.and_then(|rest| rest.strip_prefix(' '))
        .map_or(line, str::trim_start)
}

/// "Validation passed:" or "Verified with:". "Verification" alone may also head steps for the reader to take.
fn heads_passing_checks(line: &str) -> bool {
    line.len() <= LONGEST_HEADING && pattern!(r"(?i)^\W*(?:(?:all |local )?(?:validation|verification|checks?|tests?) (?:that )?(?:all )?pass(?:ed|es|ing)?|(?:verified|validated)(?: locally)?(?: with| via| by running)?|pass(?:ed|ing)):?$").is_in(line)
}

/// `| Unit tests | ✅ 64/64 |`. A row with no result, as in a plan, says nothing.
fn of_table_row(row: &str) -> Option<String> {
    let mut cells = row
        .split('|')
        .map(str::trim)
        .filter(|cell| !cell.is_empty());
    let subject: &str = cells.next()?;
    let rest: Vec<&str> = cells.collect();
    let is_a_pass = |cell: &&str| {
        cell.starts_with(TICKS)
            || pattern!(r"(?i)^(?:all |\d+ )?(?:pass(?:ed|ing)?|green|clean|ok)\b|^\d+ ?/ ?\d+\b")
                .is_in(cell)
    };
    match rest.iter().copied().find(is_a_pass) {
        Some(result) => of_result(subject, result),
        // A row that reports a failure is kept, since that admits it.
        None if row.contains("fail") || row.contains('❌') => Some(format!("{subject} failed")),
        None => None,
    }
}

/// A check and its result, as "Unit tests" and "✅ 64/64".
fn of_result(subject: &str, result: &str) -> Option<String> {
    if pattern!(r"(?i)[1-9]\d* (?:fail|error)|\bexcept\b|❌").is_in(result) {
        return Some(format!("{subject} failed"));
    }
    let count: String = match pattern!(r"(\d+) ?/ ?(\d+)").groups::<2>(result) {
        Some([part, whole]) if part != whole => return None,
        Some([_, whole]) => format!(" ({})", whole?),
        None => pattern!(r"(\d[\d,]*) (?:tests? )?pass")
            .capture(result)
            .map(|count| format!(" ({count})"))
            .unwrap_or_default(),
    };
    Some(match as_command(subject) {
        Some(command) => format!("`{command}` passed{count}"),
        None => format!("{subject} passed{count}"),
    })
}

fn of_item(item: &str, is_under_a_pass: bool) -> Option<String> {
    let unticked: &str = item
        .trim_start_matches("[x]")
        .trim_start_matches(TICKS)
        .trim_start_matches(['\u{fe0f}', ' ']);
    if (is_under_a_pass || unticked.len() < item.len())
        && let Some(command) = as_command(unticked)
    {
        return Some(format!("`{command}` passed"));
    }
    if item.starts_with("[x]") && unticked.contains("pass") {
        return Some(unticked.to_owned());
    }
    // The patterns below are slow, and most lines have no result of any kind.
    if !pattern!(r"(?i)pass|\xe2\x9c|\d ?/ ?\d").is_in(unticked) {
        return None;
    }
    // "12 passed" and "208/208 passing" have no noun.
    if let Some([part, whole, rest]) = pattern!(r"(?i)^(?:results?: |all )?(\d[\d,]*)(?: ?/ ?(\d+))? (?:all )?pass(?:ed|ing)?((?:[.,!;]| in | \().*|$)").groups::<3>(unticked) {
        return whole.is_none_or(|whole| Some(whole) == part).then(|| format!("{} tests passed{}", part.unwrap_or_default(), rest.unwrap_or_default()));
    }
    // "Integration sweep: 1419 passed, 122 skipped" quotes a runner's summary under a label.
    if let Some([label, count, rest]) =
        pattern!(r"^([\w -]{2,30}): (\d[\d,]*) passed((?:, \d+ skipped| in \d).*)")
            .groups::<3>(unticked)
    {
        return Some(format!("{}: {} tests passed{}", label?, count?, rest?));
    }
    // "Regression suite: 208/208 ALL PASSED", "Tests: ✅" and "pytest -q (passed, with two warnings)".
    // The next pattern is slow because of its `{2,120}`, so a line with no result is ruled out first.
    if !pattern!(&format!("(?i){RESULT}")).is_in(unticked) {
        return None;
    }
    let [subject, result] = pattern!(&format!(
        r"(?i)^(.{{2,120}}?)(?::| \(| -| \xe2\x80[\x93\x94]| \xe2\x86\x92|) ?({RESULT}.*)$"
    ))
    .groups::<2>(unticked)?;
    let (subject, result) = (subject?.trim(), result?);
    let is_label: bool = subject.split(' ').count() <= 3
        && !result.starts_with(char::is_alphabetic)
        && unticked.contains(':');
    let is_bare_command: bool =
        !subject.contains('`') && subject.contains(' ') && as_command(subject).is_some();
    if is_label || is_bare_command || (result.starts_with(TICKS) && subject.split(' ').count() <= 3)
    {
        let remark: &str = result
            .find([';', '.'])
            .and_then(|end| result.get(end..))
            .unwrap_or_default();
        return Some(of_result(subject, result)? + remark)
            .filter(|_| !super::has_exception(result));
    }
    None
}

/// The text as a command, if it is nothing but one that runs a check.
fn as_command(text: &str) -> Option<&str> {
    let command: &str = text.trim_end_matches('.').trim_matches('`');
    let is_quoted: bool = command.len() + 2 <= text.len();
    let is_prose: bool = command.contains('`')
        || (!is_quoted
            && pattern!(r"^[^a-z.]|,| (?:and|the|is|are|all|now|also|still|both|sure|that|was)\b")
                .is_in(command));
    (!is_prose
        && effects_of_command_line(command)
            .iter()
            .any(Effect::is_check))
    .then_some(command)
}
