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
    test_name: |line| identifier_after(line.get(line.find("void ")?..)?, "void "),
    is_skip,
    assertions: &["assert", "Assert.", "Assertions."],
    suppressions: &["@SuppressWarnings"],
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

fn is_skip(line: &str) -> bool {
    pattern!(
        r"^(?:@Test +)?@(?:(?:org\.junit[\w.]*\.)?(?:Disabled|Ignore)\b|Test\(enabled *= *false)"
    )
    .is_in(line)
}
