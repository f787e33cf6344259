//! Which names of variables, members and flags hold secrets.

use super::scan::{byte, is_one_of, slice};

/// How much a name says about its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Secrecy {
    /// Any literal value is a secret, as for `DB_PASSWORD`.
    Certain,
    /// The name has other uses, as `key` has, so the value must also look random.
    Possible,
}

/// These also end names that are written as one word, such as `PGPASSWORD`.
const SECRET_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "apikey",
    "secretkey",
    "accesskey",
    "privatekey",
    "authtoken",
    "accesstoken",
    "apitoken",
];
const SECRET_KEYS: &[&str] = &[
    "api",
    "secret",
    "access",
    "private",
    "signing",
    "encryption",
    "master",
    "license",
    "account",
    "auth",
    "app",
    "client",
];
/// Words before `key` that make it public, or an index.
const PLAIN_KEYS: &[&str] = &[
    "public",
    "pub",
    "cache",
    "primary",
    "foreign",
    "sort",
    "partition",
    "idempotency",
    "host",
];
const SECRET_TOKENS: &[&str] = &[
    "api", "access", "auth", "refresh", "bearer", "session", "secret", "private", "bot", "oauth",
    "github", "gitlab", "npm", "slack", "vault",
];
/// Words before `TOKEN` that make it a parser's or a language model's.
const PLAIN_TOKENS: &[&str] = &[
    "next", "last", "first", "start", "end", "eof", "eos", "bos", "pad", "unk", "sep", "mask",
];
/// A name that starts with one of these is a switch, such as `--no-password`.
const SWITCHES: &[&str] = &[
    "no", "is", "has", "use", "ask", "show", "hide", "skip", "with", "without", "require", "allow",
];
/// Last words that only say which copy of the secret this is.
const SUFFIXES: &[&str] = &[
    "base",
    "value",
    "prod",
    "production",
    "dev",
    "staging",
    "live",
    "old",
    "new",
    "hex",
    "b64",
    "base64",
    "data",
    "confirmation",
];

/// Judges a name by its last words, so `password_file` and `max_tokens` hold no secret.
pub fn secrecy(name: &[u8]) -> Option<Secrecy> {
    let (mut front, mut last) = split_last_word(name);
    while !front.is_empty() && (is_one_of(last, SUFFIXES) || last.iter().all(u8::is_ascii_digit)) {
        (front, last) = split_last_word(front);
    }
    while let [stem @ .., b'0'..=b'9'] = last {
        last = stem;
    }
    let (_, qualifier) = split_last_word(front);
    let certain_if = |is_certain| {
        if is_certain {
            Secrecy::Certain
        } else {
            Secrecy::Possible
        }
    };

    let secrecy = if SECRET_ENDINGS.iter().any(|end| ends_with(last, end)) {
        Secrecy::Certain
    } else if is_one_of(last, &["token"]) {
        let is_variable = is_upper_case(name) && !is_one_of(qualifier, PLAIN_TOKENS);
        certain_if(is_variable || name.starts_with(b"--") || is_one_of(qualifier, SECRET_TOKENS))
    } else if is_one_of(last, &["key"]) && !is_one_of(qualifier, PLAIN_KEYS) {
        certain_if(is_one_of(qualifier, SECRET_KEYS))
    } else if is_one_of(last, &["pass", "pwd", "pw", "pat"]) {
        // Alone, `PASS` is a test's result and `PWD` is a folder.
        if qualifier.is_empty() && is_upper_case(name) {
            return None;
        }
        let is_result = is_one_of(qualifier, &["test", "tests", "all", "num", "total"]);
        certain_if(!is_result && (is_upper_case(name) || is_one_of(qualifier, &["db", "smtp"])))
    } else if is_one_of(
        last,
        &[
            "auth",
            "authorization",
            "credential",
            "credentials",
            "cookie",
            "sig",
            "signature",
        ],
    ) {
        Secrecy::Possible
    } else {
        return None;
    };

    let mut words = name.split(|b| !b.is_ascii_alphanumeric());
    let first = words.find(|word| !word.is_empty())?;
    if is_one_of(first, SWITCHES) {
        return None;
    }
    Some(secrecy)
}

pub fn is_upper_case(name: &[u8]) -> bool {
    !name.iter().any(u8::is_ascii_lowercase)
}

fn ends_with(word: &[u8], ending: &str) -> bool {
    let start = word.len().saturating_sub(ending.len());
    slice(word, start..word.len()).eq_ignore_ascii_case(ending.as_bytes())
}

/// Splits `db_password`, `db-password` or `dbPassword` before its last word.
fn split_last_word(name: &[u8]) -> (&[u8], &[u8]) {
    let end = name
        .iter()
        .rposition(u8::is_ascii_alphanumeric)
        .map_or(0, |last| last + 1);
    let mut start = end;
    while start > 0 && byte(name, start - 1).is_ascii_alphanumeric() {
        start -= 1;
        let starts_word = byte(name, start).is_ascii_uppercase()
            && (byte(name, start + 1).is_ascii_lowercase()
                || byte(name, start.saturating_sub(1)).is_ascii_lowercase());
        if starts_word {
            break;
        }
    }
    (slice(name, 0..start), slice(name, start..end))
}
