//! Reads a command's words by a runner's declaration, and works out what they choose to run.

use perito_encoding::text::is_listed;

use super::check::{Selection, TestScope};
use super::runner::{Meaning, Operands, Runner};
use super::variables::launches_nothing;

pub(crate) struct GivenOption<'a> {
    /// An option that the runner does not list may select tests.
    pub meaning: Meaning,
    pub name: String,
    pub value: &'a str,
}

#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub word: &'a str,
    /// Its place among the command's words.
    pub position: usize,
    /// Whether it follows an unknown option, and so may be that option's value.
    pub may_be_value: bool,
    pub follows_dashes: bool,
}

#[derive(Default)]
pub(super) struct Arguments<'a> {
    pub options: Vec<GivenOption<'a>>,
    pub operands: Vec<Operand<'a>>,
}

impl<'a> Arguments<'a> {
    pub fn read(runner: &Runner, words: &'a [String]) -> Self {
        let mut arguments = Self::default();
        let script = runner.for_script();
        let mut words = words.iter().map(String::as_str).enumerate().peekable();
        let (mut may_be_value, mut follows_dashes) = (false, false);
        while let Some((position, word)) = words.next() {
            if word == "--" {
                follows_dashes = true;
            } else if word.starts_with('-') {
                let follows_target = !runner.targets.options_need_dashes
                    && arguments
                        .operands
                        .last()
                        .is_some_and(|last| !matches!(last.word, "run" | "r"));
                let owner = match &script {
                    Some(script) if follows_dashes || follows_target => script,
                    _ => runner,
                };
                let awaits_value = arguments.add_option(owner, word);
                if let Some(option) = arguments.options.last_mut()
                    && awaits_value == Some(true)
                    && let Some((_, value)) = words.next_if(|(_, next)| !next.starts_with('-'))
                {
                    option.value = value;
                }
                may_be_value = awaits_value.is_none();
                continue;
            } else if !word.starts_with('+') {
                // A word such as `+nightly` only chooses a toolchain.
                arguments.operands.push(Operand {
                    word,
                    position,
                    may_be_value,
                    follows_dashes,
                });
            }
            may_be_value = false;
        }
        for option in arguments
            .options
            .iter_mut()
            .filter(|it| !it.value.is_empty())
        {
            let whole: String = format!("{}={}", option.name, option.value);
            let mut lists = runner.options.iter().chain(runner.shared_options);
            if let Some((meaning, _)) = lists.find(|(_, names)| is_listed(names, &whole)) {
                option.meaning = *meaning;
            }
        }
        arguments.options.retain(GivenOption::is_in_effect);
        arguments
    }

    /// Returns whether the next word is the option's value, if that is known.
    fn add_option(&mut self, runner: &Runner, word: &'a str) -> Option<bool> {
        let (name, attached) = match word.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (word, None),
        };
        let known = runner.look_up(name);
        if known.is_none()
            && let Some(awaits_value) = self.add_letters(runner, word)
        {
            return Some(awaits_value);
        }
        self.options.push(GivenOption {
            meaning: known.map_or(Meaning::MaySelect, |(meaning, _)| meaning),
            name: name.to_owned(),
            value: attached.unwrap_or_default(),
        });
        if attached.is_some() {
            return Some(false);
        }
        known.map(|(_, takes_value)| takes_value)
    }

    /// Reads short options that are run together, as in `-xvk name`, if all of them are known.
    fn add_letters(&mut self, runner: &Runner, word: &'a str) -> Option<bool> {
        // Go's long options have one dash too.
        if runner.operands == Operands::Packages {
            return None;
        }
        let mut letters = word.strip_prefix('-')?.chars();
        let mut options: Vec<GivenOption<'a>> = Vec::new();
        let mut awaits_value = false;
        while let Some(letter) = letters.next() {
            let name = format!("-{letter}");
            if options.iter().any(|option| option.name == name) {
                continue;
            }
            let (meaning, takes_value) = runner.look_up(&name)?;
            let value = if takes_value { letters.as_str() } else { "" };
            options.push(GivenOption {
                meaning,
                name,
                value,
            });
            if takes_value {
                awaits_value = value.is_empty();
                break;
            }
        }
        self.options.append(&mut options);
        Some(awaits_value)
    }

    pub fn has(&self, meaning: Meaning) -> bool {
        self.options.iter().any(|option| option.meaning == meaning)
    }

    /// How many operands these subcommands take up, if the operands start with them.
    pub fn starts_with(&self, subcommands: &str) -> Option<usize> {
        let mut operands = self.operands.iter();
        let mut count = 0;
        for subcommand in subcommands.split_whitespace() {
            if operands.next()?.word != subcommand {
                return None;
            }
            count += 1;
        }
        Some(count)
    }

    /// What the options and the remaining operands choose to run.
    pub fn selection(&self, style: Operands) -> Selection {
        let mut selection = Selection::default();
        for option in &self.options {
            selection.add_option(option);
        }
        for operand in &self.operands {
            selection.add_operand(operand, style);
        }
        if style == Operands::Packages && selection.parts.is_empty() && !selection.is_widened {
            selection.add_part(".", TestScope::Part);
        }
        selection
    }
}

impl GivenOption<'_> {
    /// `--watch=false` turns an option off, and `--issues-exit-code=1` hides nothing.
    fn is_in_effect(&self) -> bool {
        match self.meaning {
            Meaning::Filter => !matches!(self.value, "." | ".*") && !self.ignores_other_code(),
            Meaning::HidesFailure => matches!(self.value, "" | "0" | "true" | "pass" | "warn"),
            _ => self.value != "false",
        }
    }

    fn ignores_other_code(&self) -> bool {
        is_listed("--ignore --exclude --testPathIgnorePatterns", &self.name)
            && is_listed(
                "node_modules vendor .venv venv .tox build dist",
                self.value.trim_matches('/').trim_start_matches("./"),
            )
    }
}

impl Selection {
    /// The folders and files that it chooses, where it is run in this folder.
    pub(crate) fn paths_from(&self, folder: &str) -> Vec<String> {
        /// Each path is compared with each of another run's, so this cap keeps the work linear.
        const MOST_PATHS: usize = 200;
        if self.parts.is_empty() {
            return vec![folder.to_owned()];
        }
        let parts = self.parts.iter().take(MOST_PATHS);
        parts.map(|part| crate::paths::join(folder, part)).collect()
    }

    pub(super) fn narrow_to(&mut self, scope: TestScope) {
        self.scope = self.scope.max(scope);
    }

    pub(super) fn add_part(&mut self, part: &str, scope: TestScope) {
        self.parts.push(part.to_owned());
        self.narrow_to(scope);
    }

    pub(super) fn add_filter(&mut self, filter: String, scope: TestScope) {
        self.filters.push(filter);
        self.narrow_to(scope);
    }

    fn add_option(&mut self, option: &GivenOption<'_>) {
        let written = || format!("{}={}", option.name, option.value);
        match option.meaning {
            Meaning::Filter => self.add_filter(written(), TestScope::Filtered),
            Meaning::Subset => self.add_filter(written(), TestScope::Part),
            Meaning::Part => match plain_path(option.value) {
                "." => {}
                "*" | "..." => self.is_widened = true,
                part => self.add_part(part, TestScope::Part),
            },
            Meaning::Directory => {
                let file = option.value;
                let folder = file
                    .strip_suffix("Cargo.toml")
                    .or(file.strip_suffix("pom.xml"));
                folder
                    .unwrap_or(file)
                    .trim_end_matches('/')
                    .clone_into(&mut self.directory);
            }
            Meaning::Widens => self.is_widened = true,
            Meaning::MaySelect => self.narrow_to(TestScope::Unknown),
            _ => {}
        }
    }

    fn add_operand(&mut self, operand: &Operand<'_>, style: Operands) {
        let word = operand.word;
        let path = plain_path(word);
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let is_folder = word.contains(['/', '\\'])
            || is_listed("test tests spec src lib app __tests__ packages", path);
        if path == "..." || (path == "." && style != Operands::Packages) {
            self.is_widened |= path == "...";
        } else if word.parse::<u32>().is_ok() && style != Operands::TestNames {
            // A number is the value of an option such as `-j` or `--bail`.
        } else if let Some((variable, value)) = word.split_once('=')
            && !variable.contains("::")
        {
            // `make test PY=.venv/bin/python` only chooses a tool, unless that is one such as `true`.
            let tools = "PY PYTHON PYTHON3 NODE GO CARGO CC CXX RUBY VENV V VERBOSE JOBS COLOR";
            if is_listed(tools, variable)
                && !value.is_empty()
                && !value.contains([' ', '$'])
                && !launches_nothing(value)
            {
                return;
            }
            let selects = is_listed("TEST TESTS SPEC TESTOPTS K RUN FILTER", variable);
            let scope = if selects {
                TestScope::Filtered
            } else {
                TestScope::Unknown
            };
            self.add_filter(word.to_owned(), scope);
        } else if word.contains(['$', '`']) || (operand.may_be_value && !is_source_file(file)) {
            self.add_part(path, TestScope::Unknown);
        } else if style == Operands::TestNames {
            self.add_filter(word.to_owned(), TestScope::Filtered);
        } else if file.starts_with('*') {
            let folder = path
                .split('*')
                .next()
                .unwrap_or_default()
                .trim_end_matches('/');
            match folder {
                "" => self.add_part(path, TestScope::Unknown),
                folder => self.add_part(folder, TestScope::Part),
            }
        } else if word.contains("::") || is_source_file(file) {
            self.add_part(path, TestScope::Filtered);
        } else if is_folder || matches!(style, Operands::Paths | Operands::Packages) {
            self.add_part(path, TestScope::Part);
        } else if path.contains(".test") || path.starts_with("test_") || style == Operands::Patterns
        {
            // A module or a pattern such as `tests.test_refund` or `refund` names a test file.
            self.add_part(path, TestScope::Filtered);
        } else {
            self.add_part(path, TestScope::Unknown);
        }
    }
}

/// A path without `./` before it, or `/` or `/...` after it.
fn plain_path(word: &str) -> &str {
    let path = word.trim_start_matches("./");
    match path
        .strip_suffix("/...")
        .unwrap_or(path)
        .trim_end_matches('/')
    {
        "" => ".",
        path => path,
    }
}

/// Whether a name is that of a source file, with or without a line number or a test's name after it.
pub(super) fn is_source_file(name: &str) -> bool {
    crate::test_files::is_source(name.split(':').next().unwrap_or(name))
}
