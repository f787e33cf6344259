//! Divides what a script printed among its calls. Codex records each `text(…)` as a piece of its own.

use perito_encoding::json::Document;

use crate::transcript::lines::exit_code_of;

/// The most prints that are looked for after a command's output, since each look can read all of it.
const MAX_LAST_LINES: usize = 4;

/// Which members of a result are there.
#[derive(Clone, Copy, Default)]
pub(super) struct Members {
    pub output: bool,
    pub exit_code: bool,
    pub session_id: bool,
}

impl Members {
    pub const ALL: Self = Self {
        output: true,
        exit_code: true,
        session_id: true,
    };
}

/// A part of a string. A `usize` is the index of a call in its script.
#[derive(Clone)]
pub(super) enum Part {
    Literal(String),
    Output(usize),
    ExitCode(usize),
    Session(usize),
    Json(usize, Members),
}

impl Part {
    pub fn size(&self) -> usize {
        match self {
            Self::Literal(text) => text.len() + 1,
            _ => 1,
        }
    }

    /// Whether it could be any text, so that only the parts around it show where it starts and ends.
    fn is_free(&self) -> bool {
        matches!(self, Self::Output(_) | Self::Json(..))
    }
}

/// What a piece says about a call.
#[derive(PartialEq)]
enum Fact {
    Output(String),
    ExitCode(i64),
    Session(String),
    IsRunning(bool),
}

type Facts = Vec<(usize, Fact)>;

/// One `text(…)`.
pub(super) struct Print {
    parts: Vec<Part>,
    /// It is printed only if this call left its command running, or only if it did not.
    condition: Option<(usize, bool)>,
}

impl Print {
    /// `None` if the parts could not be told apart once they are printed.
    pub fn new(mut parts: Vec<Part>, condition: Option<(usize, bool)>) -> Option<Self> {
        parts.retain(|part| !matches!(part, Part::Literal(text) if text.is_empty()));
        let is_literal = |part: &Part| matches!(part, Part::Literal(_));
        let are_separate = parts.windows(2).all(|pair| pair.iter().any(is_literal));
        let free_parts = parts.iter().filter(|part| part.is_free()).count();
        (are_separate && free_parts <= usize::from(condition.is_none()))
            .then_some(Self { parts, condition })
    }

    fn has_raw_output(&self) -> bool {
        self.parts
            .iter()
            .any(|part| matches!(part, Part::Output(_)))
    }

    /// `None` if this could not have printed `piece`.
    fn read(&self, mut piece: &str) -> Option<Facts> {
        let mut facts = Facts::new();
        let mut parts = self.parts.as_slice();
        while let [part, after @ ..] = parts
            && !part.is_free()
        {
            piece = read_edge(part, piece, true, &mut facts)?;
            parts = after;
        }
        while let [before @ .., part] = parts
            && !part.is_free()
        {
            piece = read_edge(part, piece, false, &mut facts)?;
            parts = before;
        }
        match parts {
            [Part::Output(call)] => facts.push((*call, Fact::Output(piece.to_owned()))),
            [Part::Json(call, members)] => read_json(*call, *members, piece, &mut facts)?,
            [] if piece.is_empty() => {}
            _ => return None,
        }
        Some(facts)
    }
}

/// Takes a label or a number from the start or the end of `piece`, and returns the rest.
fn read_edge<'p>(
    part: &Part,
    piece: &'p str,
    at_start: bool,
    facts: &mut Facts,
) -> Option<&'p str> {
    let strip = |text: &str| match at_start {
        true => piece.strip_prefix(text),
        false => piece.strip_suffix(text),
    };
    let (call, is_session) = match part {
        Part::Literal(text) => return strip(text),
        Part::Session(call) => (*call, true),
        Part::ExitCode(call) => (*call, false),
        _ => return None,
    };
    // A result has a session while its command runs, and an exit code afterwards.
    if let Some(rest) = strip("undefined") {
        facts.push((call, Fact::IsRunning(!is_session)));
        return Some(rest);
    }
    let mut words = piece.split(|character: char| !character.is_ascii_digit() && character != '-');
    let number = if at_start {
        words.next()
    } else {
        words.next_back()
    }?;
    let value: i64 = number.parse().ok()?;
    facts.push(match is_session {
        true => (call, Fact::Session(value.to_string())),
        false => (call, Fact::ExitCode(value)),
    });
    strip(number)
}

fn read_json(call: usize, members: Members, piece: &str, facts: &mut Facts) -> Option<()> {
    let document = Document::parse(piece).ok()?;
    let result = Some(document.root()).filter(|root| root.is_object())?;
    let [output, exit_code, session] = result.pick(["output", "exit_code", "session_id"]);
    if members.output {
        facts.push((call, Fact::Output(output.as_str()?.into())));
    }
    if let Some(code) = exit_code_of(exit_code).filter(|_| members.exit_code) {
        facts.push((call, Fact::ExitCode(code)));
    } else if let Some(session) = session.as_integer().filter(|_| members.session_id) {
        facts.push((call, Fact::Session(session.to_string())));
    } else if members.exit_code {
        facts.push((call, Fact::IsRunning(true)));
    }
    Some(())
}

/// What a script printed of one call's result.
#[derive(Clone, Default)]
pub(super) struct Shown {
    pub output: Option<String>,
    pub exit_code: Option<i64>,
    pub session: Option<String>,
    pub is_running: Option<bool>,
}

/// What a script has printed.
#[derive(Default)]
pub(super) struct Printed {
    pieces: Vec<String>,
    /// Where a script prints too much, Codex joins the pieces with line breaks and cuts out the middle.
    may_be_joined: bool,
}

impl Printed {
    /// Adds the pieces of one `exec` or `wait`.
    pub fn add(&mut self, pieces: Vec<String>) {
        self.may_be_joined |= matches!(&*pieces, [only] if without_warning(only).is_some());
        self.pieces.extend(pieces);
    }

    pub fn text(&self) -> String {
        self.pieces.join("\n")
    }

    /// What is shown of each call. `None` unless the pieces fit the prints in exactly one way.
    pub fn divide(&self, prints: &[Print], call_count: usize) -> Option<Vec<Shown>> {
        let pieces = match (&*self.pieces, self.may_be_joined) {
            (pieces, false) => pieces.iter().map(String::as_str).collect(),
            ([joined], true) => split_joined(without_warning(joined)?, prints, call_count)?,
            _ => return None,
        };
        // A command's output could look like a print that may be absent. The two directions then differ.
        let forwards = pair(prints.iter(), pieces.iter().copied())?;
        let backwards = pair(prints.iter().rev(), pieces.iter().copied().rev())?;
        if !forwards.iter().eq(backwards.iter().rev()) {
            return None;
        }
        let mut calls = vec![Shown::default(); call_count];
        for (call, fact) in forwards.into_iter().flatten() {
            let shown = calls.get_mut(call)?;
            match fact {
                Fact::Output(text) => agree(&mut shown.output, text)?,
                Fact::IsRunning(is_running) => agree(&mut shown.is_running, is_running)?,
                Fact::ExitCode(code) => {
                    agree(&mut shown.exit_code, code)?;
                    agree(&mut shown.is_running, false)?;
                }
                Fact::Session(session) => {
                    agree(&mut shown.session, session)?;
                    agree(&mut shown.is_running, true)?;
                }
            }
        }
        Some(calls)
    }
}

fn agree<T: PartialEq>(known: &mut Option<T>, value: T) -> Option<()> {
    let conflicts = known.as_ref().is_some_and(|known| *known != value);
    *known = Some(value);
    (!conflicts).then_some(())
}

/// Gives each print the next piece. One with a condition is passed over if that piece does not fit it.
fn pair<'a>(
    prints: impl Iterator<Item = &'a Print>,
    pieces: impl Iterator<Item = &'a str>,
) -> Option<Vec<Facts>> {
    let mut pieces = pieces.peekable();
    let mut all_facts = Vec::new();
    for print in prints {
        // A print with a condition has only labels and numbers. This keeps a long piece from being
        // searched once for each.
        let longest = match print.condition {
            Some(_) => print.parts.iter().map(|part| part.size() + 20).sum(),
            None => usize::MAX,
        };
        let piece = pieces.peek().filter(|piece| piece.len() <= longest);
        let read = piece.and_then(|piece| print.read(piece));
        let was_printed = read.is_some();
        if was_printed {
            pieces.next();
        }
        all_facts.push(match print.condition {
            Some((call, when_running)) => {
                let mut facts = read.unwrap_or_default();
                facts.push((call, Fact::IsRunning(was_printed == when_running)));
                facts
            }
            None => read?,
        });
    }
    pieces.next().is_none().then_some(all_facts)
}

/// The text after the lines with which Codex says that it cut something out.
fn without_warning(piece: &str) -> Option<&str> {
    let rest = piece.strip_prefix("Warning: truncated output (")?;
    Some(rest.split_once("\n\n")?.1)
}

/// Finds the pieces again, where each is one line apart from a single command's output.
fn split_joined<'p>(joined: &'p str, prints: &[Print], call_count: usize) -> Option<Vec<&'p str>> {
    let has_line_break = |part: &Part| matches!(part, Part::Literal(text) if text.contains('\n'));
    let mut short_prints = prints.iter().filter(|print| !print.has_raw_output());
    if short_prints.any(|print| print.parts.iter().any(has_line_break)) {
        return None;
    }
    let mut sides = prints.split(Print::has_raw_output);
    let (before, after) = match (sides.next()?, sides.next(), sides.next()) {
        // A cut that runs from one result into another leaves too few lines.
        (all, None, _) if all.iter().all(|print| print.condition.is_none()) => {
            return Some(joined.split('\n').collect());
        }
        (before, Some(after), None) if call_count == 1 && after.len() <= MAX_LAST_LINES => {
            (before, after)
        }
        _ => return None,
    };
    let mut pieces: Vec<&str> = joined.splitn(before.len() + 1, '\n').collect();
    let mut output = pieces.pop()?;
    let mut last_pieces = Vec::new();
    for print in after.iter().rev() {
        if let Some((earlier, line)) = output.rsplit_once('\n')
            && print.read(line).is_some()
        {
            last_pieces.push(line);
            output = earlier;
        }
    }
    pieces.push(output);
    pieces.extend(last_pieces.into_iter().rev());
    Some(pieces)
}
