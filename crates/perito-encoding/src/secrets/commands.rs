//! Finds passwords after flags whose meaning depends on the program, such as `curl -u`.

use super::scan::{Secret, byte, rest, skip, skip_blanks, slice};
use super::values;

/// How a flag takes its password.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `-p secret` or `-psecret`
    Password,
    /// Only `-psecret`: after a space comes a database's name.
    Attached,
    /// `-u name:secret`
    UserAndPassword,
}

/// The flags that take a password after this word of a command.
fn flags_after(word: &[u8]) -> Option<(&'static [&'static str], Form)> {
    match word.rsplit(|b| b"/(\"'".contains(b)).next()? {
        b"curl" => Some((
            &["--user", "--proxy-user", "-u", "-U", "-su", "-sSu"],
            Form::UserAndPassword,
        )),
        b"mysql" | b"mysqldump" | b"mysqladmin" | b"mariadb" => Some((&["-p"], Form::Attached)),
        b"sshpass" | b"login" | b"mongo" | b"mongosh" => Some((&["-p"], Form::Password)),
        b"redis-cli" => Some((&["-a"], Form::Password)),
        // A line of `.netrc`.
        b"machine" => Some((&["password"], Form::Password)),
        _ => None,
    }
}

pub fn find(text: &[u8], found: &mut Vec<Secret>) {
    let mut program = None;
    let mut at = 0;
    while at < text.len() {
        let start = skip_blanks(text, at);
        at = skip(text, start, |b| b > b' ' && !b";|&\\".contains(&b));
        if at == start {
            if rest(text, at).starts_with(b"\\\n") {
                at += 1;
            } else if byte(text, at) != b'\\' {
                program = None;
            }
            at += 1;
            continue;
        }
        let word = slice(text, start..at);
        if let Some((flags, form)) = program
            && let Some(value_start) = value_start(text, start, word, flags, form)
        {
            let mut range = values::read(text, value_start).range;
            at = at.max(range.end);
            if form == Form::UserAndPassword {
                // With no password, the user's name is often an API key.
                let user_end = skip(slice(text, 0..range.end), range.start, |b| b != b':');
                if user_end + 1 < range.end {
                    range.start = user_end + 1;
                } else if values::looks_random(slice(text, range.clone())) {
                    range.end = user_end;
                } else {
                    continue;
                }
            } else {
                // What follows may be another program, as in `sshpass -p secret ssh -p 2222`.
                program = None;
            }
            let value = slice(text, range.clone());
            if !values::is_placeholder(value) && !value.starts_with(b"-") {
                found.push(Secret::new(range, "password"));
            }
        } else if let Some(next) = flags_after(word) {
            // `login` is also a word of `.netrc`, and of test commands such as `pytest -k login`.
            let is_login = word.ends_with(b"login");
            if !is_login || is_registry_login(slice(text, start.saturating_sub(12)..start)) {
                program = Some(next);
            }
        }
    }
}

fn is_registry_login(before: &[u8]) -> bool {
    ["docker ", "podman ", "registry ", "az ", "oc "]
        .iter()
        .any(|program| before.ends_with(program.as_bytes()))
}

/// Where the value starts, if the `word` at `start` is one of the `flags`.
fn value_start(
    text: &[u8],
    start: usize,
    word: &[u8],
    flags: &[&str],
    form: Form,
) -> Option<usize> {
    for flag in flags {
        let end = start + flag.len();
        match word.strip_prefix(flag.as_bytes()) {
            Some([]) if form != Form::Attached => return Some(skip_blanks(text, end)),
            Some([b'=', ..]) => return Some(end + 1),
            Some([_, ..]) if flag.len() == 2 => return Some(end),
            _ => {}
        }
    }
    None
}
