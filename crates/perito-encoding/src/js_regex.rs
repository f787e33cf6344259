//! Regular expressions in which `\d`, `\w`, `\b` and `\s` mean what they do in JavaScript. They are
//! matched in linear time.

use regex_automata::meta::{Config, Regex};
use regex_automata::util::syntax;

/// What `\s` matches in JavaScript, in UTF-8. It cannot be used inside a character class.
const SPACE: &str = r"(?:[\t-\r ]|\xc2\xa0|\xe1\x9a\x80|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80|\xef\xbb\xbf)";

/// A [`Pattern`] that is compiled on first use.
#[macro_export]
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<$crate::js_regex::Pattern> =
            std::sync::LazyLock::new(|| $crate::js_regex::Pattern::new($source));
        &*PATTERN
    }};
}
pub use pattern;

pub struct Pattern(Regex);

impl Pattern {
    #[expect(
        clippy::expect_used,
        reason = "patterns are literals, and the tests use each"
    )]
    pub fn new(source: &str) -> Self {
        // A small file takes less time to check than its patterns take to compile. Prefilters and
        // ahead-of-time automata would more than double that time.
        let config = Config::new()
            .utf8_empty(false)
            .auto_prefilter(false)
            .onepass(false)
            .dfa(false);
        let regex = Regex::builder()
            .configure(config)
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .build(&source.replace(r"\s", SPACE));
        Self(regex.expect("a valid pattern"))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    pub fn count_in(&self, text: &str) -> usize {
        self.0.find_iter(text).count()
    }

    /// The groups of the first match, from group 1 on.
    pub fn groups<'t, const N: usize>(&self, text: &'t str) -> Option<[Option<&'t str>; N]> {
        let mut captures = self.0.create_captures();
        self.0.captures(text, &mut captures);
        if !captures.is_match() {
            return None;
        }
        Some(std::array::from_fn(|index| {
            text.get(captures.get_group(index + 1)?.range())
        }))
    }

    /// The first group of the first match.
    pub fn capture<'t>(&self, text: &'t str) -> Option<&'t str> {
        let [group] = self.groups(text)?;
        group
    }

    /// For each match: the text before it, the match, and the text after it.
    pub fn matches<'t>(&self, text: &'t str) -> impl Iterator<Item = (&'t str, &'t str, &'t str)> {
        self.0.find_iter(text).filter_map(|found| {
            Some((
                text.get(..found.start())?,
                text.get(found.range())?,
                text.get(found.end()..)?,
            ))
        })
    }

    pub fn split<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        self.0.split(text).filter_map(|span| text.get(span.range()))
    }

    pub fn remove_from(&self, text: &str) -> String {
        self.split(text).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn white_space_is_what_javascript_takes_for_it() {
        let space = pattern!(r"(?i)^\s$");
        for character in '\0'..='\u{ffff}' {
            let expected =
                (character.is_whitespace() && character != '\u{85}') || character == '\u{feff}';
            assert_eq!(
                space.is_in(&character.to_string()),
                expected,
                "{character:?}"
            );
        }
    }
}
