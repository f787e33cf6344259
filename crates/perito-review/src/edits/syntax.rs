//! Recognises single lines of test code. Every function takes a line without its indentation, and goes by how the line starts, so that a comment or a
//! string that mentions a marker does not count.

use crate::languages::{self, Language};

/// The lines that are neither blank nor comments, without their indentation.
pub(crate) fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    perito_encoding::text::lines(text)
        .map(str::trim)
        .filter(|line| !line.is_empty() && !is_comment(line))
}

/// Whether two texts differ only in comments and in the layout that a formatter chooses.
pub(crate) fn is_same_code(path: &str, old: &str, new: &str) -> bool {
    if crate::test_files::language(path).is_some_and(|language| language.indentation_is_code) {
        let lines = |text| {
            str::lines(text)
                .map(str::trim_end)
                .filter(|line| !line.is_empty() && !is_comment(line.trim_start()))
        };
        return lines(old).eq(lines(new));
    }
    without_layout(old).eq(without_layout(new))
}

/// The characters of the code, without white space, comments and the commas that end a list.
fn without_layout(text: &str) -> impl Iterator<Item = char> {
    let code = code_lines(text).map(|line| match line.split_once(" //") {
        Some((code, _)) if !code.contains(['"', '\'', '`']) => code,
        _ => line,
    });
    let mut characters = code
        .flat_map(str::chars)
        .filter(|it| !it.is_whitespace())
        .peekable();
    std::iter::from_fn(move || match characters.next()? {
        ',' => characters
            .next_if(|next| matches!(next, ')' | ']' | '}'))
            .or(Some(',')),
        other => Some(other),
    })
}

fn is_comment(line: &str) -> bool {
    let is_directive = line.starts_with("#[") || line.starts_with("//go:");
    !is_directive
        && (["//", "#", "/*", "* ", "*/"]
            .iter()
            .any(|start| line.starts_with(start))
            || line == "*")
}

pub(crate) fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

/// The names of the tests that a text defines.
pub(crate) fn test_names(language: &Language, text: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut follows_attribute = false;
    for line in code_lines(text) {
        follows_attribute |=
            language.test_attributes.is_empty() || starts_with_any(line, language.test_attributes);
        if let Some(name) = (language.test_name)(line)
            && std::mem::take(&mut follows_attribute)
        {
            names.push(name.to_owned());
        }
    }
    names
}

pub(crate) fn identifier_after<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let rest = line.strip_prefix(keyword)?;
    rest.split(|character: char| !character.is_alphanumeric() && character != '_')
        .next()
        .filter(|name| !name.is_empty())
}

/// The title in `it("title", …)`, `it.skip('title', …)` or `it "title" do`.
pub(crate) fn title_after<'a>(line: &'a str, functions: &[&str]) -> Option<&'a str> {
    let (call, rest) = line.split_once(['(', ' '])?;
    if !functions.contains(&call.split('.').next()?) {
        return None;
    }
    let quote = rest
        .chars()
        .next()
        .filter(|quote| matches!(quote, '"' | '\'' | '`'))?;
    rest.get(1..)?.split(quote).next()
}

pub(crate) fn is_assertion(line: &str) -> bool {
    let line = line.trim_start_matches("await ");
    languages::of_all(|language| language.assertions).any(|start| line.starts_with(start))
}
