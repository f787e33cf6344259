//! Transcripts that are one JSON object, with a few facts about the session and then its `messages`.
//! Some are only that list.
//!
//! The messages are cut out one by one, so the file need not fit in memory, and one that was cut short
//! is read as far as it goes.

use std::io::{BufReader, Bytes, Read};

use perito_encoding::json::{Document, Json};
use perito_encoding::{limits, text};

use super::event_log::EventLog;
use super::stream::Stream;

const LIST_NAME: &str = "\"messages\"";

/// The list starts within this many bytes. Only a summary of the changes can push it far down.
const HEADER_BYTES: usize = 1 << 20;

/// The object that starts this text, with an empty list in place of its messages.
pub(crate) fn without_messages(text: &str) -> Option<String> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let (head, _) = text.split_at(text.floor_char_boundary(HEADER_BYTES));
    let (start, _) = head.split_once(LIST_NAME)?;
    Some(format!("{start}{LIST_NAME}:[]}}"))
}

/// The first messages of a text that is a bare list of them.
pub(crate) fn start_of_list(text: &str) -> impl Iterator<Item = String> {
    let list: &str = if text.trim_start().starts_with('[') {
        text
    } else {
        ""
    };
    let messages = Messages::of(Box::new(list.as_bytes().take(HEADER_BYTES as u64)));
    messages.filter_map(|(_, message)| message)
}

/// Calls `read` on each message, with the log at the message's first line.
pub(crate) fn read_messages(
    file: Stream<'_>,
    log: &mut EventLog,
    mut read: impl FnMut(Json<'_>, &mut EventLog),
) {
    for (line, message) in Messages::of(file) {
        if log.is_over_limit() {
            return;
        }
        log.place.line = line;
        match message.as_deref().map(Document::parse) {
            Some(Ok(document)) if document.root().is_object() => read(document.root(), log),
            _ => log.damaged_line(),
        }
    }
}

/// The text of each message, with the number of its first line. `None` stands for all that is left of a
/// list that does not end.
pub(crate) struct Messages<'a> {
    bytes: Bytes<BufReader<Stream<'a>>>,
    line: usize,
    is_at_start: bool,
    is_in_list: bool,
    has_ended: bool,
}

impl<'a> Messages<'a> {
    pub fn of(file: Stream<'a>) -> Self {
        Self {
            bytes: BufReader::with_capacity(64 << 10, file).bytes(),
            line: 1,
            is_at_start: true,
            is_in_list: false,
            has_ended: false,
        }
    }

    fn next_byte(&mut self) -> Option<u8> {
        let byte: u8 = self.bytes.next()?.ok()?;
        self.line += usize::from(byte == b'\n');
        Some(byte)
    }

    fn next_after(&mut self, skipped: u8) -> Option<u8> {
        loop {
            let byte: u8 = self.next_byte()?;
            if byte != skipped && !byte.is_ascii_whitespace() {
                return Some(byte);
            }
        }
    }

    /// Moves to the start of the next list of messages. There are several if exports were joined.
    fn find_list(&mut self) -> Option<()> {
        if std::mem::take(&mut self.is_at_start) && self.next_after(b' ')? == b'[' {
            return Some(());
        }
        let mut recent = [0; LIST_NAME.len()];
        loop {
            recent.rotate_left(1);
            *recent.last_mut()? = self.next_byte()?;
            if recent == LIST_NAME.as_bytes() && self.next_after(b':')? == b'[' {
                return Some(());
            }
        }
    }

    /// Reads up to the bracket that closes the message. Whether it is JSON is left to the parser.
    fn rest_of_message(&mut self) -> Option<String> {
        let mut message: Vec<u8> = vec![b'{'];
        let (mut depth, mut is_in_string) = (1_usize, false);
        while depth > 0 {
            if message.len() as u64 >= limits::FILE_BYTES {
                return None;
            }
            let byte: u8 = self.next_byte()?;
            message.push(byte);
            match byte {
                b'\\' if is_in_string => message.push(self.next_byte()?),
                b'"' => is_in_string = !is_in_string,
                b'{' | b'[' if !is_in_string => depth += 1,
                b'}' | b']' if !is_in_string => depth -= 1,
                _ => {}
            }
        }
        message.push(b'\n');
        Some(text::decode(&message).into_owned())
    }
}

impl Iterator for Messages<'_> {
    type Item = (usize, Option<String>);

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            if !self.is_in_list {
                self.find_list()?;
            }
            let first: Option<u8> = self.next_after(b',');
            self.is_in_list = first != Some(b']');
            if self.is_in_list {
                let line: usize = self.line;
                let message: Option<String> = match first {
                    Some(b'{') => self.rest_of_message(),
                    _ => None,
                };
                self.has_ended = message.is_none();
                return Some((line, message));
            }
        }
        None
    }
}
