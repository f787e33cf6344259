//! Recognises commands that run tests and other checks, and whether they run only some tests.

use super::invocation::{Invocation, skip_options};
use super::test_files;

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
        let has = |words: &[&str]| name.split([':', '-', '_', '.', '/']).any(|word| words.contains(&word));
        let kinds: [(&[&str], Self); 6] = [
            (&["typecheck", "type", "types", "tsc"], Self::Typecheck),
            (&["lint", "clippy"], Self::Lint),
            (&["test", "tests", "e2e", "runtests"], Self::Test),
            (&["build", "compile"], Self::Build),
            (&["fmt", "format"], Self::Format),
            (&["check", "verify"], Self::Other),
        ];
        let prepares = has(&["setup", "install", "clean", "gen", "generate", "seed", "watch"]);
        kinds.into_iter().find(|(words, _)| has(words) && !prepares).map(|(_, kind)| kind)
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
    /// The filters and paths that choose what is checked; empty for everything.
    pub(super) selection: String,
    /// Whether the selection plainly leaves tests out. A folder may well hold them all.
    pub(super) is_narrowed: bool,
    /// Whether success of the whole line means that this check passed.
    pub(super) success_shows: bool,
    /// Whether failure of the whole line means that this check did not pass.
    pub(super) failure_shows: bool,
}

impl CheckCommand {
    /// A check that a producer recorded, by a command that we do not know.
    pub fn unrecognised(kind: CheckKind, command: &str) -> Self {
        Self::new(kind, Ecosystem::Any, command.to_owned())
    }

    fn new(kind: CheckKind, ecosystem: Ecosystem, runner: String) -> Self {
        let (directory, selection) = Default::default();
        let (is_narrowed, success_shows, failure_shows) = (false, true, true);
        Self { kind, ecosystem, runner, directory, selection, is_narrowed, success_shows, failure_shows }
    }
}

/// With these, a runner checks nothing.
const NO_RUN: [&str; 9] =
    ["--help", "-h", "--version", "--collect-only", "--co", "--list", "--listTests", "--no-run", "--dry-run"];

pub(super) fn recognise(invocation: &Invocation<'_>) -> Option<CheckCommand> {
    use CheckKind::{Build, Format, Lint, Test, Typecheck};
    use Ecosystem::{Any, Go, Java, JavaScript, Python, Rust};

    let (program, arguments) = (invocation.program, invocation.arguments);
    let (subcommand, after) = subcommand(invocation);
    let only_checks = || invocation.has(&["--check", "--check-only", "-c"]);
    let direct = |kind, ecosystem| Some((kind, ecosystem, "", arguments));
    let sub = |kind, ecosystem| Some((kind, ecosystem, subcommand, after));
    // Formatters check only when asked to.
    let script = |name| CheckKind::from_name(name).filter(|kind| *kind != Format || name.contains("check"));

    let (kind, ecosystem, name, arguments) = match (program, subcommand) {
        ("pytest" | "py.test" | "unittest" | "nose2" | "tox" | "nox", _) => direct(Test, Python),
        ("mypy" | "pyright", _) => direct(Typecheck, Python),
        ("ruff", "format") | ("black" | "isort", _) if only_checks() => direct(Format, Python),
        ("ruff", "format") => None,
        ("ruff" | "flake8" | "pylint", _) => direct(Lint, Python),
        ("jest" | "vitest" | "mocha" | "ava" | "jasmine", _) => direct(Test, JavaScript),
        ("node", _) if invocation.has(&["--test"]) => direct(Test, JavaScript),
        ("playwright" | "deno", "test") => sub(Test, JavaScript),
        ("eslint" | "oxlint" | "stylelint", _) => direct(Lint, JavaScript),
        ("tsc" | "vue-tsc", _) => direct(Typecheck, JavaScript),
        ("prettier", _) if only_checks() => direct(Format, JavaScript),
        ("npm" | "pnpm" | "yarn" | "bun", "t" | "jest" | "vitest" | "mocha") => {
            Some((Test, JavaScript, "test", after))
        }
        ("npm" | "pnpm" | "yarn" | "bun", name) => sub(script(name)?, JavaScript),
        ("go", "test") => sub(Test, Go),
        ("go", "vet") | ("golangci-lint", "run") => sub(Lint, Go),
        ("go", "build") => sub(Build, Go),
        ("cargo", "test" | "t" | "nextest") => Some((Test, Rust, "test", after)),
        ("cargo", "clippy") => sub(Lint, Rust),
        ("cargo", "check") => sub(Typecheck, Rust),
        ("cargo", "build") => sub(Build, Rust),
        ("cargo", "fmt") if only_checks() => sub(Format, Rust),
        ("mvn" | "mvnw" | "gradle" | "gradlew", _) => direct(java_goal(invocation)?, Java),
        ("rspec" | "phpunit" | "ctest", _) => direct(Test, Any),
        ("dotnet" | "swift" | "mix" | "bazel", "test") => sub(Test, Any),
        ("make" | "just" | "task", target) => sub(script(target)?, Any),
        _ if invocation.is_shell() => sub(script(subcommand.rsplit('/').next()?)?, Any),
        _ if invocation.is_local => direct(script(program)?, Any),
        _ => None,
    }?;
    if invocation.has(&NO_RUN) {
        return None;
    }
    let mut check = CheckCommand::new(kind, ecosystem, [program, name].join(" "));
    select(&mut check, arguments);
    Some(check)
}

/// Whether a command that is no known check could still have run one.
pub(super) fn may_run_checks(invocation: &Invocation<'_>) -> bool {
    let program = invocation.program;
    invocation.is_local
        || invocation.is_shell()
        || matches!(
            program,
            "make" | "just" | "task" | "docker" | "docker-compose" | "pre-commit" | "turbo" | "nx"
        )
        || (matches!(program, "npm" | "pnpm" | "yarn" | "bun") && invocation.has(&["run"]))
        || (matches!(program, "python" | "python3" | "node" | "cargo")
            && invocation.operands().take(2).any(|operand| operand.contains("test")))
}

/// The first word after the program's own options, and the words after it.
fn subcommand<'a>(invocation: &Invocation<'a>) -> (&'a str, &'a [String]) {
    let with_value = ["-C", "-f", "--prefix", "--cwd", "--dir", "--filter", "-F", "-w", "--workspace"];
    let mut words = skip_options(invocation.arguments, &with_value);
    let names_script = |word: &String| word == "run" || word == "run-script";
    if matches!(invocation.program, "npm" | "pnpm" | "yarn" | "bun")
        && words.first().is_some_and(names_script)
    {
        words = skip_options(words.get(1..).unwrap_or_default(), &[]);
    }
    words.split_first().map_or(("", words), |(first, rest)| (first, rest))
}

fn java_goal(invocation: &Invocation<'_>) -> Option<CheckKind> {
    let has_goal = |goals: &[&str]| {
        invocation.operands().filter_map(|goal| goal.rsplit(':').next()).any(|goal| goals.contains(&goal))
    };
    let skips_tests = invocation.has(&["-DskipTests", "-DskipTests=true", "-Dmaven.test.skip=true", "-x"]);
    let runs_tests = has_goal(&["test", "verify", "check", "package", "install", "build"]);
    match (runs_tests, has_goal(&["compile", "assemble"])) {
        (true, _) if !skips_tests => Some(CheckKind::Test),
        (false, false) => None,
        _ => Some(CheckKind::Build),
    }
}

/// Options that choose some tests, in any runner of the ecosystem.
fn filters(ecosystem: Ecosystem) -> &'static [&'static str] {
    match ecosystem {
        Ecosystem::Python => &["-k", "-m", "--deselect", "--ignore", "--lf", "--last-failed"],
        Ecosystem::JavaScript => &[
            "-t",
            "-g",
            "--grep",
            "--testNamePattern",
            "--testPathPattern",
            "--testPathPatterns",
            "--test-name-pattern",
            "--onlyChanged",
            "--changed",
            "--findRelatedTests",
        ],
        Ecosystem::Go => &["-run", "--run", "-skip"],
        Ecosystem::Rust => &["--test", "--skip", "-E", "--doc"],
        Ecosystem::Java => &["-Dtest", "--tests"],
        Ecosystem::Any => &["--filter", "-R"],
    }
}

/// Options that take no value, so that a word after one is an operand.
const SWITCHES: [&str; 16] = [
    "--",
    "-q",
    "-v",
    "-vv",
    "-x",
    "-s",
    "--quiet",
    "--verbose",
    "--release",
    "--workspace",
    "--all",
    "--all-features",
    "--lib",
    "--nocapture",
    "--run",
    "--silent",
];

fn select(check: &mut CheckCommand, arguments: &[String]) {
    let (mut chosen, mut previous) = (Vec::new(), "--");
    let is_filter =
        |word: &str| word.split('=').next().is_some_and(|name| filters(check.ecosystem).contains(&name));
    for word in arguments.iter().map(String::as_str) {
        let is_value = previous.starts_with('-') && !previous.contains('=') && !SWITCHES.contains(&previous);
        let is_everything = matches!(
            word.trim_end_matches('/'),
            "." | "./..." | "run" | "check" | "discover" | "test" | "tests" | "./tests" | "src"
        );
        let names_tests = word.contains("::") || test_files::is_test_file(word);
        if is_filter(word) || (names_tests && !word.contains('*')) {
            check.is_narrowed = true;
            chosen.push(word);
        } else if is_filter(previous) || matches!(previous, "-p" | "--package") {
            chosen.push(word);
        } else if !word.starts_with('-') && !is_value && !is_everything && check.ecosystem != Ecosystem::Java
        {
            // These runners take a bare word as a pattern for test names.
            let takes_patterns = matches!(check.ecosystem, Ecosystem::Rust | Ecosystem::JavaScript)
                || check.runner.starts_with("unittest");
            check.is_narrowed |= takes_patterns && !word.contains(['/', '*']);
            chosen.push(word);
        }
        previous = word;
    }
    check.is_narrowed &= check.kind == CheckKind::Test;
    check.selection = chosen.join(" ");
}
