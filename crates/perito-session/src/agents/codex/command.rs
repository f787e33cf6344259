//! A shell call's command line and folder, from any of the forms that Codex has recorded.

use perito_encoding::json::Json;
use perito_encoding::text::file_name;

/// The command line of a string or an argument list. `bash -lc X` and its like give `X`.
pub(super) fn command_line(command: Json<'_>) -> Option<String> {
    if let Some(line) = command.as_str() {
        return Some(line.into());
    }
    let words: Vec<String> = command
        .items()
        .map(|word| word.as_str().map(String::from))
        .collect::<Option<_>>()?;
    if let Some(script) = script_in(&words) {
        return Some(script.to_owned());
    }
    if words.is_empty() {
        return None;
    }
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

/// The same for an argument list that was joined into one line, as in `/bin/bash -c 'pytest -q'`.
pub(super) fn without_shell(line: &str) -> String {
    let words: Vec<String> = shlex::split(line).unwrap_or_default();
    script_in(&words).unwrap_or(line).to_owned()
}

fn script_in(words: &[String]) -> Option<&str> {
    let [shell, .., flag, script] = words else {
        return None;
    };
    let is_a_shell: bool = matches!(
        file_name(shell).trim_end_matches(".exe"),
        "bash" | "zsh" | "sh" | "dash" | "pwsh" | "powershell" | "cmd"
    );
    (is_a_shell && matches!(flag.as_str(), "-lc" | "-c" | "-Command" | "/c")).then_some(script)
}

/// The script that an argument list gives to a shell. `None` if it starts no shell that is known.
pub(super) fn script(command: Json<'_>) -> Option<String> {
    let words: Vec<String> = command.items().map(|word| word.text().into()).collect();
    script_in(&words).map(str::to_owned)
}

/// The patch in the argument list `["apply_patch", PATCH]`, which early versions ran as a command.
pub(super) fn patch_argument(command: Json<'_>) -> Option<String> {
    let mut words = command.items();
    if !words.next()?.is("apply_patch") {
        return None;
    }
    words.next()?.as_str().map(String::from)
}

/// The folder of a call. `workdir` may be missing, relative to the turn's folder, or a `file:` URL.
pub(super) fn folder(workdir: &str, turn_folder: &str) -> Option<String> {
    if let Some(path) = workdir.strip_prefix("file://") {
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        // On Windows the URL is `file:///C:/…`.
        return Some(match path.strip_prefix('/') {
            Some(rest) if has_drive(rest) => rest.to_owned(),
            _ => path.into(),
        });
    }
    if workdir.starts_with(['/', '\\']) || has_drive(workdir) {
        return Some(workdir.to_owned());
    }
    match (turn_folder, workdir) {
        ("", _) => None,
        (_, "" | ".") => Some(turn_folder.to_owned()),
        _ => Some(format!("{turn_folder}/{workdir}")),
    }
}

fn has_drive(path: &str) -> bool {
    path.as_bytes().get(1) == Some(&b':')
}
