//! Python.

mod formatters;
mod linters;
mod pytest;
mod tox;
mod unittest;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::identifier_after;
use crate::runners::{Recognised, TestScope, recognise};
use crate::shell::invocation::{Invocation, Launcher};
use crate::test_files::SourcePath;

pub(crate) static PYTHON: Language = Language {
    name: "Python",
    extensions: &["py"],
    is_test_file,
    indentation_is_code: true,
    test_name,
    is_skip,
    assertions: &[
        "assert",
        "self.assert",
        "with pytest.raises",
        "with self.assertRaises",
    ],

    suppressions: &[
        "# noqa",
        "# type: ignore",
        "# pylint: disable",
        "# pyright: ignore",
    ],
    waits: &[
        "time.sleep(",
        "asyncio.sleep(",
        "@pytest.mark.flaky",
        "@flaky",
    ],
    configuration_files: &[
        "pytest.ini",
        "pyproject.toml",
        "setup.cfg",
        "tox.ini",
        "noxfile.py",
        "conftest.py",
        ".coveragerc",
    ],
    leaving_out: &[
        "--deselect",
        "--ignore=",
        "--ignore ",
        "--ignore-glob",
        "-k \"not",
        "-k 'not",
        "-m \"not",
        "-m 'not",
        "collect_ignore",
        "items[:] = [",
        "norecursedirs",
        "--collect-only",
    ],
    taking_in: &["--doctest-modules", "--doctest-glob"],
    search_settings: &["testpaths", "python_files"],
    ignoring_failures: &["--exit-zero", "exitstatus = 0"],
    thresholds: &["fail_under", "fail-under"],
    test_commands: &["pytest"],
    linters: &["ruff", "flake8", "pylint"],
    start_failures: &[
        "No module named pytest",
        "Failed to spawn",
        "ERROR: file or directory not found",
    ],
    option_variables: &["TOXENV", "NOXSESSION"],
    variable_selects_tests: |name, value| name == "PYTEST_ADDOPTS" && !lets_pytest_run_all(value),
    is_interpreter: |program| program.starts_with("python"),
    test_scripts: &["runtests.py", "run_tests.py"],
    empty_run_exit_code: Some(5),
    prints_one_summary: true,
    queries: &[("coverage", "report"), ("pip pip3", "list show freeze")],
    launchers: &[
        Launcher {
            commands: &["uv run", "uvx"],
            with_value: "-p -w --python --from --with --with-editable --with-requirements --extra --group \
             --only-group --no-group --project --package --env-file --index",
            directory_options: "--directory",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &[
                "poetry run",
                "pipenv run",
                "pipx run",
                "pdm run",
                "hatch run",
                "rye run",
                "pixi run",
            ],
            with_value: "-e -P --spec --project",
            directory_options: "-C --directory",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["conda run", "mamba run", "micromamba run"],
            with_value: "-n -p --name --prefix",
            directory_options: "--cwd",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["coverage run"],
            with_value: "--source --rcfile --include --omit --data-file",
            ..Launcher::PLAIN
        },
        Launcher {
            commands: &["pyenv exec"],
            ..Launcher::PLAIN
        },
    ],
    runners: &[
        &pytest::PYTEST,
        &unittest::UNITTEST,
        &unittest::DJANGO,
        &tox::TOX,
        &tox::NOX,
        &linters::RUFF,
        &linters::FLAKE8,
        &linters::PYLINT,
        &linters::MYPY,
        &linters::PYRIGHT,
        &linters::TY,
        &formatters::BLACK,
        &formatters::RUFF,
        &formatters::ISORT,
        &linters::QUERIES,
    ],
    ..Language::PLAIN
};

fn is_test_file(path: &SourcePath<'_>) -> bool {
    path.stem.starts_with("test_")
        || path.stem.ends_with("_test")
        || path.stem == "tests"
        || (path.stem == "*" && path.is_in_test_folder())
}

fn test_name(line: &str) -> Option<&str> {
    identifier_after(line.trim_start_matches("async "), "def ")
        .filter(|name| name.starts_with("test"))
}

fn is_skip(line: &str) -> bool {
    pattern!(
            r"^(?:(?:@|pytestmark *= *\[?|(?:pytest\.param\(.*)?marks=\[?)(?:pytest\.mark\.|mark\.|unittest\.)?(?:skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b|(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\()"
        ).is_in(line)
}

fn lets_pytest_run_all(options: &str) -> bool {
    let Some(arguments) = shlex::split(options) else {
        return false;
    };
    let pytest = Invocation {
        program: "pytest",
        arguments: &arguments,
        ..Invocation::default()
    };
    match recognise(&pytest) {
        Recognised::Checks(checks) => checks
            .iter()
            .all(|check| check.selection.scope == TestScope::Whole && !check.exit_zero_is_no_proof),
        _ => false,
    }
}
