//! Commands and lines of output, each with what it must be taken for.

use super::check::{CheckCommand, CheckKind, Recognised};
use super::recognise::recognise;
use super::summaries::summaries;
use crate::shell::invocation::Invocation;

fn recognised(command: &str) -> Recognised {
    let words = shlex::split(command).unwrap();
    Invocation::of(&words).map_or(Recognised::Other, |invocation| recognise(&invocation))
}

fn describe(check: &CheckCommand) -> String {
    let selection = &check.selection;
    let mut words = vec![format!(
        "{}: {:?} {:?}",
        check.runner, check.kind, selection.scope
    )];
    words.extend(selection.parts.iter().cloned());
    if !selection.directory.is_empty() {
        words.push(format!("in {}", selection.directory));
    }
    for (is_so, note) in [
        (check.exit_zero_is_no_proof, "no-proof"),
        (check.rewrites_files, "rewrites"),
    ] {
        if is_so {
            words.push(note.to_owned());
        }
    }
    words.join(" ")
}

fn assert_checks(cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (command, expected) in cases {
        let found = match recognised(command) {
            Recognised::Checks(checks) => {
                checks.iter().map(describe).collect::<Vec<_>>().join("; ")
            }
            other => format!("{other:?}"),
        };
        if found != *expected {
            faults.push(format!("`{command}` is `{found}`, not `{expected}`"));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn assert_all(expected: &str, commands: &[&str]) {
    assert_checks(
        &commands
            .iter()
            .map(|command| (*command, expected))
            .collect::<Vec<_>>(),
    );
}

#[test]
fn launchers_are_seen_through() {
    assert_all(
        "pytest: Test Whole",
        &[
            "CI=1 python3 -m pytest",
            "uv run --with pytest-cov pytest",
            "uv --quiet run python -m pytest",
            "uvx pytest@8",
            "poetry run pytest",
            "mise exec python@3.12 -- pytest",
            "mise x -- uv run pytest",
            "timeout -k 5 60 pytest",
            "env -u HOME A=1 nice -n 5 time pytest",
            "sudo -u ci pytest",
            "dotenv -e .env -- pytest",
            "direnv exec . pytest",
            "nix develop .#ci -c pytest",
            "rtk test pytest",
            "perito run -- pytest",
            "op run --env-file=.env -- uv run pytest",
            "coverage run -m pytest",
            ".venv/bin/pytest",
            "pytest.exe",
        ],
    );
    assert_all(
        "jest: Test Whole",
        &[
            "npx --yes jest",
            "bunx jest",
            "pnpm exec jest",
            "corepack yarn jest",
            "npm exec -- jest",
            "bun run jest",
            "./node_modules/.bin/jest",
        ],
    );
    assert_all(
        "Other",
        &[
            "command -v pytest",
            "which pytest",
            "git log -- pytest",
            "grep -r -- jest src",
            "echo -- pytest",
            "cargo run -- pytest",
            "pip install pytest",
            "uv add pytest",
            "unknown -- other",
        ],
    );
}

#[test]
fn launchers_tell_their_folder_and_whether_they_are_known() {
    for (command, directory, is_wrapped) in [
        ("env -C api pytest", Some("api"), false),
        ("uv run --directory=api pytest", Some("api"), false),
        ("uv --directory api run pytest", Some("api"), false),
        ("pnpm -C web exec jest", Some("web"), false),
        ("perito run -- pytest", None, false),
        ("rtk pytest", None, true),
        ("rtk test pytest", None, true),
        ("doppler run -- pytest", None, true),
    ] {
        let words = shlex::split(command).unwrap();
        let invocation = Invocation::of(&words).unwrap();
        assert_eq!(
            (invocation.directory, invocation.is_wrapped),
            (directory, is_wrapped),
            "{command}"
        );
    }
}

#[test]
fn runs_that_check_nothing_are_queries() {
    assert_all(
        "Query",
        &[
            "pytest -V",
            "pytest --co -q",
            "pytest -qh",
            "jest --showConfig",
            "jest --watchAll",
            "vitest list",
            "vitest --watch",
            "playwright test --list",
            "tsc -v",
            "tsc --noEmit -w",
            "go test -list . ./...",
            "go test -c",
            "cargo test --no-run",
            "cargo test -- --list",
            "cargo nextest list",
            "gradle test -m",
            "mvn -v",
            "rspec --dry-run",
            "tox -l",
            "make -n test",
            "npm run test:watch",
            "npm test -- --listTests",
            "ruff --version",
            "golangci-lint run --help",
            "./scripts/test.sh --help",
            "turbo run test --dry-run=json",
            "pre-commit --version",
        ],
    );
    assert_all(
        "Other",
        &[
            "npm ci",
            "npm install jest",
            "npm run test:setup",
            "pnpm add -D vitest",
            "bun run dev",
            "bun scripts/test-load.ts",
            "node server.js",
            "node --check a.js",
            "make clean",
            "mise install",
            "pre-commit install",
            "mvn clean",
            "go mod tidy",
            "bash /tmp/test.sh",
            "bash -n test.sh",
            "test -f a",
        ],
    );
}

#[test]
fn formatters_check_only_when_asked() {
    assert_all(
        "Rewrite",
        &[
            "cargo fmt",
            "ruff format .",
            "black .",
            "prettier --write .",
            "gofmt -l -w .",
            "go fmt ./...",
            "biome format --write .",
            "mise run fmt",
            "npm run codegen",
            "mvn spotless:apply",
        ],
    );
    assert_checks(&[
        ("cargo fmt --all -- --check", "cargo fmt: Format Whole"),
        ("ruff format --check .", "ruff format: Format Whole"),
        ("gofmt -l .", "gofmt: Format Whole no-proof"),
        ("npm run format:check", "npm format:check: Format Whole"),
        ("npm run format -- --check", "npm format: Format Whole"),
        ("eslint . --fix", "eslint: Lint Whole rewrites"),
        ("bun run lint:fix", "npm lint:fix: Lint Whole rewrites"),
    ]);
}

#[test]
fn arguments_choose_the_scope() {
    assert_checks(&[
        ("pytest -xvs --tb short -n 4 .", "pytest: Test Whole"),
        ("pytest --ignore=node_modules", "pytest: Test Whole"),
        ("pytest tests/", "pytest: Test Part tests"),
        (
            "pytest tests/test_cart.py",
            "pytest: Test Filtered tests/test_cart.py",
        ),
        ("pytest -qk refund", "pytest: Test Filtered"),
        ("pytest -qkrefund", "pytest: Test Filtered"),
        ("pytest --only-fast", "pytest: Test Unknown"),
        ("pytest $FILES", "pytest: Test Unknown $FILES"),
        ("xargs pytest", "pytest: Test Unknown"),
        ("PYTEST_ADDOPTS=--lf pytest", "pytest: Test Unknown"),
        (
            "python -m unittest discover -s tests",
            "unittest: Test Part tests",
        ),
        (
            "python -m unittest tests.test_cart",
            "unittest: Test Filtered tests.test_cart",
        ),
        (
            "python manage.py test cart",
            "manage.py test: Test Unknown cart",
        ),
        ("jest --watchAll=false", "jest: Test Whole"),
        ("vitest run cart", "vitest: Test Filtered cart"),
        ("pnpm --filter web exec vitest run", "vitest: Test Part web"),
        ("node --test", "node --test: Test Whole"),
        ("go test", "go test: Test Part ."),
        ("go test -race -count=1 ./...", "go test: Test Whole"),
        (
            "go -C api test ./cart/...",
            "go test: Test Part cart in api",
        ),
        ("go test -run TestRefund ./...", "go test: Test Filtered"),
        (
            "cargo +nightly test --workspace -- --nocapture",
            "cargo test: Test Whole",
        ),
        ("cargo test refund", "cargo test: Test Filtered"),
        ("cargo nextest run -p cart", "cargo nextest: Test Part cart"),
        (
            "cargo test --manifest-path api/Cargo.toml",
            "cargo test: Test Whole in api",
        ),
        ("mvn -q clean verify", "mvn: Test Whole"),
        ("mvn test -Dtest=CartTest", "mvn: Test Filtered"),
        ("./gradlew :cart:test", "gradle: Test Part cart"),
        (
            "bundle exec rspec spec/cart_spec.rb:12",
            "rspec: Test Filtered spec/cart_spec.rb:12",
        ),
        ("bin/rails test", "rails test: Test Whole"),
    ]);
}

#[test]
fn names_give_the_kind_of_scripts_and_targets() {
    assert_checks(&[
        ("bun test", "bun test: Test Whole"),
        ("bun run test", "npm test: Test Whole"),
        ("pnpm -s test -- --run", "npm test: Test Whole"),
        ("npm t -- -t refund", "npm test: Test Filtered"),
        ("npm run test:unit", "npm test:unit: Test Part"),
        ("npm run test:changed", "npm test:changed: Test Unknown"),
        (
            "npm --prefix web run check-types",
            "npm check-types: Typecheck Whole in web",
        ),
        ("npm run build:test", "npm build:test: Build Whole"),
        ("npm run ci", "npm ci: Other Whole"),
        ("yarn workspace web test", "npm test: Test Part web"),
        ("mise run test:ci", "mise test:ci: Test Whole"),
        (
            "mise run lint ::: test",
            "mise lint: Lint Whole; mise test: Test Whole",
        ),
        (
            "make -j4 lint test",
            "make lint: Lint Whole; make test: Test Whole",
        ),
        ("make test TEST=refund", "make test: Test Filtered"),
        (
            "just test test_refund",
            "just test: Test Filtered test_refund",
        ),
        ("turbo run test --filter=web", "turbo test: Test Part web"),
        ("nx run-many -t test", "nx test: Test Whole"),
        ("nx affected --target=test", "nx test: Test Part"),
        ("just test -s", "just test: Test Whole"),
        ("mise run test -- -n 4", "mise test: Test Unknown"),
        ("npm test -- -v", "npm test: Test Unknown"),
        ("npm run build:dev", "npm build:dev: Build Unknown"),
        ("npm run test:ui", "Other"),
        ("pnpm --filter=web exec jest", "jest: Test Part web"),
        ("tox -- -k refund", "tox: Test Filtered"),
        ("tox", "tox: Test Whole"),
        (
            "tox -e py312,lint",
            "tox test: Test Whole; tox lint: Lint Whole",
        ),
        ("nox -s docs", "Other"),
        ("pre-commit run --all-files", "pre-commit: Other Whole"),
        ("pre-commit run mypy", "pre-commit mypy: Typecheck Whole"),
        ("./scripts/test.sh", "script test: Test Whole"),
        ("bash scripts/verify.sh", "script verify: Other Whole"),
        ("mvn package -DskipTests", "mvn: Build Whole"),
        ("mvn package -DskipTests=false", "mvn: Test Whole"),
        ("gradle build -x test", "gradle: Build Whole"),
        ("gradle build -x javadoc", "gradle: Test Whole"),
        ("mvn checkstyle:check", "mvn: Lint Whole"),
    ]);
    assert_eq!(
        CheckKind::from_name("typeCheck"),
        Some(CheckKind::Typecheck)
    );
    assert_eq!(CheckKind::from_name("latest"), None);
}

#[test]
fn options_that_hide_a_failure_are_noticed() {
    assert_checks(&[
        ("ruff check --exit-zero", "ruff check: Lint Whole no-proof"),
        (
            "golangci-lint run --issues-exit-code 0",
            "golangci-lint run: Lint Whole no-proof",
        ),
        (
            "golangci-lint run --issues-exit-code=2",
            "golangci-lint run: Lint Whole",
        ),
        ("npm run test --if-present", "npm test: Test Whole no-proof"),
        (
            "vitest run --passWithNoTests",
            "vitest: Test Whole no-proof",
        ),
        ("make -i test", "make test: Test Whole no-proof"),
        (
            "mvn test -Dmaven.test.failure.ignore=true",
            "mvn: Test Whole no-proof",
        ),
    ]);
}

#[test]
fn summaries_are_told_from_lines_like_them() {
    let mut faults = Vec::new();
    for (command, output, expected) in [
        (
            "npm test",
            "[queue] Task 2 failed: boom\n 40 pass\n 0 fail",
            "Test Passed",
        ),
        ("npm test", "2 failed\n3 failed logins\n1 failing\nOK", ""),
        (
            "npm test",
            "Tests: 2 failed, 3 passed, 5 total",
            "Test Failed",
        ),
        (
            "npm test",
            "a test:  4 pass\na test:  1 fail\nb test:  9 pass\nb test:  0 fail",
            "Test Failed",
        ),
        (
            "npm test",
            " 40 pass\n 0 fail\nerror: script \"lint\" exited with code 1",
            "Test Passed, Lint Failed",
        ),
        ("npm test", "error: script \"start\" exited with code 1", ""),
        ("bun test", " 40 pass", "Test PassedInPart"),
        (
            "bun test",
            " 0 fail\n 80 expect() calls\nRan 40 tests across 2 files.",
            "Test Passed",
        ),
        (
            "jest",
            "Tests:       1 passed, 1 total",
            "Test PassedInPart",
        ),
        ("pytest", " 40 pass\n 1 fail", ""),
        ("pytest", "1 failed, 9 passed in 1s", "Test Failed"),
        (
            "pytest",
            "12:=== 9 passed in 61.20s (0:01:01) ===",
            "Test Passed",
        ),
        (
            "pytest",
            "FAILED test_a.py::test_a\n1 failed in 1s\n=== 1 passed in 1s ===",
            "Test Failed",
        ),
        (
            "go test ./...",
            "    --- FAIL: TestInner (0.00s)\nok  \tshop\t0.1s",
            "Test Passed",
        ),
        (
            "go build ./...",
            "cart.go:1:1: unchecked error (errcheck)",
            "",
        ),
        (
            "mise run lint",
            "[lint] Finished in 3.0ms\nFinished in 2.27s",
            "Lint Passed",
        ),
        ("mise run lint", "[lint:docs] Finished in 3.0ms", ""),
        ("bun run typecheck", "$ tsc --noEmit || true", ""),
        (
            "pnpm lint",
            "[ELIFECYCLE] Command failed with exit code 1.",
            "Lint Failed",
        ),
        (
            "pnpm lint",
            "All checks passed!\n[ELIFECYCLE] Command failed with exit code 1.",
            "Lint Passed, Lint PassedInPart",
        ),
        ("mise run test", "FAIL", "Test Failed"),
        ("git push", "FAIL", ""),
        (
            "git push",
            "Build......Passed\nTest......Passed",
            "Test Passed, Build Passed",
        ),
        (
            "git commit",
            "python tests naming......Passed\ncheck yaml......Passed",
            "",
        ),
        (
            "make check",
            "make: *** [Makefile:9: cart.o] Error 1",
            "Other Failed",
        ),
        (
            "dotnet test",
            "Test summary: total: 1, failed: 0, succeeded: 1, skipped: 0, duration: 3.2s\nBuild succeeded in 9.4s",
            "Test Passed",
        ),
        (
            "dotnet test",
            "Test summary: total: 1, failed: 0, succeeded: 1, skipped: 0, duration: 3.2s\nBuild failed with 1 error(s) in 9.4s",
            "Test Failed",
        ),
        (
            "bats test",
            "1..3\nok 1 totals\nok 2 sums",
            "Test PassedInPart",
        ),
        (
            "swift test",
            "Build complete! (1s)\nTest Case 'A.testB' started\n◇ Test run started.\n✔ Test c() passed after 0.1 seconds.\n✔ Test run with 1 test passed after 0.1 seconds.",
            "Test PassedInPart",
        ),
        (
            "make test",
            "+2: All tests passed, I think\n3 tests, 0 failures\nNo issues found!\nok 1 totals",
            "",
        ),
        (
            "composer test",
            "OK (1 test, 1 assertion)\nScript phpstan handling the test event returned with error code 1",
            "Test Passed, Test Failed",
        ),
        (
            "golangci-lint run",
            "2 issues:\n* errcheck: 2",
            "Lint Failed",
        ),
    ] {
        let check = match recognised(command) {
            Recognised::Checks(mut checks) => checks.pop(),
            _ => None,
        };
        let found: Vec<_> = summaries(check.as_ref(), output)
            .iter()
            .map(|summary| format!("{:?} {:?}", summary.kind, summary.outcome))
            .collect();
        if found.join(", ") != expected {
            faults.push(format!("`{command}` printing {output:?} gives {found:?}"));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn commands_of_dart_swift_dotnet_php_elixir_and_bats_are_recognised() {
    assert_checks(&[
        ("bats -r test", "bats: Test Part test"),
        ("bats test/cart.bats", "bats: Test Filtered test/cart.bats"),
        ("bats -f refund .", "bats: Test Filtered"),
        ("fvm flutter test --coverage", "flutter test: Test Whole"),
        ("dart test -N refund", "dart test: Test Filtered"),
        ("flutter analyze --no-pub", "flutter analyze: Lint Whole"),
        (
            "dart format -o none --set-exit-if-changed .",
            "dart format: Format Whole",
        ),
        ("dart format .", "Rewrite"),
        ("swift build -c release", "swift build: Build Whole"),
        (
            "xcrun swift test --filter Cart",
            "swift test: Test Filtered",
        ),
        ("swift test list", "Query"),
        (
            "xcodebuild -scheme Shop -destination 'name=iPhone 17' clean test",
            "xcodebuild test: Test Part Shop",
        ),
        (
            "xcodebuild test -only-testing:ShopTests/CartTests",
            "xcodebuild test: Test Filtered",
        ),
        (
            "dotnet test -c Release --no-build -v:q",
            "dotnet test: Test Whole",
        ),
        (
            "dotnet test --filter Name~Refund",
            "dotnet test: Test Filtered",
        ),
        ("dotnet test --list-tests", "Query"),
        ("dotnet build", "dotnet build: Build Whole"),
        (
            "php -d memory_limit=1G vendor/bin/phpunit",
            "phpunit: Test Whole",
        ),
        ("./vendor/bin/pest --parallel", "pest: Test Whole"),
        (
            "php artisan test --testsuite=Unit",
            "php artisan test: Test Part Unit",
        ),
        ("php artisan migrate", "Other"),
        (
            "composer test -- --filter refund",
            "composer test: Test Filtered",
        ),
        ("composer run-script lint", "composer lint: Lint Whole"),
        ("composer require --dev phpunit/phpunit", "Other"),
        ("composer validate", "Other"),
        (
            "phpstan analyse --generate-baseline",
            "phpstan: Typecheck Whole no-proof",
        ),
        ("phpstan clear-result-cache", "Other"),
        ("MIX_ENV=test mix test --trace", "mix test: Test Whole"),
        (
            "mix test test/cart_test.exs:3",
            "mix test: Test Filtered test/cart_test.exs:3",
        ),
        ("mix test --failed", "mix test: Test Filtered"),
        (
            "mix credo --mute-exit-status",
            "mix credo: Lint Whole no-proof",
        ),
        ("mix format --check-formatted", "mix format: Format Whole"),
        ("mix format", "Rewrite"),
    ]);
}

#[test]
fn node_runs_a_package_script_only_where_run_comes_first() {
    assert_checks(&[
        ("node --run test", "npm test: Test Whole"),
        ("node --run test -- -t refund", "npm test: Test Filtered"),
        ("node --run lint", "npm lint: Lint Whole"),
        ("node --run dev", "Other"),
        ("node test --run", "Other"),
    ]);
}
