//! Finds the program that a simple command runs, behind any variables and launchers.

use std::collections::HashSet;
use std::sync::LazyLock;

use perito_encoding::text::is_listed;

use crate::languages::LANGUAGES;

/// A simple command without the variables and launchers in front of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Invocation<'a> {
    pub variables: Vec<&'a str>,
    /// The program's file name.
    pub program: &'a str,
    /// Whether the program was given by a relative path, and so is the project's own.
    pub is_local: bool,
    pub arguments: &'a [String],
    /// The folder that a launcher runs the program in, as with `env -C`.
    pub directory: Option<&'a str>,
    /// Whether the exit code may not be the runner's, as when it follows the `--` of an unknown program.
    pub is_wrapped: bool,
    /// Whether `xargs` adds arguments that the command line does not show.
    pub has_hidden_arguments: bool,
}

/// A command that runs the rest of its words and ends with their exit code.
pub struct Launcher {
    pub commands: &'static [&'static str],
    /// Its options that take a value, other than those in `directory_options`.
    pub with_value: &'static str,
    /// Those whose value is the folder to run the command in.
    pub directory_options: &'static str,
    pub start: Start,
}

/// Where the launched command starts.
#[derive(Clone, Copy)]
pub enum Start {
    AfterOptions,
    /// After the options and one more word, such as a duration.
    AfterOperand,
    /// After one of these words.
    After(&'static [&'static str]),
}

impl Launcher {
    pub const PLAIN: Self = Self {
        commands: &[],
        with_value: "",
        directory_options: "",
        start: Start::AfterOptions,
    };

    /// The launched command and its folder, if this launcher is the program.
    fn launch<'a>(
        &self,
        program: &str,
        arguments: &'a [String],
    ) -> Option<(&'a [String], Option<&'a str>)> {
        let subcommand = self.commands.iter().find_map(|command| {
            let (name, subcommand) = command.split_once(' ').unwrap_or((command, ""));
            if name != program {
                return None;
            }
            let first = self.read_options(arguments, &mut None).first();
            (subcommand.is_empty() || first?.as_str() == subcommand).then_some(subcommand)
        })?;
        let mut directory = None;
        let mut rest = self.read_options(arguments, &mut directory);
        if !subcommand.is_empty() {
            rest = rest.get(1..)?;
        }
        let command = match self.start {
            Start::AfterOptions => self.read_options(rest, &mut directory),
            Start::AfterOperand => rest.get(1..)?,
            Start::After(markers) => {
                let marker = rest
                    .iter()
                    .position(|word| markers.contains(&word.as_str()))?;
                self.read_options(rest.get(..marker)?, &mut directory);
                rest.get(marker + 1..)?
            }
        };
        Some((command, directory))
    }

    /// The words after any leading options.
    fn read_options<'a>(
        &self,
        mut words: &'a [String],
        directory: &mut Option<&'a str>,
    ) -> &'a [String] {
        while let Some((option, rest)) = words.split_first()
            && option.starts_with('-')
        {
            words = rest;
            let (name, mut value) = match option.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (option.as_str(), None),
            };
            let moves = is_listed(self.directory_options, name);
            if value.is_none() && (moves || is_listed(self.with_value, name)) {
                value = rest.first().map(String::as_str);
                words = rest.get(1..).unwrap_or_default();
            }
            if moves {
                *directory = value;
            }
        }
        words
    }
}

fn launchers() -> impl Iterator<Item = &'static Launcher> {
    LANGUAGES.iter().flat_map(|language| language.launchers)
}

/// The first word of every launcher. Most commands start with none, and are spared the search.
static LAUNCHER_PROGRAMS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    launchers()
        .flat_map(|launcher| launcher.commands)
        .filter_map(|command| command.split(' ').next())
        .collect()
});

/// After `--`, these programs take files or text, whatever those are called.
const NEVER_WRAPPERS: &str = "git gh grep egrep rg ag fd find ls cat head tail wc sed awk diff echo printf \
    rm mv cp ln touch mkdir chmod cd set which type man pgrep pkill killall pip brew apt apt-get";

impl<'a> Invocation<'a> {
    pub fn of(words: &'a [String]) -> Option<Self> {
        let outer = Self::default().behind_launchers(words)?;
        Some(outer.wrapped_runner().unwrap_or(outer))
    }

    fn behind_launchers(mut self, mut words: &'a [String]) -> Option<Self> {
        loop {
            let (first, rest) = words.split_first()?;
            let program = program_name(first);
            if is_assignment(first) {
                self.variables.push(first);
                words = rest;
            } else if let Some((command, directory)) = launched(program, rest) {
                self.directory = directory.or(self.directory);
                self.has_hidden_arguments |= program == "xargs";
                // rtk has been seen to exit with 0 after a failure.
                self.is_wrapped |= program == "rtk";
                words = command;
            } else if let Some(module) = python_module(program, rest) {
                words = module;
            } else if program == "node"
                && rest
                    .first()
                    .is_some_and(|script| script.contains("node_modules/"))
            {
                words = rest;
            } else {
                self.program = program;
                self.is_local = first.contains('/') && !first.starts_with(['/', '~', '$', '@']);
                self.arguments = rest;
                return Some(self);
            }
        }
    }

    /// The runner in `X … -- runner`, where X is a program that we do not know.
    fn wrapped_runner(&self) -> Option<Self> {
        let dashes = self.arguments.iter().position(|word| word == "--")?;
        if is_known_program(self.program)
            || self.is_shell()
            || is_listed(NEVER_WRAPPERS, self.program)
        {
            return None;
        }
        let mut inner = self
            .clone()
            .behind_launchers(self.arguments.get(dashes + 1..)?)?;
        inner.is_wrapped = true;
        is_known_program(inner.program).then_some(inner)
    }

    /// The arguments that are not options.
    pub fn operands(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.arguments
            .iter()
            .map(String::as_str)
            .filter(|argument| !argument.starts_with('-'))
    }

    pub fn has(&self, options: &[&str]) -> bool {
        self.arguments
            .iter()
            .any(|argument| options.contains(&argument.as_str()))
    }

    /// The word after each of these options.
    pub fn values_of(&self, options: &'static [&str]) -> impl Iterator<Item = &'a str> + use<'a> {
        let pairs = self.arguments.array_windows();
        pairs
            .filter(|[option, _]| options.contains(&option.as_str()))
            .map(|[_, value]| value.as_str())
    }

    pub fn is_shell(&self) -> bool {
        matches!(self.program, "sh" | "bash" | "zsh" | "dash")
    }

    pub fn inline_script(&self) -> Option<&'a str> {
        let has_script = |argument: &String| {
            argument.starts_with('-') && argument.len() <= 4 && argument.contains('c')
        };
        if !self.is_shell() {
            return None;
        }
        let mut arguments = self.arguments.iter();
        arguments.find(|argument| has_script(argument))?;
        arguments.next().map(String::as_str)
    }
}

fn launched<'a>(program: &str, arguments: &'a [String]) -> Option<(&'a [String], Option<&'a str>)> {
    if !LAUNCHER_PROGRAMS.contains(program) {
        return None;
    }
    // `command -v` only looks a program up.
    if program == "command" && arguments.first()?.eq_ignore_ascii_case("-v") {
        return None;
    }
    // In `hatch run test`, `test` is the project's script and not the shell's command.
    if matches!(arguments, [run, script, ..] if run == "run" && script == "test") {
        return None;
    }
    // These options choose packages, so the command is read as a whole by pnpm's declaration.
    let chooses_packages =
        |word: &String| word.starts_with("--filter") || word == "-r" || word == "--recursive";
    if program == "pnpm" && arguments.first().is_some_and(chooses_packages) {
        return None;
    }
    launchers().find_map(|launcher| launcher.launch(program, arguments))
}

/// A program's name without its folder, a Windows extension or a version, as in `npx jest@29`.
fn program_name(word: &str) -> &str {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = file.split_once('@').map_or(file, |(name, _)| name);
    match name.rsplit_once('.') {
        Some((stem, "exe" | "cmd" | "bat")) => stem,
        Some((stem, "js" | "mjs" | "cjs")) if word.contains("node_modules/") => stem,
        _ => name,
    }
}

/// The words from the module on, where Python is to run one, or Django's script.
fn python_module<'a>(program: &str, arguments: &'a [String]) -> Option<&'a [String]> {
    let rest = skip_options(arguments, &["-W", "-X"]);
    let runs_module = arguments
        .get(..arguments.len() - rest.len())?
        .last()
        .is_some_and(|option| option == "-m");
    let is_python = program.starts_with("python") || program == "py";
    (is_python && (runs_module || rest.first()?.ends_with("manage.py"))).then_some(rest)
}

pub(crate) fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| {
        name.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    word.split_once('=')
        .is_some_and(|(name, _)| !name.is_empty() && is_name(name))
}

/// The words after any leading options.
pub(super) fn skip_options<'a>(mut words: &'a [String], with_value: &[&str]) -> &'a [String] {
    while let Some(option) = words.first().filter(|word| word.starts_with(['-', '+'])) {
        words = words
            .get(1 + usize::from(with_value.contains(&option.as_str()))..)
            .unwrap_or_default();
    }
    words
}

fn is_known_program(program: &str) -> bool {
    !crate::runners::runner::of_program(program).is_empty()
}
