//! Finds credentials before the host in a URL.

use super::scan::{Secret, skip, slice};
use super::values;

pub fn find(text: &str, found: &mut Vec<Secret>) {
    let mut start = 0;
    for (index, piece) in text.split("://").enumerate() {
        if index > 0
            && let Some((offset, secret)) = credentials(piece.as_bytes())
            && !values::is_placeholder(secret)
        {
            let at = start + offset;
            found.push(Secret::new(at..at + secret.len(), "password"));
        }
        start += piece.len() + "://".len();
    }
}

/// The password in a text that is one address.
pub fn password(url: &str) -> Option<&str> {
    let (_, rest) = url.split_once("://")?;
    let (offset, secret) = credentials(rest.as_bytes())?;
    if values::is_placeholder(secret) {
        return None;
    }
    rest.get(offset..offset + secret.len())
}

/// The password, or a token given as the user, and its offset in the text after `://`.
fn credentials(after_scheme: &[u8]) -> Option<(usize, &[u8])> {
    let end = skip(after_scheme, 0, |b| b > b' ' && !b"\"'`<>\\|;".contains(&b));
    let url = slice(after_scheme, 0..end);
    let user_end = skip(url, 0, |b| !b":/?#".contains(&b));
    let authority = slice(url, 0..skip(url, 0, |b| b != b'/'));
    let at_sign = match authority.iter().rposition(|&b| b == b'@') {
        Some(at_sign) => at_sign,
        None => {
            // People leave slashes in passwords unescaped. After a port, a slash starts the path.
            let port = authority.get(user_end..)?.strip_prefix(b":")?;
            if port.iter().all(u8::is_ascii_digit) || url.starts_with(b"[") {
                return None;
            }
            url.iter().position(|&b| b == b'@')?
        }
    };
    if user_end < at_sign {
        if url.get(user_end) != Some(&b':') {
            return None;
        }
        let password = slice(url, user_end + 1..at_sign);
        if !password.is_empty() && password != b"x-oauth-basic" {
            return Some((user_end + 1, password));
        }
    }
    let user = slice(url, 0..user_end.min(at_sign));
    if values::looks_random(user) {
        return Some((0, user));
    }
    None
}
