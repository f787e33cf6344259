//! Finds passwords after flags whose meaning depends on the program, such as `curl -u`, and those
//! that are piped to a program which reads one.

use std::ops::Range;

use super::scan::{Secret, byte, rest, skip, skip_blanks, slice, up_to};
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
    /// `-passin pass:secret`
    OpenSsl,
}

/// Words of a command that reads a secret from its standard input.
const SECRET_READERS: &[&str] = &[
    "--password-stdin",
    "--with-token",
    "--token-stdin",
    "--passphrase-fd",
    "secret set",
    "secret put",
    "secret create",
    "secrets create",
    "env add",
    "sudo -S",
    "chpasswd",
];
/// How much of a command is searched for those words.
const MAX_READER_LENGTH: usize = 200;
/// How far past an `echo` its pipe is looked for.
const MAX_PIPED_LENGTH: usize = 4096;

/// The flags that take a password after this word of a command.
fn flags_after(word: &[u8]) -> Option<(&'static [&'static str], Form)> {
    match word.rsplit(|b| b"/(\"'".contains(b)).next()? {
        b"curl" => Some((
            &["--user", "--proxy-user", "-u", "-U"],
            Form::UserAndPassword,
        )),
        b"mysql" | b"mysqldump" | b"mysqladmin" | b"mariadb" => Some((&["-p"], Form::Attached)),
        b"sshpass" | b"login" | b"mongo" | b"mongosh" => Some((&["-p"], Form::Password)),
        b"redis-cli" => Some((&["-a"], Form::Password)),
        b"zip" | b"unzip" | b"sqlcmd" => Some((&["-P"], Form::Password)),
        b"7z" | b"rar" | b"unrar" => Some((&["-p"], Form::Attached)),
        b"ldapsearch" | b"ldapadd" | b"ldapmodify" => Some((&["-w"], Form::Password)),
        b"keytool" | b"jarsigner" => Some((&["-storepass", "-keypass"], Form::Password)),
        b"openssl" => Some((&["-pass", "-passin", "-passout"], Form::OpenSsl)),
        b"http" | b"https" | b"xh" => Some((&["--auth", "-a"], Form::UserAndPassword)),
        // As in `gh secret set NAME --body VALUE`.
        b"secret" => Some((&["--body", "--value", "-b"], Form::Password)),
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
        if let Some(range) = piped_secret(text, start..at) {
            at = at.max(range.end);
            if !values::is_placeholder(slice(text, range.clone())) {
                found.push(Secret::new(range, "password"));
            }
        } else if let Some((flags, form)) = program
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
            } else if form == Form::OpenSsl {
                if !rest(text, range.start).starts_with(b"pass:") {
                    continue;
                }
                range.start += "pass:".len();
            } else if flags == ["-p"] {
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
            let is_other_secret =
                word.ends_with(b"secret") && !rest(text, at).starts_with(b" set ");
            if !is_other_secret
                && (!is_login || is_registry_login(slice(text, start.saturating_sub(12)..start)))
            {
                program = Some(next);
            }
        }
    }
}

/// The value in `echo VALUE | READER` or `READER <<< VALUE`, if the word is that `echo` or `<<<`.
fn piped_secret(text: &[u8], word: Range<usize>) -> Option<Range<usize>> {
    let ends_command = |b: &u8| b"\n;&|".contains(b);
    let reads_secret = |command: &[u8]| {
        SECRET_READERS.iter().any(|words| {
            command
                .windows(words.len())
                .any(|part| part == words.as_bytes())
        })
    };
    let near = up_to(text, word.end + MAX_PIPED_LENGTH);
    let mut start = skip_blanks(text, word.end);
    match slice(text, word.clone())
        .rsplit(|b| b"(\"'".contains(b))
        .next()?
    {
        b"<<<" => {
            let before = slice(
                text,
                word.start.saturating_sub(MAX_READER_LENGTH)..word.start,
            );
            reads_secret(before.rsplit(ends_command).next()?)
                .then(|| values::read(near, start).range)
        }
        b"echo" | b"printf" => {
            for option in ["-n ", "%s ", "'%s' ", "\"%s\" ", "'%s\\n' ", "\"%s\\n\" "] {
                if rest(text, start).starts_with(option.as_bytes()) {
                    start += option.len();
                }
            }
            let value = values::read(near, start);
            let pipe = skip_blanks(near, value.range.end + usize::from(value.quote.is_some()));
            let after = rest(near, pipe).strip_prefix(b"|")?;
            let reader = up_to(after, MAX_READER_LENGTH);
            reads_secret(reader.split(ends_command).next()?).then_some(value.range)
        }
        _ => None,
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
    // Short options can be joined, as in `curl -fsSLu`.
    if let [b'-', switches @ .., b'u'] = word
        && flags.contains(&"-u")
        && switches.iter().all(|b| b"fsSLkvigGINOJZ#46".contains(b))
    {
        return Some(skip_blanks(text, start + word.len()));
    }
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
