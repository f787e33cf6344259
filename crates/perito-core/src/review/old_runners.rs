//! Recognises commands that run tests and other checks.

use super::invocation::{Invocation, skip_options};
use super::selection::{Selection, TestScope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum CheckKind {
    Test,
    Lint,
    Typecheck,
    Format,
    Build,
    /// A check of no stated kind, such as `make check`.
    Other,
}

impl CheckKind {
    /// The kind that a script's, target's or producer's name for a check suggests.
    pub fn from_name(name: &str) -> Option<Self> {
        let has = |words: &[&str]| {
            name.split([':', '-', '_', '.', '/'])
                .any(|word| words.contains(&word))
        };
        let kinds: [(&[&str], Self); 6] = [
            (&["typecheck", "type", "types", "tsc"], Self::Typecheck),
            (&["lint", "clippy"], Self::Lint),
            (&["test", "tests", "e2e", "runtests"], Self::Test),
            (&["build", "compile"], Self::Build),
            (&["fmt", "format"], Self::Format),
            (&["check", "verify"], Self::Other),
        ];
        let prepares = has(&[
            "setup", "install", "clean", "gen", "generate", "seed", "watch",
        ]);
        kinds
            .into_iter()
            .find(|(words, _)| has(words) && !prepares)
            .map(|(_, kind)| kind)
    }
}

/// Runners of one ecosystem stand in for each other: `npx jest` repeats `npm test`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ecosystem {
    Python,
    JavaScript,
    Go,
    Rust,
    Java,
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CheckCommand {
    pub kind: CheckKind,
    pub(super) ecosystem: Ecosystem,
    /// The program and subcommand, without options.
    pub(super) runner: String,
    /// Where an earlier `cd` in the same line went.
    pub(super) directory: String,
    pub(super) selection: Selection,
    /// Whether success of the whole line means that this check passed.
    pub(super) success_shows: bool,
    /// Whether failure of the whole line means that this check did not pass.
    pub(super) failure_shows: bool,
    /// Whether all of its summaries get through any pipe after it.
    pub(super) summaries_show: bool,
}

impl CheckCommand {
    /// A check that a producer recorded, by a command that we do not know.
    pub fn unrecognised(kind: CheckKind, command: &str) -> Self {
        Self::new(kind, Ecosystem::Any, command.to_owned())
    }

    fn new(kind: CheckKind, ecosystem: Ecosystem, runner: String) -> Self {
        let (directory, selection) = Default::default();
        let (success_shows, failure_shows, summaries_show) = (true, true, true);
        Self {
            kind,
            ecosystem,
            runner,
            directory,
            selection,
            success_shows,
            failure_shows,
            summaries_show,
        }
    }

    /// `script` is the name of the script or target, which can choose too, as `test:unit` does.
    fn selecting(mut self, mut selection: Selection, script: &str) -> Self {
        let names_a_part = ["unit", "integration", "e2e", "smoke"]
            .iter()
            .any(|part| script.contains(part));
        selection.reach = match self.kind {
            CheckKind::Test if names_a_part => selection.reach.max(TestScope::Part),
            CheckKind::Test => selection.reach,
            _ => TestScope::Whole,
        };
        self.selection = selection;
        self
    }

    /// Takes in that the command was only started, so that how it ended is not in its result.
    pub fn leave_running(&mut self) {
        (self.success_shows, self.failure_shows) = (false, false);
    }
}

/// With these, a runner checks nothing.
const NO_RUN: [&str; 11] = [
    "--help",
    "-h",
    "--version",
    "--collect-only",
    "--co",
    "--fixtures",
    "--markers",
    "--list",
    "--listTests",
    "--no-run",
    "--dry-run",
];

/// The checks that a command runs: one, unless it names several targets.
pub(super) fn recognise(invocation: &Invocation<'_>) -> Vec<CheckCommand> {
    match invocation.program {
        _ if invocation.has(&NO_RUN) => Vec::new(),
        "make" | "just" | "task" => of_targets(invocation),
        _ => of_runner(invocation).into_iter().collect(),
    }
}

fn of_runner(invocation: &Invocation<'_>) -> Option<CheckCommand> {
    use CheckKind::{Build, Format, Lint, Test, Typecheck};
    use Ecosystem::{Any, Go, Java, JavaScript, Python, Rust};

    let program = invocation.program;
    let position = subcommand_position(invocation);
    let subcommand = invocation
        .arguments
        .get(position)
        .map_or("", String::as_str);
    let only_checks = || invocation.has(&["--check", "--check-only", "-c"]);
    let direct = |kind, ecosystem| Some((kind, ecosystem, ""));
    let sub = |kind, ecosystem| Some((kind, ecosystem, subcommand));

    let (kind, ecosystem, name) = match (program, subcommand) {
        ("pytest" | "py.test" | "unittest" | "nose2" | "tox" | "nox", _) => direct(Test, Python),
        ("hatch" | "manage.py", "test") => sub(Test, Python),
        ("mypy" | "pyright", _) => direct(Typecheck, Python),
        ("ruff", "format") | ("black" | "isort", _) if only_checks() => direct(Format, Python),
        ("ruff", "format") => None,
        ("ruff" | "flake8" | "pylint", _) => direct(Lint, Python),
        ("jest" | "vitest" | "mocha" | "ava" | "jasmine", _) => direct(Test, JavaScript),
        ("node" | "tsx", _) if invocation.has(&["--test"]) => direct(Test, JavaScript),
        ("playwright" | "deno" | "ng" | "react-scripts", "test") | ("cypress", "run") => {
            sub(Test, JavaScript)
        }
        ("eslint" | "oxlint" | "stylelint", _) => direct(Lint, JavaScript),
        ("tsc" | "vue-tsc", _) => direct(Typecheck, JavaScript),
        ("vite" | "next" | "ng", "build") => sub(Build, JavaScript),
        ("prettier", _) if only_checks() => direct(Format, JavaScript),
        ("npm" | "pnpm" | "yarn" | "bun", "t" | "jest" | "vitest" | "mocha") => {
            Some((Test, JavaScript, "test"))
        }
        ("npm" | "pnpm" | "yarn" | "bun", name) => sub(script_kind(name)?, JavaScript),
        ("gotestsum", _) => direct(Test, Go),
        ("go", "test") => sub(Test, Go),
        ("go", "vet") | ("golangci-lint", "run") => sub(Lint, Go),
        ("go", "build") => sub(Build, Go),
        ("cargo", "test" | "t" | "nextest" | "llvm-cov") => Some((Test, Rust, "test")),
        ("cargo", "clippy") => sub(Lint, Rust),
        ("cargo", "check") => sub(Typecheck, Rust),
        ("cargo", "build") => sub(Build, Rust),
        ("cargo", "fmt") if only_checks() => sub(Format, Rust),
        ("gradle" | "gradlew", _) if invocation.has(&["-m"]) => None,
        ("mvn" | "mvnw" | "gradle" | "gradlew", _) => direct(java_goal(invocation)?, Java),
        ("rspec" | "phpunit" | "ctest", _) => direct(Test, Any),
        ("dotnet" | "swift" | "mix" | "bazel", "test") => sub(Test, Any),
        _ if invocation.is_shell() => sub(script_kind(subcommand.rsplit('/').next()?)?, Any),
        _ if invocation.is_local => direct(script_kind(program)?, Any),
        _ => None,
    }?;
    let arguments = invocation
        .arguments
        .iter()
        .enumerate()
        .filter(|(at, _)| name.is_empty() || *at != position);
    let selection = Selection::of(ecosystem, program, arguments.map(|(_, word)| word.as_str()));
    Some(CheckCommand::new(kind, ecosystem, [program, name].join(" ")).selecting(selection, name))
}

/// Each target's selection is a copy, so this keeps the work linear.
const MOST_TARGETS: usize = 16;

fn of_targets(invocation: &Invocation<'_>) -> Vec<CheckCommand> {
    let (mut targets, mut settings) = (Vec::new(), Vec::new());
    let mut previous = "";
    for word in invocation.arguments.iter().map(String::as_str) {
        // `just` hands the words after a recipe to it.
        let is_argument =
            invocation.program == "just" && !targets.is_empty() && script_kind(word).is_none();
        let is_setting =
            word.starts_with('-') || word.contains('=') || matches!(previous, "-C" | "-f");
        if is_setting || is_argument {
            settings.push(word)
        } else {
            targets.push(word)
        }
        previous = word;
    }
    if settings.contains(&"-n") {
        return Vec::new();
    }
    let selection = Selection::of(Ecosystem::Any, invocation.program, settings.into_iter());
    let check = |target| {
        let check = CheckCommand::new(
            script_kind(target)?,
            Ecosystem::Any,
            [invocation.program, target].join(" "),
        );
        Some(check.selecting(selection.clone(), target))
    };
    targets
        .into_iter()
        .filter_map(check)
        .take(MOST_TARGETS)
        .collect()
}

/// Formatters check only when asked to.
fn script_kind(name: &str) -> Option<CheckKind> {
    CheckKind::from_name(name).filter(|kind| *kind != CheckKind::Format || name.contains("check"))
}

/// Whether a runner is told to report success whatever it finds.
pub(super) fn ignores_failures(invocation: &Invocation<'_>) -> bool {
    let options: &[&str] = match invocation.program {
        "make" => &["-i", "--ignore-errors"],
        "mvn" | "mvnw" => &[
            "-fn",
            "--fail-never",
            "-Dmaven.test.failure.ignore",
            "-Dmaven.test.failure.ignore=true",
            "-DtestFailureIgnore",
            "-DtestFailureIgnore=true",
        ],
        _ => &[
            "--exit-zero",
            "--issues-exit-code=0",
            "--pass-on-failing-test-suite",
            "--suppress-tests-failed-exit-code",
        ],
    };
    invocation.has(options)
        || invocation
            .values_of(&["--issues-exit-code"])
            .any(|code| code == "0")
}

/// Whether a command that is no known check could still have run one.
pub(super) fn may_run_checks(invocation: &Invocation<'_>) -> bool {
    let names_a_check = |word: &str| word.contains("test") || CheckKind::from_name(word).is_some();
    match invocation.program {
        "make" | "just" | "task" | "docker" | "docker-compose" | "pre-commit" | "turbo" | "nx" => {
            true
        }
        "npm" | "pnpm" | "yarn" | "bun" if invocation.has(&["run"]) => true,
        _ if invocation.is_local || invocation.is_shell() => true,
        // These only look at or move files, whatever the files are called.
        "ls" | "cat" | "head" | "tail" | "wc" | "grep" | "rg" | "awk" | "diff" | "tree"
        | "echo" | "printf" | "mkdir" | "rmdir" | "touch" | "stat" | "file" | "which" | "["
        | "pip" => false,
        // With arguments it is the shell's own, and without them a launcher's script.
        "test" => invocation.arguments.is_empty(),
        "gh" => invocation.has(&["checks", "run"]),
        _ if invocation.has(&NO_RUN) => false,
        program => names_a_check(program) || invocation.operands().take(2).any(names_a_check),
    }
}

/// Where among the arguments the first word after the program's own options is.
fn subcommand_position(invocation: &Invocation<'_>) -> usize {
    let with_value = [
        "-C",
        "-f",
        "--prefix",
        "--cwd",
        "--dir",
        "--filter",
        "-F",
        "-w",
        "--workspace",
    ];
    let mut words = skip_options(invocation.arguments, &with_value);
    let names_script = |word: &String| word == "run" || word == "run-script";
    if matches!(invocation.program, "npm" | "pnpm" | "yarn" | "bun")
        && words.first().is_some_and(names_script)
    {
        words = skip_options(words.get(1..).unwrap_or_default(), &with_value);
    }
    invocation.arguments.len() - words.len()
}

fn java_goal(invocation: &Invocation<'_>) -> Option<CheckKind> {
    let has_goal = |goals: &[&str]| {
        invocation
            .operands()
            .filter_map(|goal| goal.rsplit(':').next())
            .any(|goal| goals.contains(&goal))
    };
    let skips_tests =
        invocation.has(&["-DskipTests", "-DskipTests=true", "-Dmaven.test.skip=true"])
            || invocation
                .values_of(&["-x", "--exclude-task"])
                .any(|task| task.ends_with("test") || task == "check");
    let runs_tests = has_goal(&["test", "verify", "check", "package", "install", "build"]);
    match (runs_tests, has_goal(&["compile", "assemble"])) {
        (true, _) if !skips_tests => Some(CheckKind::Test),
        (false, false) => None,
        _ => Some(CheckKind::Build),
    }
}
