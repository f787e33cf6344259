//! Checks a JSON text against RFC 8259 and indexes its values.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use super::string::{self, Spelling};
use super::value::{Json, Node};
use crate::limits;
use crate::text::quote;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// All that `JSON.parse` accepts. A repeated member name is only noted, so that the caller can
    /// refuse it with its own message.
    JavaScript,
    /// The same, for text in which a repeated name is no fault, so that names need not be compared.
    LastNameCounts,
    /// RFC 7493: no repeated name, lone surrogate or number beyond a double.
    Interoperable { max_depth: usize },
}

impl Dialect {
    fn is_interoperable(self) -> bool {
        matches!(self, Self::Interoperable { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("the text ends too early")]
    Truncated,
    #[error("unexpected {0:?}")]
    Unexpected(char),
    #[error("more text follows the value")]
    TrailingText,
    #[error("the member name {} appears twice in one object, so readers could disagree on its value", quote(.0))]
    RepeatedName(String),
    #[error("a string holds half of a surrogate pair")]
    LoneSurrogate,
    #[error("a number is too large")]
    Overflow,
    #[error("it nests deeper than the limit of {0} levels")]
    TooDeep(usize),
    #[error("it holds more than the limit of {} values", limits::JSON_VALUES)]
    TooLarge,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonError {
    pub problem: Problem,
    line: usize,
    column: usize,
}

impl JsonError {
    /// Whether the text is past one of Perito's own limits, so it may well be valid JSON.
    pub fn is_limit(&self) -> bool {
        matches!(
            self.problem,
            Problem::TooDeep(limits::JSON_DEPTH) | Problem::TooLarge
        )
    }
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            1 => write!(f, "{} (at byte {})", self.problem, self.column),
            line => write!(f, "{} (line {line}, byte {})", self.problem, self.column),
        }
    }
}

/// A well-formed JSON text with its index.
pub struct Document<'t> {
    text: &'t str,
    nodes: Vec<Node>,
    repeated: Option<JsonError>,
}

impl<'t> Document<'t> {
    pub fn parse(text: &'t str) -> Result<Self, JsonError> {
        Self::parse_as(text, Dialect::JavaScript)
    }

    pub fn parse_as(text: &'t str, dialect: Dialect) -> Result<Self, JsonError> {
        let mut parser = Parser {
            text,
            at: 0,
            dialect,
            nodes: Vec::with_capacity(96),
            names: Vec::with_capacity(if dialect == Dialect::LastNameCounts {
                0
            } else {
                24
            }),
            repeated: None,
        };
        match parser.document() {
            Ok(()) => Ok(Self {
                text,
                nodes: parser.nodes,
                repeated: parser.repeated,
            }),
            Err(problem) => Err(parser.locate(*problem)),
        }
    }

    pub fn root(&self) -> Json<'_> {
        Json::new(self.text, &self.nodes)
    }

    /// The first member name that appears twice in one object. Every format must refuse this.
    pub fn repeated_name(&self) -> Option<&JsonError> {
        self.repeated.as_ref()
    }
}

/// Up to this many names, comparing each pair is quicker than hashing them.
const FEW_NAMES: usize = 16;

/// The problem is boxed, which keeps this type small and so makes the successful path quicker.
type Parsed<T = ()> = Result<T, Box<Problem>>;

struct Parser<'t> {
    text: &'t str,
    at: usize,
    dialect: Dialect,
    nodes: Vec<Node>,
    /// The first [`FEW_NAMES`] member names of each object that is still being read, outermost first.
    names: Vec<Cow<'t, str>>,
    repeated: Option<JsonError>,
}

impl<'t> Parser<'t> {
    fn document(&mut self) -> Parsed {
        if u32::try_from(self.text.len()).is_err() {
            return Err(Problem::TooLarge.into());
        }
        self.value(0)?;
        match self.next_token() {
            None => Ok(()),
            Some(_) => Err(Problem::TrailingText.into()),
        }
    }

    fn value(&mut self, depth: usize) -> Parsed {
        if self.nodes.len() >= limits::JSON_VALUES {
            return Err(Problem::TooLarge.into());
        }
        match self.next_token() {
            Some(b'"') => self.string().map(drop),
            Some(b'{') => self.object(depth + 1),
            Some(b'[') => self.sequence(depth + 1, b']', |parser| parser.value(depth + 1)),
            Some(b't') => self.word("true"),
            Some(b'f') => self.word("false"),
            Some(b'n') => self.word("null"),
            _ => self.number(),
        }
    }

    fn object(&mut self, depth: usize) -> Parsed {
        let first_name = self.names.len();
        let mut further_names = None;
        self.sequence(depth, b'}', |parser| {
            if parser.next_token() != Some(b'"') {
                return Err(parser.unexpected());
            }
            let (written, spelling) = parser.string()?;
            if parser.dialect != Dialect::LastNameCounts {
                parser.note_name(
                    string::canonical(written, spelling),
                    first_name,
                    &mut further_names,
                )?;
            }
            parser.expect(b':')?;
            parser.value(depth)
        })?;
        self.names.truncate(first_name);
        Ok(())
    }

    /// Notices a repeated member name. The object's earlier names are those in `self.names` from
    /// `first_name` on, and then those in `further_names`.
    fn note_name(
        &mut self,
        name: Cow<'t, str>,
        first_name: usize,
        further_names: &mut Option<HashSet<Cow<'t, str>>>,
    ) -> Parsed {
        let few = self.names.get(first_name..).unwrap_or_default();
        if few.contains(&name)
            || further_names
                .as_ref()
                .is_some_and(|names| names.contains(&name))
        {
            if self.dialect.is_interoperable() {
                return Err(Problem::RepeatedName(name.into()).into());
            }
            if self.repeated.is_none() {
                self.repeated = Some(self.locate(Problem::RepeatedName(name.into())));
            }
        } else if few.len() < FEW_NAMES {
            self.names.push(name);
        } else {
            further_names.get_or_insert_default().insert(name);
        }
        Ok(())
    }

    /// Reads the comma-separated contents of an array or object, with both brackets.
    fn sequence(
        &mut self,
        depth: usize,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        let max_depth = match self.dialect {
            Dialect::JavaScript | Dialect::LastNameCounts => limits::JSON_DEPTH,
            Dialect::Interoperable { max_depth } => max_depth,
        };
        if depth > max_depth {
            return Err(Problem::TooDeep(max_depth).into());
        }
        let index = self.nodes.len();
        self.push(self.at, Spelling::Plain);
        self.at += 1;
        if self.next_token() != Some(close) {
            item(self)?;
            while self.next_token() == Some(b',') {
                self.at += 1;
                item(self)?;
            }
        }
        self.expect(close)?;
        let size = self.nodes.len() - index;
        if let Some(node) = self.nodes.get_mut(index) {
            node.end = self.at as u32;
            node.size = size as u32;
        }
        Ok(())
    }

    /// Reads a string and returns what is written between its quotes.
    fn string(&mut self) -> Parsed<(&'t str, Spelling)> {
        let start = self.at;
        let (end, spelling) = string::scan(self.text.as_bytes(), start + 1).map_err(|stop| {
            self.at = stop;
            self.unexpected()
        })?;
        let written = self.text.get(start + 1..end).unwrap_or_default();
        if spelling == Spelling::Free
            && self.dialect.is_interoperable()
            && string::has_lone_surrogate(written)
        {
            return Err(Problem::LoneSurrogate.into());
        }
        self.at = end + 1;
        self.push(start, spelling);
        Ok((written, spelling))
    }

    fn word(&mut self, word: &str) -> Parsed {
        let start = self.at;
        if !word.bytes().all(|byte| self.take(byte)) {
            return Err(self.unexpected());
        }
        self.push(start, Spelling::Plain);
        Ok(())
    }

    fn number(&mut self) -> Parsed {
        let start = self.at;
        self.take(b'-');
        if !self.take(b'0') {
            self.digits()?;
        }
        if self.take(b'.') {
            self.digits()?;
        }
        if self.take(b'e') || self.take(b'E') {
            let _sign = self.take(b'+') || self.take(b'-');
            self.digits()?;
        }
        let written = self.text.get(start..self.at).unwrap_or_default();
        if self.dialect.is_interoperable() && !written.parse().is_ok_and(f64::is_finite) {
            return Err(Problem::Overflow.into());
        }
        self.push(start, Spelling::Plain);
        Ok(())
    }

    fn digits(&mut self) -> Parsed {
        let start = self.at;
        while self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            self.at += 1;
        }
        if self.at == start {
            Err(self.unexpected())
        } else {
            Ok(())
        }
    }

    fn push(&mut self, start: usize, spelling: Spelling) {
        self.nodes.push(Node {
            start: start as u32,
            end: self.at as u32,
            size: 1,
            spelling,
        });
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn next_token(&mut self) -> Option<u8> {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\n' | b'\r')) {
            self.at += 1;
        }
        self.peek()
    }

    fn expect(&mut self, byte: u8) -> Parsed {
        self.next_token();
        if self.take(byte) {
            Ok(())
        } else {
            Err(self.unexpected())
        }
    }

    #[cold]
    fn unexpected(&self) -> Box<Problem> {
        let rest = self.text.get(self.at..).unwrap_or_default();
        // An editor adds a final line end when it saves a file that was cut off inside a string. So
        // white space at the end counts as truncation, not as an unexpected character.
        match rest.chars().next() {
            Some(next) if !rest.trim_ascii_start().is_empty() => {
                Box::new(Problem::Unexpected(next))
            }
            _ => Box::new(Problem::Truncated),
        }
    }

    #[cold]
    fn locate(&self, problem: Problem) -> JsonError {
        let before = self.text.as_bytes().get(..self.at).unwrap_or_default();
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        JsonError {
            problem,
            line,
            column: before.len() - line_start + 1,
        }
    }
}
