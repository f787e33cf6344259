//! PHP.

mod composer;
mod pest;
mod phpstan;
mod phpunit;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::{identifier_after, title_after};
use crate::runners::runner::Meaning::{
    Filter, HidesFailure, MaySelect, Part, Rewrites, RunsNothing, Setting, Threshold, Watches,
};
use crate::runners::runner::Options;
use crate::shell::invocation::Launcher;

pub(crate) static PHP: Language = Language {
    name: "PHP",
    extensions: &["php"],
    is_test_file: |path| path.stem.ends_with("Test"),
    is_copied_by_builds: false,
    // Only `#[Test]` is an attribute. The others are the line that names the test.
    test_attributes: &[
        "#[Test]",
        "public function test",
        "function test",
        "it(",
        "test(",
    ],
    test_name,
    is_skip,
    only_markers: &["})->only()", "->only()"],
    assertions: &[
        "$this->assert",
        "$this->expectException",
        "self::assert",
        "static::assert",
        "$response->assert",
        "->assert",
        "expect(",
    ],
    suppressions: &["@phpstan-ignore", "@psalm-suppress", "phpcs:ignore"],
    waits: &["sleep(", "usleep("],
    configuration_files: &["phpunit.xml", "composer.json"],
    leaving_out: &["--exclude-group", "--exclude-testsuite"],
    test_commands: &["phpunit", "bin/pest", "artisan test", "composer test"],
    start_failures: &["Could not open input file", "find a composer.json file"],
    empty_run_exit_code: Some(1),
    prints_one_summary: true,
    runners_stand_in_for_scripts: true,
    queries: &[("composer", "show outdated why licenses validate")],
    launchers: &[Launcher {
        commands: &["composer exec"],
        directory_options: "-d --working-dir",
        ..Launcher::PLAIN
    }],
    runners: &[
        &phpunit::PHPUNIT,
        &pest::PEST,
        &pest::ARTISAN,
        &phpstan::PHPSTAN,
        &composer::COMPOSER,
        &composer::OTHER_COMMANDS,
    ],
    ..Language::PLAIN
};

/// PHPUnit's options. Pest, Artisan and Composer's scripts hand them on. `-d` is also PHP's own.
const PHP_TESTS: Options = &[
    (
        Filter,
        "--filter= --exclude-filter= --group= --exclude-group= --exclude-testsuite= --covers= \
         --uses= --dirty --retry --shard=",
    ),
    (Part, "--testsuite="),
    (
        RunsNothing,
        "--list-* --todos --init --generate-configuration --migrate-configuration \
         --check-version --atleast-version= --warm-coverage-cache",
    ),
    (Watches, "--watch"),
    (HidesFailure, "--do-not-fail-on-empty-test-suite"),
    (Threshold, "--min= --fail-on-*"),
    (Rewrites, "--update-snapshots"),
    (MaySelect, "-c= --configuration="),
    (
        Setting,
        "-v -p -d= --testdox --colors* --ansi --no-ansi --compact --parallel --processes= --bail \
         --stop-on-* --display-* --coverage --coverage-text --coverage-html= --coverage-clover= \
         --no-coverage --no-progress --log-junit= --order-by= --bootstrap= --profile",
    ),
];

fn test_name(line: &str) -> Option<&str> {
    title_after(line, &["it", "test"])
        .or_else(|| identifier_after(line.get(line.find("function ")?..)?, "function "))
}

/// Only a `skip` with no number is Pest's: a query or a collection has `->skip(10)`.
fn is_skip(line: &str) -> bool {
    pattern!(
        r#"^(?:(?:\$this->|self::|static::)markTest(?:Skipped|Incomplete)\(|(?:\}\)|(?:it|test)\(.*\))?->(?:skip|todo)\((?:\)|["']|true))"#
    )
    .is_in(line)
}

#[cfg(test)]
mod tests {
    use super::PHP;
    use crate::edits::test_names;
    use crate::test_files::is_test_file;

    #[test]
    fn tests_and_skips_are_told_from_code_like_them() {
        assert!(is_test_file("tests/Unit/CartTest.php"));
        assert!(!is_test_file("tests/TestCase.php"));
        let code = [
            "public function testAdds(): void",
            "private function fill()",
            "#[Test]",
            "public function refunds(): void",
            "it('totals', function () {",
        ];
        assert_eq!(
            test_names(&PHP, &code.join("\n")),
            ["testAdds", "refunds", "totals"]
        );
        for line in ["$this->markTestSkipped('later');", "})->skip();"] {
            assert!((PHP.is_skip)(line), "{line}");
        }
        for line in ["->skip(10)", "})->skip($offset);"] {
            assert!(!(PHP.is_skip)(line), "{line}");
        }
    }
}
