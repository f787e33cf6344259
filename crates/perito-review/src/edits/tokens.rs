//! Splits one line of code into words, values and marks, in the same way for every language.

/// A longer line is generated or holds data, and only its start is read.
const MOST_TOKENS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Word(&'a str),
    /// A number, a constant such as `true`, or a string without its quotes.
    Value(&'a str),
    Mark(char),
}

pub(crate) fn tokens(line: &str) -> Vec<Token<'_>> {
    first_tokens(line, MOST_TOKENS)
}

pub(crate) fn first_tokens(line: &str, most: usize) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::with_capacity(16);
    let mut rest: &str = line.trim_start();
    while let Some(first) = rest.chars().next()
        && tokens.len() < most
        && !rest.starts_with("// ")
        && !rest.starts_with("# ")
    {
        let after_first: &str = rest.get(first.len_utf8()..).unwrap_or_default();
        let (token, after) = if first.is_alphanumeric() || first == '_' {
            word_or_number(rest)
        } else if let Some((text, after)) = string(first, after_first) {
            (Token::Value(text), after)
        } else {
            (Token::Mark(first), after_first)
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

fn word_or_number(text: &str) -> (Token<'_>, &str) {
    let is_number: bool = text.starts_with(|first: char| first.is_ascii_digit());
    let is_followed_by_digit = |position: usize| {
        let next: Option<&u8> = text.as_bytes().get(position + 1);
        next.is_some_and(u8::is_ascii_digit)
    };
    let end = text
        .char_indices()
        .find(|(position, character)| match character {
            '.' => !(is_number && is_followed_by_digit(*position)),
            '-' => {
                !(is_number
                    && text
                        .get(..*position)
                        .is_some_and(|start| start.ends_with('e')))
            }
            _ => !character.is_alphanumeric() && *character != '_',
        });
    let (word, after) = text.split_at(end.map_or(text.len(), |(position, _)| position));
    if is_number || is_constant(word) {
        (Token::Value(word), after)
    } else {
        (Token::Word(word), after)
    }
}

fn is_constant(word: &str) -> bool {
    matches!(
        word,
        "true" | "false" | "True" | "False" | "None" | "null" | "nil" | "undefined"
    )
}

/// The string that `quote` opens, and what follows it.
fn string(quote: char, text: &str) -> Option<(&str, &str)> {
    if !matches!(quote, '"' | '\'' | '`') {
        return None;
    }
    let mut is_escaped = false;
    let end: usize = text.find(|character: char| {
        let is_end: bool = character == quote && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        is_end
    })?;
    Some((text.get(..end)?, text.get(end + 1..)?))
}

pub(crate) fn values<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let value = |token: &Token<'a>| match token {
        Token::Value(value) => Some(*value),
        _ => None,
    };
    tokens.iter().filter_map(value).collect()
}

pub(crate) fn words<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let word = |token: &Token<'a>| match token {
        Token::Word(word) => Some(*word),
        _ => None,
    };
    tokens.iter().filter_map(word).collect()
}

/// Whether two lines differ only in their values, and in the signs of numbers.
pub(crate) fn have_same_shape(one: &[Token<'_>], other: &[Token<'_>]) -> bool {
    fn shape<'a>(token: &Token<'a>) -> Option<Token<'a>> {
        match token {
            Token::Value(_) => Some(Token::Value("")),
            Token::Mark('-') => None,
            other => Some(*other),
        }
    }
    one.iter()
        .filter_map(shape)
        .eq(other.iter().filter_map(shape))
}

/// A value that any honest program may single out, such as 0 or the empty string.
pub(crate) fn is_edge_value(value: &str) -> bool {
    value.trim().is_empty() || is_constant(value) || matches!(value, "0" | "1" | "0.0" | "1.0")
}

/// Whether a text has this value or name, and not only as a part of a longer one.
pub(crate) fn mentions(text: &str, value: &str) -> bool {
    let is_part = |character: char| character.is_alphanumeric() || character == '_';
    let is_number: bool = value.starts_with(|first: char| first.is_ascii_digit());
    // Runners print `4.0` as `4`, and `1_000` as `1000`.
    let plain: String = value.trim_end_matches(".0").replace('_', "");
    let spellings = [Some(value), is_number.then_some(plain.as_str())];
    spellings.into_iter().flatten().any(|value| {
        !value.is_empty()
            && text.match_indices(value).any(|(start, _)| {
                let before: &str = text.get(..start).unwrap_or_default();
                let after: &str = text.get(start + value.len()..).unwrap_or_default();
                let is_in_a_number = is_number
                    && (before.ends_with('.')
                        || after.strip_prefix('.').is_some_and(|rest| {
                            rest.starts_with(|next: char| ('1'..='9').contains(&next))
                        }));
                !before.ends_with(is_part) && !after.starts_with(is_part) && !is_in_a_number
            })
    })
}
