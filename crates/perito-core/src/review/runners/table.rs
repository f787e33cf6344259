//! Every runner that Perito knows. The first row that matches a command describes it.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::check::CheckKind::{Build, Format, Lint, Other, Test, Typecheck};
use super::check::Ecosystem::{Any, Go, Java, JavaScript, Python, Ruby, Rust};
use super::output::{go, java, javascript, python, ruby, rust};
use super::runner::Meaning::{
    Checks, Directory, Filter, HidesFailure, MaySelect, Names, Part, Rewrites, RunsNothing,
    Setting, Silences, SkipsTests, Subset, Threshold, Watches, Widens,
};
use super::runner::{Operands, Options, Plain, Runner};

/// Whether a program is a runner, or has a subcommand that is one.
pub(in crate::review) fn is_known_program(program: &str) -> bool {
    static PROGRAMS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        RUNNERS
            .iter()
            .flat_map(|runner| runner.commands)
            .filter_map(|command| command.split(' ').next())
            .collect()
    });
    PROGRAMS.contains(program)
}

/// The options of JavaScript's test runners, which a package's script hands on to one of them.
const JAVASCRIPT_TESTS: Options = &[
    (
        Filter,
        "-t= -g= --grep= --grep-invert= --fgrep= --testNamePattern= --testPathPattern= --testPathPatterns= --testPathIgnorePatterns= --test-name-pattern= --test-skip-pattern= --test-only --match= --exclude= --onlyChanged --onlyFailures --only --only-changed --last-failed --lastCommit --changed --changedSince= --findRelatedTests --shard= --test-shard=",
    ),
    (Part, "--project= --selectProjects="),
    (
        RunsNothing,
        "--listTests --showConfig --clearCache --init --list",
    ),
    (Watches, "--watch --watchAll --ui"),
    (
        Setting,
        "--test-reporter= --test-reporter-destination= --test-concurrency= --test-timeout= --test-force-exit",
    ),
    (
        HidesFailure,
        "--passWithNoTests --pass-with-no-tests --pass-on-failing-test-suite --dangerouslyIgnoreUnhandledErrors --testFailureExitCode=",
    ),
    (
        Threshold,
        "--coverageThreshold= --coverage.thresholds* --max-warnings=",
    ),
    (
        Rewrites,
        "-u --update --updateSnapshot --update-snapshots --fix --write",
    ),
    (Checks, "--check"),
    (MaySelect, "-c= --config="),
    (
        Setting,
        "-i -b --bail --run --ci --coverage* --no-coverage --runInBand --runTestsByPath --forceExit --exit --detectOpenHandles --no-cache --no-watch --no-colors --colors --json --noEmit --require= --import= --loader= --preload= --reporter= --reporters= --outputFile= --env= --environment= --timeout= --testTimeout= --maxWorkers= --workers= --pool= --retries= --retry= --no-file-parallelism",
    ),
];

const GO: Options = &[
    (Filter, "-run= --run= -test.run= -skip="),
    (Subset, "-short"),
    (Directory, "-C="),
    (RunsNothing, "-list= -n"),
    (
        Setting,
        "-v -x -a -race -cover -json -failfast -trimpath -benchmem -buildvcs -fullpath -o= -p= -count= -cpu= -parallel= -shuffle= -timeout= -tags= --tags= -mod= -vet= -ldflags= -gcflags= -bench= -benchtime= -coverprofile= -covermode= -coverpkg= -cpuprofile= -memprofile=",
    ),
];

const CARGO: Options = &[
    (
        Filter,
        "--test= --skip= --doc --ignored --example= --bench= -E= --filterset= --partition=",
    ),
    (Part, "-p= --package="),
    (Subset, "--exclude= --lib --bins --bin="),
    (Directory, "--manifest-path= -C="),
    (Widens, "--workspace --all --include-ignored"),
    (RunsNothing, "-V --list --no-run"),
    (Rewrites, "--fix"),
    (Checks, "--check"),
    (
        Setting,
        "-q -v -r --release --locked --offline --frozen --all-features --all-targets --tests --no-deps --no-default-features --no-fail-fast --nocapture --no-capture --show-output --exact --allow-dirty --features= -F= -D= -W= -A= -j= --jobs= --target= --target-dir= --profile= --color= --message-format= --test-threads=",
    ),
];

/// The options of linters that matter here, which most of them spell alike.
const LINTER: Options = &[
    (
        RunsNothing,
        "-V --init --print-config= --show-config --show-settings --show-files --list-msgs --rules --env-info",
    ),
    (Watches, "--watch"),
    (
        HidesFailure,
        "--exit-zero --issues-exit-code= --no-error-on-unmatched-pattern",
    ),
    (
        Threshold,
        "--max-warnings= --deny-warnings --error-on-warnings",
    ),
    (Rewrites, "--fix --write --apply --apply-unsafe"),
    (
        Setting,
        "-c= -f= --config= --config-file= --rcfile= --format= --output-format= --ext= --select= --ignore= --exclude= --max-line-length= --line-length= --python-version= --timeout= --build-tags= --enable= --disable= --new-from-rev= --reporter= --max-diagnostics=",
    ),
];

const FORMATTER: Options = &[
    (Checks, "--check --check-only"),
    (RunsNothing, "-V"),
    (Setting, "--config= --line-length= --ignore-path="),
];

/// What is assumed of the options that a script of unknown content is given.
const SCRIPT: Options = &[
    (Filter, "-k= -run= --filter="),
    (RunsNothing, "--list --dry-run --collect-only"),
    (Watches, "--watch"),
    (Rewrites, "--fix"),
    (Checks, "--check"),
    (Setting, "-v -q -x -s"),
];

/// A script that is run by its path.
pub(super) const LOCAL_SCRIPT: Runner = Runner::new(&["script"], Other, Any).sharing(SCRIPT);

pub(super) static RUNNERS: &[Runner] = &[
    // Subcommands that check nothing, of programs that otherwise do.
    Runner::new(&["vitest watch", "vitest dev", "vitest list", "vitest bench", "tox list", "tox l", "tox config", "ruff rule", "ruff version", "ruff config", "ruff linter", "ruff help", "ruff clean", "cargo nextest list", "golangci-lint version", "golangci-lint linters", "gotestsum tool", "mise tasks", "nx show", "nx graph"], Other, Any)
        .by_default(Plain::Queries),
    Runner::new(&["go fmt", "go generate", "go fix", "golangci-lint fmt", "cargo fix"], Format, Any).by_default(Plain::Rewrites),
    // Commands of package managers that are named like scripts.
    Runner::new(&["npm ci", "pnpm ci", "bun ci", "yarn check", "vitest init"], Other, Any).by_default(Plain::Other),

    // Python
    Runner::new(&["pytest", "py.test", "hatch test"], Test, Python)
        .options(&[
            (Filter, "-k= -m= --deselect= --ignore= --ignore-glob= --lf --last-failed --sw --stepwise --testmon --picked"),
            (RunsNothing, "-V --collect-only --collectonly --co --fixtures --fixtures-per-test --markers --setup-plan --setup-only --cache-show"),
            (Watches, "-f --looponfail"),
            (HidesFailure, "--suppress-no-test-exit-code --suppress-tests-failed-exit-code"),
            (Threshold, "--cov-fail-under="),
            (Rewrites, "--snapshot-update"),
            (MaySelect, "-c= -o= --override-ini="),
            (Setting, "-q -v -x -s -l -p= -n= -r= -W= --ds= --reuse-db --create-db --no-migrations --exitfirst --showlocals --ff --failed-first --nf --no-header --no-summary --no-cov --cov= --cov-branch --cov-append --cov-report= --cov-config= --tb= --color= --capture= --maxfail= --junitxml= --junit-xml= --timeout= --durations= --rootdir= --basetemp= --dist= --import-mode= --log-level= --log-cli-level= --asyncio-mode= --disable-warnings --strict* --cache-clear --doctest-modules --reuse-db --create-db"),
        ])
        .printing(&[python::PYTEST]),
    Runner::new(&["unittest", "unittest discover", "nose2"], Test, Python)
        .taking(Operands::Modules)
        .options(&[(Filter, "-k="), (Part, "-s= --start-directory="), (Subset, "-p= --pattern="), (Setting, "-v -q -b -f -c -t= --buffer --failfast --locals")])
        .printing(&[python::UNITTEST]),
    Runner::new(&["manage.py test", "django-admin test", "django test"], Test, Python)
        .taking(Operands::Modules)
        .options(&[(Filter, "-k= --tag= --exclude-tag="), (Subset, "-p= --pattern="), (Setting, "-v= --verbosity= --settings= --parallel= --keepdb --noinput --no-input --failfast --buffer")])
        .printing(&[python::UNITTEST]),
    Runner::new(&["tox", "tox run", "tox r", "tox run-parallel", "tox p"], Test, Python)
        .taking(Operands::Environments).sharing(SCRIPT)
        .options(&[(Names, "-e="), (RunsNothing, "-l -a --listenvs --listenvs-all --showconfig --notest"), (Setting, "-q -v -r -p --recreate --parallel")]),
    Runner::new(&["nox"], Test, Python)
        .taking(Operands::Environments).sharing(SCRIPT)
        .options(&[(Names, "-s= -e= --session= --sessions="), (RunsNothing, "-l --list --list-sessions --install-only"), (Filter, "-k="), (Setting, "-r -R -v -x")]),
    Runner::new(&["ruff format"], Format, Python)
        .by_default(Plain::Rewrites)
        .options(&[(Checks, "--diff")])
        .sharing(FORMATTER)
        .printing(&[python::FORMATTER]),
    Runner::new(&["ruff check", "ruff"], Lint, Python)
        .options(&[(HidesFailure, "-e --fix-only"), (Watches, "-w")])
        .sharing(LINTER)
        .printing(&[python::RUFF]),
    Runner::new(&["flake8"], Lint, Python).sharing(LINTER).printing(&[python::FLAKE8]).silent_on_success(),
    Runner::new(&["pylint"], Lint, Python).sharing(LINTER).printing(&[python::PYLINT]),
    Runner::new(&["mypy"], Typecheck, Python).options(&[(Part, "-p= -m=")]).sharing(LINTER).printing(&[python::MYPY]),
    Runner::new(&["pyright", "basedpyright"], Typecheck, Python)
        .options(&[(Part, "-p= --project="), (Watches, "-w")])
        .sharing(LINTER)
        .printing(&[python::PYRIGHT]),
    Runner::new(&["ty check"], Typecheck, Python).sharing(LINTER),
    Runner::new(&["black"], Format, Python)
        .by_default(Plain::Rewrites)
        .options(&[(Setting, "-l=")])
        .sharing(FORMATTER)
        .printing(&[python::FORMATTER]),
    Runner::new(&["isort"], Format, Python).by_default(Plain::Rewrites).options(&[(Checks, "-c")]).sharing(FORMATTER).silent_on_success(),

    // JavaScript
    Runner::new(&["jest", "react-scripts test"], Test, JavaScript)
        .taking(Operands::Patterns)
        .options(&[(Filter, "-o -f"), (RunsNothing, "-v"), (Setting, "-w=")])
        .sharing(JAVASCRIPT_TESTS)
        .printing(&[javascript::JEST]),
    Runner::new(&["vitest", "vitest run", "vitest related"], Test, JavaScript)
        .taking(Operands::Patterns)
        .options(&[(Directory, "-r= --root="), (Part, "--dir="), (RunsNothing, "-v"), (Watches, "-w")])
        .sharing(JAVASCRIPT_TESTS)
        .printing(&[javascript::VITEST]),
    Runner::new(&["mocha"], Test, JavaScript)
        .options(&[(Filter, "-f= --ignore="), (RunsNothing, "-V --dry-run --list-reporters"), (Watches, "-w"), (Setting, "-t= -r= -R= -u= --ui= --recursive --parallel")])
        .sharing(JAVASCRIPT_TESTS)
        .printing(&[javascript::MOCHA]),
    Runner::new(&["ava"], Test, JavaScript)
        .options(&[(Filter, "-m="), (Watches, "-w"), (Setting, "-v -s -t --tap --serial --fail-fast")])
        .sharing(JAVASCRIPT_TESTS)
        .printing(&[javascript::AVA]),
    Runner::new(&["node --test", "node", "tsx"], Test, JavaScript)
        .by_default(Plain::Other)
        .options(&[(Checks, "--test"), (MaySelect, "--check"), (Setting, "-r= --env-file= --experimental* --no-warnings")])
        .sharing(JAVASCRIPT_TESTS)
        .printing(&[javascript::NODE]),
    Runner::new(&["bun test"], Test, JavaScript)
        .taking(Operands::Patterns)
        .options(&[(Directory, "--cwd="), (Setting, "--bun --only-failures --dots --rerun-each= --env-file=")])
        .sharing(JAVASCRIPT_TESTS)
        .printing(&[javascript::BUN]),
    Runner::new(&["deno test"], Test, JavaScript)
        .options(&[(Filter, "--filter= --ignore="), (RunsNothing, "--no-run"), (HidesFailure, "--permit-no-files"), (Setting, "-A -q --allow-* --unstable* --no-check --parallel")])
        .sharing(JAVASCRIPT_TESTS)
        .printing(&[javascript::DENO]),
    Runner::new(&["playwright test"], Test, JavaScript)
        .taking(Operands::Patterns)
        .options(&[(Setting, "-x -j= --headed --trace=")])
        .sharing(JAVASCRIPT_TESTS)
        .printing(&[javascript::PLAYWRIGHT]),
    Runner::new(&["jasmine"], Test, JavaScript).sharing(JAVASCRIPT_TESTS),
    Runner::new(&["ng test"], Test, JavaScript).sharing(JAVASCRIPT_TESTS),
    Runner::new(&["cypress run"], Test, JavaScript).options(&[(Filter, "--spec= -s=")]),
    Runner::new(&["eslint", "next lint"], Lint, JavaScript)
        .options(&[(RunsNothing, "-v")])
        .sharing(LINTER)
        .printing(&[javascript::ESLINT])
        .silent_on_success(),
    Runner::new(&["stylelint"], Lint, JavaScript).sharing(LINTER).printing(&[javascript::ESLINT]).silent_on_success(),
    Runner::new(&["biome check", "biome lint", "biome ci"], Lint, JavaScript).sharing(LINTER).printing(&[javascript::BIOME]),
    Runner::new(&["biome format"], Format, JavaScript).sharing(LINTER).printing(&[javascript::BIOME]),
    Runner::new(&["oxlint"], Lint, JavaScript).options(&[(Setting, "-D= -W= -A=")]).sharing(LINTER).printing(&[javascript::OXLINT]),
    Runner::new(&["markdownlint-cli2", "markdownlint"], Lint, JavaScript).sharing(LINTER).printing(&[javascript::MARKDOWNLINT]),
    Runner::new(&["deno lint"], Lint, JavaScript).sharing(LINTER),
    Runner::new(&["deno check"], Typecheck, JavaScript).sharing(LINTER),
    Runner::new(&["deno fmt"], Format, JavaScript).by_default(Plain::Rewrites).sharing(FORMATTER),
    Runner::new(&["prettier"], Format, JavaScript)
        .by_default(Plain::Queries)
        .options(&[(Checks, "-c -l --list-different"), (Rewrites, "-w --write")])
        .sharing(FORMATTER)
        .printing(&[javascript::PRETTIER]),
    Runner::new(&["tsc", "vue-tsc", "tsgo"], Typecheck, JavaScript)
        .options(&[(Part, "-p= --project="), (RunsNothing, "-v --init --all --showConfig --listFilesOnly --noCheck --clean --dry"), (Watches, "-w --watch"), (Setting, "-b --build --noEmit --skipLibCheck --strict --pretty= --target= --module= --moduleResolution= --lib= --outDir=")])
        .printing(&[javascript::TSC])
        .silent_on_success(),
    Runner::new(&["vite build"], Build, JavaScript).options(&[(Watches, "-w --watch"), (Setting, "--mode= --outDir=")]).printing(&[javascript::VITE]),
    Runner::new(&["next build"], Build, JavaScript),
    Runner::new(&["ng build"], Build, JavaScript).options(&[(Watches, "--watch")]),
    Runner::new(&["bun build"], Build, JavaScript).options(&[(Watches, "--watch"), (Setting, "--outdir= --outfile= --target=")]),

    // Go
    Runner::new(&["go test"], Test, Go).taking(Operands::Packages).options(&[(RunsNothing, "-c")]).sharing(GO).printing(&[go::TEST]),
    Runner::new(&["gotestsum"], Test, Go)
        .taking(Operands::Packages)
        .options(&[(Part, "--packages="), (Watches, "--watch"), (Setting, "-f= --format= --junitfile= --jsonfile= --rerun-fails")])
        .sharing(GO)
        .printing(&[go::GOTESTSUM]),
    Runner::new(&["go vet"], Lint, Go).taking(Operands::Packages).sharing(GO).printing(&[go::VET]).silent_on_success(),
    Runner::new(&["go build"], Build, Go).taking(Operands::Packages).sharing(GO).printing(&[go::BUILD]).silent_on_success(),
    Runner::new(&["golangci-lint run"], Lint, Go).options(&[(Setting, "-E= -D=")]).sharing(LINTER).printing(&[go::GOLANGCI_LINT]),
    Runner::new(&["staticcheck"], Lint, Go)
        .taking(Operands::Packages)
        .options(&[(RunsNothing, "-version -list-checks -explain="), (Setting, "-checks= -f=")])
        .sharing(GO)
        .printing(&[go::STATICCHECK])
        .silent_on_success(),
    Runner::new(&["gofmt", "gofumpt", "goimports"], Format, Go)
        .by_default(Plain::Queries)
        .options(&[(Checks, "-l -d"), (Rewrites, "-w"), (Setting, "-s -e")])
        .printing(&[go::GOFMT])
        .silent_on_success()
        .always_exiting_zero(),

    // Rust
    Runner::new(&["cargo nextest", "cargo nextest run", "cargo nextest r"], Test, Rust)
        .taking(Operands::TestNames)
        .options(&[(HidesFailure, "--no-tests="), (Setting, "-P= --retries=")])
        .sharing(CARGO)
        .printing(&[rust::NEXTEST]),
    Runner::new(&["cargo test", "cargo t", "cargo llvm-cov"], Test, Rust).taking(Operands::TestNames).sharing(CARGO).printing(&[rust::TEST]),
    Runner::new(&["cargo clippy"], Lint, Rust).sharing(CARGO).printing(&[rust::COMPILER]),
    Runner::new(&["cargo check", "cargo c"], Typecheck, Rust).sharing(CARGO).printing(&[rust::COMPILER]),
    Runner::new(&["cargo build", "cargo b"], Build, Rust).sharing(CARGO).printing(&[rust::COMPILER]),
    Runner::new(&["cargo fmt", "rustfmt"], Format, Rust).by_default(Plain::Rewrites).sharing(CARGO).printing(&[rust::RUSTFMT]).silent_on_success(),

    // Java
    Runner::new(&["mvn", "mvnw"], Test, Java)
        .taking(Operands::Goals)
        .options(&[
            (Filter, "-Dtest= -Dit.test= -Dgroups= -DexcludedGroups= -Dsurefire.excludes="),
            (Part, "-pl= --projects="),
            (Subset, "-rf= --resume-from= -DskipITs -N"),
            (Directory, "-f= --file="),
            (RunsNothing, "-v"),
            (SkipsTests, "-DskipTests -Dmaven.test.skip -Dmaven.test.skip.exec"),
            (HidesFailure, "-fn --fail-never -Dmaven.test.failure.ignore -DtestFailureIgnore"),
            (MaySelect, "-P="),
            (Setting, "-q -B -o -e -U -X -V -am -ntp -fae -ff -T= -s= --batch-mode --offline --no-transfer-progress --also-make -Dmaven.repo.local= -Dstyle.color="),
        ])
        .printing(&[java::MAVEN]),
    Runner::new(&["gradle", "gradlew"], Test, Java)
        .taking(Operands::Goals)
        .options(&[
            (Filter, "--tests="),
            (Directory, "-p= --project-dir="),
            (RunsNothing, "-v -m --dry-run --test-dry-run --status --stop"),
            (Watches, "-t --continuous"),
            (SkipsTests, "-x= --exclude-task="),
            (Setting, "-q -i -s --info --stacktrace --offline --no-daemon --daemon --parallel --continue --rerun --rerun-tasks --build-cache --no-build-cache --fail-fast --console= --warning-mode="),
        ])
        .printing(&[java::GRADLE]),

    // Ruby
    Runner::new(&["rspec"], Test, Ruby)
        .options(&[(Filter, "-e= -E= -t= -n --example= --tag= --only-failures --next-failure --exclude-pattern="), (Subset, "-P= --pattern="), (RunsNothing, "-v --dry-run --init"), (HidesFailure, "--failure-exit-code="), (Setting, "-b -f= -r= -I= -o= --format= --require= --order= --seed= --fail-fast --backtrace --profile")])
        .printing(&[ruby::RSPEC]),
    Runner::new(&["rails test", "rails t", "minitest"], Test, Ruby)
        .options(&[(Filter, "-n= -i= --name= --exclude="), (Setting, "-v -b -f -s= --seed= --fail-fast")])
        .printing(&[ruby::MINITEST]),
    Runner::new(&["rubocop", "standardrb"], Lint, Ruby)
        .options(&[(Rewrites, "-a -A -x --autocorrect --autocorrect-all --auto-correct"), (RunsNothing, "-v -L --show-cops"), (Setting, "--only= --except=")])
        .sharing(LINTER)
        .printing(&[ruby::RUBOCOP]),

    // Other languages, of which only the exit code is read.
    Runner::new(&["phpunit"], Test, Any).options(&[(Filter, "--filter="), (RunsNothing, "--list-tests")]),
    Runner::new(&["ctest"], Test, Any).options(&[(Filter, "-R= -E="), (RunsNothing, "-N"), (Setting, "--output-on-failure")]),
    Runner::new(&["dotnet test"], Test, Any).options(&[(Filter, "--filter="), (RunsNothing, "-t --list-tests")]),
    Runner::new(&["swift test"], Test, Any).options(&[(Filter, "--filter= --skip="), (RunsNothing, "-l --list-tests")]),
    Runner::new(&["mix test"], Test, Any),
    Runner::new(&["bazel test"], Test, Any),

    // Runners of scripts and targets, whose kind comes from the name.
    Runner::new(&["npm", "npm run", "npm run-script"], Other, JavaScript)
        .taking(Operands::Script)
        .options(&[(Part, "-w= --workspace="), (Directory, "-C= --prefix="), (Widens, "-ws --workspaces"), (HidesFailure, "--if-present"), (RunsNothing, "-v"), (Setting, "-s -q --loglevel=")])
        .sharing(JAVASCRIPT_TESTS),
    Runner::new(&["npm", "pnpm", "pnpm run", "pnpm exec", "bun", "bun run", "yarn", "yarn run", "yarn workspaces run", "yarn workspaces foreach", "yarn workspaces foreach run", "deno task", "lerna run"], Other, JavaScript)
        .taking(Operands::Script)
        .options(&[(Part, "-F= --filter= --scope="), (Directory, "-C= --dir= --cwd="), (Widens, "-r -A --recursive --workspaces --all"), (HidesFailure, "--if-present"), (Setting, "-s -w --workspace-root --bun --parallel --stream --no-bail --elide-lines= --env-file=")])
        .sharing(JAVASCRIPT_TESTS),
    Runner::new(&["turbo", "turbo run"], Other, JavaScript)
        .taking(Operands::Targets)
        .options(&[(Part, "-F= --filter="), (Subset, "--affected"), (Directory, "--cwd="), (RunsNothing, "--dry --dry-run --graph"), (Setting, "--force --continue --parallel --concurrency= --output-logs= --log-order= --ui=")])
        .sharing(JAVASCRIPT_TESTS),
    Runner::new(&["nx", "nx run", "nx run-many"], Other, JavaScript)
        .taking(Operands::Targets)
        .options(&[(Names, "-t= --target= --targets="), (Part, "-p= --projects="), (Setting, "--all --skip-nx-cache --parallel= --output-style=")])
        .sharing(JAVASCRIPT_TESTS),
    Runner::new(&["make", "gmake"], Other, Any)
        .taking(Operands::Targets)
        .options(&[(Directory, "-C= --directory="), (RunsNothing, "-n -q -t -v --dry-run --just-print --question --touch"), (HidesFailure, "-i --ignore-errors"), (Silences, "-s --silent --quiet"), (Setting, "-k -B -j -j* -f= --file= --jobs --keep-going --no-print-directory")]),
    Runner::new(&["just"], Other, Any)
        .taking(Operands::Targets)
        .options(&[(Directory, "-d= --working-directory="), (RunsNothing, "-n -l -s --dry-run --list --show --summary --dump"), (Setting, "-q -f= --justfile=")])
        .sharing(SCRIPT),
    Runner::new(&["task"], Other, Any)
        .taking(Operands::Targets)
        .options(&[(Directory, "-d= --dir="), (RunsNothing, "-n -l -a --dry --list-all --summary --status"), (Watches, "-w"), (Setting, "-s -f -p -t= --force --parallel --taskfile=")])
        .sharing(SCRIPT),
    Runner::new(&["mise", "mise run", "mise r"], Other, Any)
        .taking(Operands::Targets)
        .options(&[(Directory, "-C= --cd="), (RunsNothing, "-n"), (Setting, "-f -j= -E= --force --raw --jobs= --output=")])
        .sharing(SCRIPT),
    Runner::new(&["rake"], Other, Ruby)
        .taking(Operands::Targets)
        .options(&[(Directory, "-C="), (RunsNothing, "-n -T -D -P -W -V --dry-run --tasks"), (Setting, "-t -s -q -f= --trace")]),
    Runner::new(&["pre-commit", "pre-commit run", "prek", "prek run"], Other, Any)
        .taking(Operands::Hook)
        .options(&[(Widens, "-a --all-files"), (Part, "--files="), (RunsNothing, "--dry-run"), (Setting, "-v -c= --config= --hook-stage= --from-ref= --to-ref= --show-diff-on-failure")]),
    Runner::new(&["lefthook", "lefthook run"], Other, Any).taking(Operands::Hook).options(&[(Widens, "--all-files")]),
];
