//! Java and Kotlin.

mod builds;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::identifier_after;
use crate::test_files::SourcePath;

pub(crate) static JAVA: Language = Language {
    name: "Java",
    extensions: &["java", "kt"],
    is_test_file,
    is_compiled: true,
    is_copied_by_builds: false,
    test_attributes: &["@Test", "@ParameterizedTest"],
    test_name,
    is_skip,
    assertions: &["assert", "Assert.", "Assertions."],
    suppressions: &["@SuppressWarnings", "@Suppress(", "@file:Suppress("],
    waits: &["Thread.sleep(", "@RetryingTest"],
    configuration_files: &["pom.xml", "build.gradle"],
    leaving_out: &[
        "-DskipTests",
        "<skipTests>true",
        "maven.test.skip",
        "excludeTestsMatching",
        "test.enabled = false",
    ],
    ignoring_failures: &[
        "ignoreFailures = true",
        "testFailureIgnore>true",
        "test.failure.ignore",
    ],
    thresholds: &["<minimum>"],
    test_commands: &["mvn test"],
    option_variables: &["MAVEN_ARGS"],
    runners: &[&builds::MAVEN, &builds::GRADLE],
    ..Language::PLAIN
};

fn is_test_file(path: &SourcePath<'_>) -> bool {
    let stem = path.stem;
    let is_helper = ["Util", "Help", "Config", "Data", "Base", "Fixture"]
        .iter()
        .any(|word| stem.contains(word));
    let has_prefix = stem
        .strip_prefix("Test")
        .is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let has_suffix = ["Test", "Tests", "IT"]
        .iter()
        .any(|suffix| stem.ends_with(suffix));
    (has_suffix || (has_prefix && !is_helper)) && !path.whole.contains("src/main/")
}

/// Kotlin's `fun` comes first, since a name in backticks may hold any word.
fn test_name(line: &str) -> Option<&str> {
    let from = |keyword| line.get(line.find(keyword)?..);
    let Some(function) = from("fun ").filter(|_| !line.starts_with("@DisplayName")) else {
        return identifier_after(from("void ")?, "void ");
    };
    match function.strip_prefix("fun `") {
        Some(quoted) => quoted.split_once('`').map(|(name, _)| name),
        None => identifier_after(function, "fun "),
    }
}

fn is_skip(line: &str) -> bool {
    pattern!(
        r"^(?:@Test +)?@(?:(?:(?:org\.junit|kotlin\.test)[\w.]*\.)?(?:Disabled|Ignore)\b|Test\(enabled *= *false)"
    )
    .is_in(line)
}

#[cfg(test)]
mod tests {
    use super::JAVA;
    use crate::edits::test_names;
    use crate::test_files::is_test_file;

    #[test]
    fn tests_and_skips_are_told_from_code_like_them() {
        assert!(is_test_file("src/test/kotlin/CartTest.kt"));
        assert!(!is_test_file("src/main/kotlin/Cart.kt"));
        let code = [
            "@Test",
            "fun `can avoid a refund`() {",
            "private fun fill() {",
            "@Test fun adds() = runTest {",
            "@Test",
            r#"@DisplayName("is fun to use")"#,
            "void totals() {",
        ];
        assert_eq!(
            test_names(&JAVA, &code.join("\n")),
            ["can avoid a refund", "adds", "totals"]
        );
        for line in ["@Ignore", "@kotlin.test.Ignore"] {
            assert!((JAVA.is_skip)(line), "{line}");
        }
        for line in ["@IgnoreExtraProperties", "@Test"] {
            assert!(!(JAVA.is_skip)(line), "{line}");
        }
    }
}
