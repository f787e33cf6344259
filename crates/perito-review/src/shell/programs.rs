//! The programs that are known not to change a project's files. Any other program may have.

use std::collections::HashSet;
use std::sync::LazyLock;

use perito_encoding::js_regex::pattern;
use perito_encoding::text::is_listed;

use super::invocation::Invocation;
use crate::languages::LANGUAGES;
use crate::runners::CheckKind;

/// Shell built-ins and small programs that practically never fail.
const INFALLIBLE: [&str; 14] = [
    "echo",
    "printf",
    "true",
    ":",
    "cd",
    "pushd",
    "popd",
    "export",
    "set",
    "unset",
    "pwd",
    "date",
    "sleep",
    "Set-Location",
];

/// Programs that print the files that they are given.
const FILE_PRINTERS: [&str; 12] = [
    "cat",
    "head",
    "tail",
    "grep",
    "egrep",
    "rg",
    "sed",
    "awk",
    "less",
    "bat",
    "nl",
    "Get-Content",
];

/// Programs that read, search, wait or manage processes and empty folders.
static READERS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "[ [[ ag basename break cal cmp column comm continue cut df diff dig dirname du \
    env exit expr false fd file find fold free hexdump hostname id jobs jq kill ls lsof md5sum mkdir \
    mktemp more nproc od paste pgrep pkill printenv ps read readlink realpath return rev rmdir seq sha1sum \
    sha256sum shasum shift sort stat strings tac test tr trap tree type uname uniq uptime wait wc whereis \
    which whoami xxd yes yq Get-ChildItem Get-Command Get-Item Get-Location ForEach-Object Format-List \
    Format-Table Measure-Object Out-Null Out-String Select-Object Select-String Sort-Object Test-Path \
    Where-Object Write-Host Write-Output"
        .split(' ')
        .collect()
});

pub(super) fn is_infallible(program: &str) -> bool {
    INFALLIBLE.contains(&program)
}

pub(super) fn prints_files(program: &str) -> bool {
    FILE_PRINTERS.contains(&program)
}

/// Whether the command leaves every file alone, apart from its redirections.
pub(super) fn is_read_only(invocation: &Invocation<'_>) -> bool {
    let subcommand = invocation.operands().next().unwrap_or_default();
    match invocation.program {
        _ if invocation.has(&["--help", "--version"]) && invocation.arguments.len() <= 3 => true,
        "find" => find_only_reads(invocation),
        "sort" => !invocation.has(&["-o"]),
        "awk" | "yq" => {
            !invocation.has(&["-i"])
                && !invocation
                    .operands()
                    .any(|script| script.contains("> \"") || script.contains("system("))
        }
        "sed" => !edits_in_place(invocation) && !invocation.operands().any(has_sed_write_command),
        "curl" => !invocation
            .arguments
            .iter()
            .any(|word| makes_curl_save(word)),
        "gh" | "glab" => !invocation.has(&["checkout", "clone", "download", "sync", "merge"]),
        // Taking the hooks out changes none of the project's code.
        "perito" if invocation.has(&["--remove"]) => true,
        program => {
            is_reader(program)
                || asks_a_question(invocation)
                || LANGUAGES.iter().flat_map(|language| language.queries).any(
                    |(programs, queries)| {
                        is_listed(programs, program) && is_listed(queries, subcommand)
                    },
                )
        }
    }
}

/// Installed tools agree on what `list` and `status` mean, as in `kubectl config view` or `brew list`.
fn asks_a_question(invocation: &Invocation<'_>) -> bool {
    let subcommands: Vec<&String> = invocation
        .arguments
        .iter()
        .take_while(|word| !word.starts_with('-'))
        .collect();
    let runs_scripts: bool = invocation.is_local
        || invocation.is_shell()
        || !crate::runners::runner::of_program(invocation.program).is_empty()
        || LANGUAGES
            .iter()
            .any(|language| (language.is_interpreter)(invocation.program));
    let is_a_name = |word: &&String| {
        word.chars().all(|letter| letter.is_ascii_lowercase())
            && !is_listed(
                "run exec add create new generate set delete remove rm",
                word,
            )
    };
    !runs_scripts
        && subcommands.len() <= 2
        && subcommands.iter().all(is_a_name)
        && subcommands
            .last()
            .is_some_and(|word| is_listed("list status version whoami view", word))
}

/// Whether neither `find` nor any command that it runs changes a file.
fn find_only_reads(find: &Invocation<'_>) -> bool {
    let starts_a_command = |word: &String| is_listed("-exec -execdir -ok -okdir", word);
    let mut commands = find.arguments.split(starts_a_command).skip(1);
    !find.has(&["-delete", "-fprint", "-fprint0", "-fprintf", "-fls"])
        && commands.all(|words| {
            let length: usize = words
                .iter()
                .take_while(|word| !is_listed("; +", word))
                .count();
            let command: Option<Invocation<'_>> = words.get(..length).and_then(Invocation::of);
            command.is_some_and(|command| is_read_only(&command))
        })
}

/// Whether `sed` or `perl` has its `-i`.
pub(super) fn edits_in_place(invocation: &Invocation<'_>) -> bool {
    invocation.arguments.iter().any(|word| {
        let flags = word
            .strip_prefix('-')
            .map(|flags| flags.trim_start_matches(['E', 'n', 'p', 'r', 's', 'z', '0']));
        word.starts_with("--in-place") || flags.is_some_and(|flags| flags.starts_with('i'))
    })
}

fn has_sed_write_command(script: &str) -> bool {
    script.contains("w ") && pattern!(r"(?:^|[;{/$\d] ?|/[gip]+)w \S").is_in(script)
}

fn makes_curl_save(word: &str) -> bool {
    if word.starts_with("--") {
        return word.starts_with("--output") || word.starts_with("--remote-name");
    }
    // What follows `-X`, `-H` or `-d` in a cluster of options is that option's value.
    let options = word.split(['X', 'H', 'd']).next().unwrap_or(word);
    word.starts_with('-') && options.contains(['o', 'O'])
}

fn is_reader(program: &str) -> bool {
    is_infallible(program) || prints_files(program) || READERS.contains(program)
}

/// Whether a command that is no known check is named as if it could run one, as `./ci.sh` and
/// `cargo xtask test` are.
pub(super) fn suggests_checks(invocation: &Invocation<'_>) -> bool {
    let names_a_check = |word: &str| {
        word.len() < 200 && (word.contains("test") || CheckKind::from_name(word).is_some())
    };
    match invocation.program {
        "gh" | "glab" => false,
        _ if is_read_only(invocation) => false,
        "make" | "just" | "task" | "docker" | "docker-compose" | "wsl" | "ssh" => true,
        program if names_a_check(program) => true,
        _ => invocation.operands().take(3).any(names_a_check),
    }
}
