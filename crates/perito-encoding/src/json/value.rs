//! A view of one value in a parsed text.

use std::borrow::Cow;
use std::ops::Range;

use super::string::{self, Spelling};
use crate::text::clip;

/// The position of one member name or value in the text. In a list of nodes, that of an array or
/// object is followed by the nodes of its contents.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub start: u32,
    pub end: u32,
    /// How many nodes the value has: this one, and all those inside it.
    pub size: u32,
    pub spelling: Spelling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// There is no such member. Every member of an absent value is absent too, so calls such as
    /// `.get("a").get("b")` can be chained.
    Absent,
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

/// The largest integer that JavaScript holds exactly.
pub(super) const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Clone, Copy, Default)]
pub struct Json<'a> {
    text: &'a str,
    /// This value's node, then those of its contents. Empty when the value is absent.
    nodes: &'a [Node],
}

impl<'a> Json<'a> {
    pub(super) fn new(text: &'a str, nodes: &'a [Node]) -> Self {
        Self { text, nodes }
    }

    pub fn kind(self) -> Kind {
        match self
            .nodes
            .first()
            .and_then(|node| self.text.as_bytes().get(node.start as usize))
        {
            None => Kind::Absent,
            Some(b'"') => Kind::String,
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::Array,
            Some(b't' | b'f') => Kind::Boolean,
            Some(b'n') => Kind::Null,
            Some(_) => Kind::Number,
        }
    }

    pub fn exists(self) -> bool {
        !self.nodes.is_empty()
    }

    pub fn is_object(self) -> bool {
        self.kind() == Kind::Object
    }

    pub fn is_array(self) -> bool {
        self.kind() == Kind::Array
    }

    pub fn is_string(self) -> bool {
        self.kind() == Kind::String
    }

    pub fn is_absent_or_null(self) -> bool {
        matches!(self.kind(), Kind::Absent | Kind::Null)
    }

    /// This value, or `other` where it is absent or null.
    pub fn or(self, other: Self) -> Self {
        if self.is_absent_or_null() {
            other
        } else {
            self
        }
    }

    /// Where the value lies in the parsed text.
    pub fn span(self) -> Range<usize> {
        self.nodes
            .first()
            .map_or(0..0, |node| node.start as usize..node.end as usize)
    }

    /// The value exactly as written.
    pub fn raw(self) -> &'a str {
        self.text.get(self.span()).unwrap_or_default()
    }

    /// What is written between a string's quotes.
    #[inline(always)]
    pub(super) fn written(self) -> Option<(&'a str, Spelling)> {
        if !self.is_string() {
            return None;
        }
        let node = self.nodes.first()?;
        Some((
            self.text
                .get(node.start as usize + 1..node.end as usize - 1)?,
            node.spelling,
        ))
    }

    /// The position of a string's contents in the parsed text. `None` if the string has escapes, since
    /// its contents then cannot be used as they are.
    pub fn plain_span(self) -> Option<Range<usize>> {
        let span = self.span();
        match self.written()? {
            (_, Spelling::Plain) => Some(span.start + 1..span.end - 1),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        Some(match self.written()? {
            (plain, Spelling::Plain) => Cow::Borrowed(plain),
            _ => Cow::Owned(string::unquoted(self.raw())),
        })
    }

    /// A string's text. It is empty for any other kind of value.
    #[inline(always)]
    pub fn text(self) -> Cow<'a, str> {
        self.as_str().unwrap_or_default()
    }

    /// At least this many bytes of a string's text, or all of it. The rest is not unescaped.
    pub fn text_start(self, bytes: usize) -> Cow<'a, str> {
        // No escape holds a space, so the string can be cut there. Escapes make most text a little longer.
        let raw: &str = self.raw();
        let from: usize = bytes.saturating_mul(5) / 4;
        let rest: &[u8] = raw.as_bytes().get(from..).unwrap_or_default();
        if let Some((_, Spelling::Canonical | Spelling::Free)) = self.written()
            && let Some(space) = memchr::memchr(b' ', rest)
            && let Some(start) = raw.get(..=from + space)
        {
            // The space stands in for the closing quote.
            let text: String = string::unquoted(start);
            if text.len() >= bytes {
                return text.into();
            }
        }
        self.text()
    }

    /// Whether this is the given string.
    #[inline]
    pub fn is(self, text: &str) -> bool {
        self.as_str().is_some_and(|own| own == text)
    }

    /// A string's text, or any other value as written.
    pub fn plain_text(self) -> Cow<'a, str> {
        self.as_str().unwrap_or(Cow::Borrowed(self.raw()))
    }

    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == Kind::Boolean).then(|| self.raw() == "true")
    }

    pub fn is_true(self) -> bool {
        self.as_bool() == Some(true)
    }

    pub fn as_f64(self) -> Option<f64> {
        match self.kind() {
            Kind::Number => self.raw().parse().ok(),
            _ => None,
        }
    }

    /// A number that `Number.isInteger` accepts, such as `5.0` or `1e30`.
    pub fn as_integer(self) -> Option<f64> {
        self.as_f64().filter(|number| number.fract() == 0.0)
    }

    /// An integer from 0 to 2^53 − 1.
    pub fn as_count(self) -> Option<u64> {
        self.as_integer()
            .filter(|number| (0.0..=MAX_SAFE_INTEGER).contains(number))
            .map(|count| count as u64)
    }

    #[inline]
    fn contents(self, kind: Kind) -> impl Iterator<Item = Json<'a>> {
        let mut rest = match self.nodes {
            [_, contents @ ..] if self.kind() == kind => contents,
            _ => &[],
        };
        std::iter::from_fn(move || {
            let (nodes, after) = rest.split_at_checked(rest.first()?.size as usize)?;
            rest = after;
            Some(Json::new(self.text, nodes))
        })
    }

    /// An array's elements; none for any other value.
    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        self.contents(Kind::Array)
    }

    /// An object's names and values in written order; none for any other value.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> {
        let mut contents = self.contents(Kind::Object);
        std::iter::from_fn(move || Some((contents.next()?, contents.next()?)))
    }

    pub fn get(self, name: &str) -> Json<'a> {
        let [value] = self.pick([name]);
        value
    }

    /// Gets several members in one pass. If a name is repeated, its last value counts, as in JavaScript.
    #[inline]
    pub fn pick<const N: usize>(self, names: [&str; N]) -> [Json<'a>; N] {
        let mut values = [Json::default(); N];
        for (name, value) in self.members() {
            if let Some((_, picked)) = names
                .iter()
                .zip(&mut values)
                .find(|(wanted, _)| name.is_name(wanted))
            {
                *picked = value;
            }
        }
        values
    }

    /// As [`is`](Self::is), for what is known to be a string. Most names are told apart by their length
    /// or their first byte.
    #[inline(always)]
    fn is_name(self, wanted: &str) -> bool {
        match self.nodes.first() {
            Some(node) if node.spelling == Spelling::Plain => {
                let written: Range<usize> = node.start as usize + 1..node.end as usize - 1;
                written.len() == wanted.len()
                    && (wanted.is_empty()
                        || self.text.as_bytes().get(written.start) == wanted.as_bytes().first())
                    && self.text.as_bytes().get(written) == Some(wanted.as_bytes())
            }
            _ => self.is_escaped(wanted),
        }
    }

    #[cold]
    fn is_escaped(self, wanted: &str) -> bool {
        self.is(wanted)
    }

    /// The value in a few words, for a message.
    pub fn describe(self) -> String {
        if self.exists() {
            clip(self.raw(), 80).into_owned()
        } else {
            "missing".to_owned()
        }
    }
}
