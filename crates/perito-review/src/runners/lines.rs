//! Splits output into lines, and reads the pieces that runners' summaries are made of.

use perito_encoding::text::is_listed;

use super::check::CheckKind;

/// A task runner's label is short, so only the start of a line is searched for one.
const LONGEST_LABEL: usize = 80;

/// A line that is not blank.
#[derive(Clone, Copy)]
pub struct OutputLine<'a> {
    /// The line without its label, and without white space around it.
    pub text: &'a str,
    /// The task that a task runner says printed it, as in `[lint] ` or `web:test: `.
    pub label: &'a str,
    pub is_indented: bool,
    pub follows_blank: bool,
}

pub(crate) fn lines_of(output: &str) -> Vec<OutputLine<'_>> {
    let mut lines = Vec::new();
    let mut follows_blank = false;
    for line in perito_encoding::text::lines(output) {
        // A terminal shows only what follows the last carriage return.
        let line = line.trim_ascii_end();
        let line = match memchr::memrchr(b'\r', line.as_bytes()) {
            Some(position) => line.get(position + 1..).unwrap_or_default(),
            None => line,
        };
        let line = without_line_number(line);
        let (label, rest) = split_label(line).unwrap_or(("", line));
        // Maven's own label can follow a task runner's.
        let (label, rest) = match split_label(rest) {
            Some(inner) if rest.starts_with('[') => inner,
            _ => (label, rest),
        };
        let text = rest.trim_start();
        if !text.is_empty() {
            lines.push(OutputLine {
                text,
                label,
                is_indented: text.len() < rest.len(),
                follows_blank,
            });
        }
        follows_blank = text.is_empty();
    }
    lines
}

/// Removes what `grep -n` puts before a line.
fn without_line_number(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    match rest.strip_prefix(':') {
        Some(rest) if !line.starts_with(':') => rest,
        _ => line,
    }
}

fn split_label(line: &str) -> Option<(&str, &str)> {
    let start = line.get(..line.floor_char_boundary(LONGEST_LABEL))?;
    // A label has at most two words and ends in `: ` or `] `, and most lines have no such start.
    let mut words = start.as_bytes().split(|byte| *byte == b' ').take(2);
    if !words.any(|word| matches!(word.last(), Some(b':' | b']'))) {
        return None;
    }
    let mut words = start.split(' ');
    let first = words.next()?;
    let after = |length: usize| line.get(length + 1..).unwrap_or_default();
    // mise, concurrently and Maven
    if let Some(label) = first.strip_prefix('[') {
        return Some((label.strip_suffix(']')?, after(first.len())));
    }
    // Turborepo
    if let Some(label) = first.strip_suffix(':') {
        let (_, task) = label.split_once(':')?;
        let is_task = task.starts_with(|c: char| c.is_ascii_lowercase())
            && CheckKind::from_name(task).is_some();
        return is_task.then(|| (task, after(first.len())));
    }
    // The workspaces of pnpm and Bun
    let second = words.next()?;
    let task = second.strip_suffix(':')?;
    let is_package = first.starts_with(|c: char| c.is_ascii_lowercase() || c == '@' || c == '.');
    (is_package && CheckKind::from_name(task).is_some())
        .then(|| (task, after(first.len() + 1 + second.len())))
}

/// Whether the output ends where a package manager echoed a script that only runs this tool. The tool
/// then printed nothing, and the package manager reported no failure.
pub(crate) fn ends_with_echo_of(lines: &[OutputLine<'_>], tool: &str) -> bool {
    let Some(command) = lines.last().and_then(|last| {
        last.text
            .strip_prefix("$ ")
            .or(last.text.strip_prefix("> "))
    }) else {
        return false;
    };
    let command = command.strip_prefix("bun ").unwrap_or(command);
    first_word(command) == tool
        && !command.contains(['|', ';', '&', '>'])
        && !command.contains(" -w")
        && !command.contains(" --watch")
}

/// The number that the text starts with, and the words after it.
pub(crate) fn leading_count(text: &str) -> Option<(u64, &str)> {
    if !text.as_bytes().first()?.is_ascii_digit() {
        return None;
    }
    let (number, rest) = text.split_once(' ')?;
    Some((number.parse().ok()?, rest))
}

/// The number between this start and this noun or its plural, and what follows the noun.
pub(crate) fn count_after<'a>(text: &'a str, start: &str, noun: &str) -> Option<(u64, &'a str)> {
    count_of(text.strip_prefix(start)?, noun)
}

/// The number that the text starts with, if this noun or its plural comes next, and what follows the noun.
pub(crate) fn count_of<'a>(text: &'a str, noun: &str) -> Option<(u64, &'a str)> {
    let (count, rest) = leading_count(text)?;
    let rest = rest.strip_prefix(noun)?;
    Some((count, rest.strip_prefix('s').unwrap_or(rest)))
}

/// A list such as `1 failed, 2 passed`.
pub(crate) struct Counts<'a>(Vec<(u64, &'a str)>);

impl<'a> Counts<'a> {
    /// Reads a list in which every item is a number and a label.
    pub fn read(text: &'a str) -> Option<Self> {
        leading_count(text)?;
        let items = text
            .split([',', '|', ';'])
            .map(|item| leading_count(item.trim()));
        items.collect::<Option<_>>().map(Self)
    }

    /// The sum of the counts whose labels start with one of these words.
    pub fn of(&self, words: &str) -> u64 {
        let matching = self
            .0
            .iter()
            .filter(|(_, label)| is_listed(words, first_word(label)));
        matching.fold(0, |sum, (count, _)| sum.saturating_add(*count))
    }

    pub fn has_only(&self, words: &str) -> bool {
        self.0
            .iter()
            .all(|(_, label)| is_listed(words, first_word(label)))
    }
}

pub(crate) fn first_word(text: &str) -> &str {
    text.split([' ', '\t']).next().unwrap_or(text)
}

/// The text before the first separator, or all of it.
pub(crate) fn before<'a>(text: &'a str, separator: &str) -> &'a str {
    text.split_once(separator).map_or(text, |(start, _)| start)
}

/// The text after the last separator, or all of it.
pub(crate) fn after_last<'a>(text: &'a str, separator: &str) -> &'a str {
    text.rsplit_once(separator).map_or(text, |(_, end)| end)
}

/// Whether the text starts with a time such as `0.12s` or `5ms`.
pub(crate) fn is_duration(text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    unit.len() < text.len() && unit.trim_start().starts_with(['s', 'm', 'h', 'µ'])
}

/// The file and the message of a line such as `shop/cart.go:12:3: message`.
pub(crate) fn diagnostic<'a>(line: &OutputLine<'a>, extension: &str) -> Option<(&'a str, &'a str)> {
    if line.is_indented {
        return None;
    }
    let (place, message) = line.text.split_once(' ')?;
    let mut pieces = place.strip_suffix(':')?.rsplitn(3, ':');
    let has_position = pieces
        .by_ref()
        .take(2)
        .all(|number| number.parse::<u32>().is_ok());
    let file = pieces.next()?;
    (has_position && file.ends_with(extension)).then_some((file, message))
}

/// Whether a word is a rule's code, such as `E501` or `SA4006`.
pub(crate) fn is_rule_code(word: &str) -> bool {
    let number = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    number.len() < word.len()
        && number.len() >= 3
        && number.bytes().all(|byte| byte.is_ascii_digit())
}
