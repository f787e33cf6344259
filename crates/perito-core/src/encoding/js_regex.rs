//! Regular expressions in which `\d`, `\w`, `\b` and `\s` mean what they do in JavaScript. They are
//! matched in linear time.

use regex::bytes::{Regex, RegexBuilder};

/// What `\s` matches in JavaScript. It cannot be used inside a character class.
const SPACE: &str =
    r"(?u-i:[\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}])";

/// A [`Pattern`] that is compiled on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<$crate::encoding::js_regex::Pattern> =
            std::sync::LazyLock::new(|| $crate::encoding::js_regex::Pattern::new($source));
        &*PATTERN
    }};
}
pub(crate) use pattern;

pub(crate) struct Pattern(Regex);

impl Pattern {
    #[expect(
        clippy::expect_used,
        reason = "patterns are literals, and the tests use each"
    )]
    pub fn new(source: &str) -> Self {
        Self(
            RegexBuilder::new(&source.replace(r"\s", SPACE))
                .unicode(false)
                .build()
                .expect("a valid pattern"),
        )
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }

    pub fn count_in(&self, text: &str) -> usize {
        self.0.find_iter(text.as_bytes()).count()
    }

    /// The groups of the first match, from group 1 on.
    pub fn groups<'t, const N: usize>(&self, text: &'t str) -> Option<[Option<&'t str>; N]> {
        let captures = self.0.captures(text.as_bytes())?;
        Some(std::array::from_fn(|index| {
            text.get(captures.get(index + 1)?.range())
        }))
    }

    /// The first group of the first match.
    pub fn capture<'t>(&self, text: &'t str) -> Option<&'t str> {
        let [group] = self.groups(text)?;
        group
    }

    /// For each match: the text before it, the match, and the text after it.
    pub fn matches<'t>(&self, text: &'t str) -> impl Iterator<Item = (&'t str, &'t str, &'t str)> {
        self.0.find_iter(text.as_bytes()).filter_map(|found| {
            Some((
                text.get(..found.start())?,
                text.get(found.range())?,
                text.get(found.end()..)?,
            ))
        })
    }

    pub fn split<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        self.0
            .split(text.as_bytes())
            .filter_map(|piece| str::from_utf8(piece).ok())
    }

    pub fn remove_from(&self, text: &str) -> String {
        self.split(text).collect()
    }
}
