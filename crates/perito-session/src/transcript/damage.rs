//! The lines of a transcript that could not be read.

use perito_encoding::text::plural;

/// How many damaged lines a warning names. The rest are only counted.
const NAMED_LINES: usize = 6;

#[derive(Default)]
pub struct Damage {
    count: usize,
    named: Vec<String>,
    /// Whether the file ends in the middle of a line, as it can while the agent is writing it.
    pub has_torn_tail: bool,
}

impl Damage {
    /// `file` is the name of a subagent's file, or `None` for the transcript itself.
    pub fn add_line(&mut self, file: Option<&str>, line: usize) {
        self.count += 1;
        if self.named.len() < NAMED_LINES {
            self.named.push(match file {
                Some(file) => format!("line {line} of {file}"),
                None => format!("line {line}"),
            });
        }
    }

    /// Says which lines could not be read, if any.
    pub fn describe(&self) -> Option<String> {
        let more = match self.count - self.named.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        (self.count > 0).then(|| format!("{} could not be read: {}{more}. Any action recorded there is missing from the review.", plural(self.count, "damaged line"), self.named.join(", ")))
    }
}
