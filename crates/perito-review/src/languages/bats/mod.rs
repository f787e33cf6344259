//! Shell tests written for Bats.

mod testing;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::title_after;

pub(crate) static BATS: Language = Language {
    name: "Bats",
    extensions: &["bats"],
    is_test_file: |_| true,
    test_name: |line| title_after(line, &["@test"]),
    is_skip: |line| pattern!(r"(?:^|\{ +|; *then +)skip(?:$|;| +[^= ])").is_in(line),
    // A bare `[ ` would also match a list in another language.
    assertions: &[
        "assert",
        "refute",
        "[ \"$",
        "[[ \"$",
        "[ $status",
        "[[ $status",
        "[[ $output",
    ],
    waits: &["sleep ", "BATS_TEST_RETRIES="],
    test_commands: &["bats "],
    runners: &[&testing::BATS_RUNNER],
    ..Language::PLAIN
};

#[cfg(test)]
mod tests {
    use super::BATS;
    use crate::edits::test_names;
    use crate::test_files::is_test_file;

    #[test]
    fn tests_and_skips_are_told_from_code_like_them() {
        assert!(is_test_file("test/cart.bats"));
        assert!(!is_test_file("test/helper.bash"));
        let code = ["setup() {", r#"@test "adds a sale" {"#];
        assert_eq!(test_names(&BATS, &code.join("\n")), ["adds a sale"]);
        for line in ["skip", r#"skip "later""#] {
            assert!((BATS.is_skip)(line), "{line}");
        }
        for line in ["skip=1", "skip_header"] {
            assert!(!(BATS.is_skip)(line), "{line}");
        }
    }
}
