//! What a command printed, and how much of that is kept.

use perito_encoding::secrets;

/// A command's output, as far as the agent's records have it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub text: String,
    pub lacks_start: bool,
    pub lacks_end: bool,
}

impl Output {
    pub fn whole(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn start(text: impl Into<String>) -> Self {
        Self {
            lacks_end: true,
            ..Self::whole(text)
        }
    }

    pub fn end(text: impl Into<String>) -> Self {
        Self {
            lacks_start: true,
            ..Self::whole(text)
        }
    }

    pub fn excerpt(self) -> Excerpt {
        let excerpt: Excerpt = if self.lacks_end {
            Excerpt::of_start(&self.text)
        } else if self.lacks_start {
            Excerpt::of_end(&self.text)
        } else if self.text.len() <= Excerpt::WHOLE_BYTES {
            return Excerpt {
                start: self.text,
                ..Excerpt::default()
            };
        } else {
            Excerpt::of_command(&self.text)
        };
        let length: usize = self.text.len();
        excerpt.cut_from(|| self, length)
    }
}

/// What is kept of an output. If it is truncated and has no tail, the output's end is missing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excerpt {
    pub start: String,
    pub tail: Option<String>,
    pub truncated: bool,
    /// All that a transcript has, where that is more. No rule reads it, and only a story keeps it.
    pub uncut: Option<Box<Output>>,
}

impl Excerpt {
    const START_BYTES: usize = 4 * 1024;
    /// Runners print their summary last, so more is kept of the end.
    const TAIL_BYTES: usize = 12 * 1024;
    const WHOLE_BYTES: usize = Self::START_BYTES + Self::TAIL_BYTES;
    pub(crate) const BRIEF_BYTES: usize = 300;

    /// The start and the end of a command's whole output.
    pub fn of_command(output: &str) -> Self {
        if output.len() <= Self::WHOLE_BYTES {
            return Self::up_to(output, output.len());
        }
        Self {
            start: first_bytes(output, Self::START_BYTES).to_owned(),
            ..Self::of_end(output)
        }
    }

    /// For a command's output whose end was not recorded.
    pub fn of_start(start: &str) -> Self {
        Self {
            truncated: true,
            ..Self::up_to(start, Self::WHOLE_BYTES)
        }
    }

    /// For a command's output whose start was not recorded.
    pub fn of_end(end: &str) -> Self {
        Self {
            start: String::new(),
            tail: Some(last_bytes(end, Self::TAIL_BYTES).to_owned()),
            truncated: true,
            uncut: None,
        }
    }

    /// The first words of an output that bears on no check, such as a file that was read.
    pub fn brief(output: &str) -> Self {
        Self::up_to(output, Self::BRIEF_BYTES)
    }

    /// For an output of which a recorder keeps only some earlier lines and the end.
    pub fn of_parts(earlier: String, end: String) -> Self {
        Self {
            start: earlier,
            tail: Some(end),
            truncated: true,
            uncut: None,
        }
    }

    /// Keeps the output that it was cut from, which has this length, if any of that is left out.
    pub(crate) fn cut_from(mut self, output: impl FnOnce() -> Output, length: usize) -> Self {
        if self.size() < length {
            self.uncut = Some(Box::new(output()));
        }
        self
    }

    pub fn size(&self) -> usize {
        let uncut: usize = self.uncut.as_ref().map_or(0, |output| output.text.len());
        self.start.len() + self.tail.as_ref().map_or(0, String::len) + uncut
    }

    fn up_to(output: &str, length: usize) -> Self {
        Self {
            start: first_bytes(output, length).to_owned(),
            tail: None,
            truncated: output.len() > length,
            uncut: None,
        }
    }
}

/// At most `length` bytes from the start. The cut is made at a line's end where there is one, since
/// half a line could be read as something else.
fn first_bytes(text: &str, length: usize) -> &str {
    if text.len() <= length {
        return text;
    }
    let (start, _) = text.split_at(text.floor_char_boundary(length));
    match start.rsplit_once('\n') {
        Some((lines, _)) => lines,
        None => text.split_at(secrets::safe_end(text, start.len())).0,
    }
}

/// As [`first_bytes`], from the end.
fn last_bytes(text: &str, length: usize) -> &str {
    if text.len() <= length {
        return text;
    }
    let (_, end) = text.split_at(text.ceil_char_boundary(text.len() - length));
    match end.split_once('\n') {
        Some((_, lines)) if !lines.trim_ascii().is_empty() => lines,
        _ => {
            text.split_at(secrets::safe_start(text, text.len() - end.len()))
                .1
        }
    }
}
