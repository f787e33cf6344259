//! Finds the program that a simple command runs, behind any variables and launchers.

/// A simple command without the variables and launchers in front of it.
pub(super) struct Invocation<'a> {
    pub variables: Vec<&'a str>,
    /// The program's file name.
    pub program: &'a str,
    /// Whether the program was given by a relative path, and so is the project's own.
    pub is_local: bool,
    pub arguments: &'a [String],
}

/// Words that run the rest of the command, with their options that take a value.
const LAUNCHERS: [(&[&str], &[&str]); 7] = [
    (
        &[
            "!", "{", "if", "then", "else", "elif", "do", "while", "until", "time", "exec",
            "nohup", "command",
        ],
        &[],
    ),
    (&["sudo"], &["-u", "-g"]),
    (&["env", "cross-env"], &["-u", "-C"]),
    (&["nice"], &["-n"]),
    (&["timeout"], &["-s", "-k"]),
    (&["xargs"], &["-n", "-I", "-P"]),
    (
        &["npx", "bunx", "pnpx", "uvx", "xvfb-run"],
        &["-p", "--from", "--with"],
    ),
];

impl<'a> Invocation<'a> {
    pub fn of(mut words: &'a [String]) -> Option<Self> {
        let mut variables = Vec::new();
        loop {
            let (first, rest) = words.split_first()?;
            let program = first.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
            let second = rest.first().map(String::as_str);
            words = if is_assignment(first) {
                variables.push(first.as_str());
                rest
            } else if let Some((_, with_value)) =
                LAUNCHERS.iter().find(|(names, _)| names.contains(&program))
            {
                let duration = usize::from(program == "timeout");
                skip_options(rest, with_value).get(duration..)?
            } else if runs_the_rest(program, second) {
                skip_options(
                    rest.get(1..)?,
                    &[
                        "--with",
                        "--extra",
                        "--group",
                        "--project",
                        "--python",
                        "-n",
                    ],
                )
            } else if let Some(module) = python_module(program, rest) {
                module
            } else {
                let is_local = first.contains('/') && !first.starts_with('/');
                return Some(Self {
                    variables,
                    program,
                    is_local,
                    arguments: rest,
                });
            };
        }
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
        let mut arguments = self.arguments.iter().filter(|_| self.is_shell());
        arguments.find(|argument| has_script(argument))?;
        arguments.next().map(String::as_str)
    }
}

fn runs_the_rest(program: &str, second: Option<&str>) -> bool {
    match second {
        Some("run") => {
            matches!(
                program,
                "uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "conda" | "coverage"
            )
        }
        Some("exec" | "dlx") => matches!(program, "npm" | "pnpm" | "yarn" | "bundle"),
        _ => false,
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

fn is_assignment(word: &str) -> bool {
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
