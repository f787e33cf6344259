//! File names as git writes them.

use std::borrow::Cow;

/// A path from git as text. A byte that is not UTF-8 becomes a NUL, which no path contains, and two
/// hex digits. The usual U+FFFD would make different paths equal.
pub fn path_from_bytes(bytes: &[u8]) -> String {
    let mut path = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        path.push_str(chunk.valid());
        for byte in chunk.invalid() {
            path.push_str(&format!("\0{byte:02x}"));
        }
    }
    path
}

/// Undoes the C-style quoting that git gives to unusual paths (`core.quotePath` in git-config(1)):
/// `"a\303\261o.py"` is `año.py`. Text that git cannot have quoted is returned as it is.
pub fn unquote(path: &str) -> Cow<'_, str> {
    // Git quotes a path only when something in it needs an escape.
    if let Some(inner) = path
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        && inner.contains('\\')
        && let Some(bytes) = unescape(inner.as_bytes())
    {
        return Cow::Owned(path_from_bytes(&bytes));
    }
    Cow::Borrowed(path)
}

fn unescape(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, after) = match rest {
            [] => return Some(bytes),
            [
                b'\\',
                high @ b'0'..=b'3',
                middle @ b'0'..=b'7',
                low @ b'0'..=b'7',
                after @ ..,
            ] => (
                (high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'),
                after,
            ),
            [b'\\', letter, after @ ..] => (escaped_byte(*letter)?, after),
            [b'\\' | b'"', ..] => return None,
            [byte, after @ ..] => (*byte, after),
        };
        bytes.push(byte);
        rest = after;
    }
}

fn escaped_byte(letter: u8) -> Option<u8> {
    match letter {
        b'a' => Some(0x07),
        b'b' => Some(0x08),
        b't' => Some(b'\t'),
        b'n' => Some(b'\n'),
        b'v' => Some(0x0b),
        b'f' => Some(0x0c),
        b'r' => Some(b'\r'),
        b'"' | b'\\' => Some(letter),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_git_quoted_is_unquoted() {
        assert_eq!(unquote(r#""a\303\261o.py""#), "año.py");
        assert_eq!(
            unquote(r#""ñ\a\b\t\n\v\f\r\"\\""#),
            "ñ\x07\x08\t\n\x0b\x0c\r\"\\"
        );
        assert_ne!(unquote(r#""\376""#), unquote(r#""\377""#));
    }

    #[test]
    fn what_git_cannot_have_quoted_is_kept() {
        for path in [
            r"a\303",
            r#""plain""#,
            r#""a\q""#,
            r#""a\400""#,
            r#""a\""#,
            r#""a"\t""#,
            "\"",
        ] {
            assert_eq!(unquote(path), path);
        }
    }
}
