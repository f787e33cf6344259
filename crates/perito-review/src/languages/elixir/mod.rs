//! Elixir.

mod exunit;
mod linters;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::title_after;

pub(crate) static ELIXIR: Language = Language {
    name: "Elixir",
    extensions: &["ex", "exs"],
    is_test_file: |path| path.whole.ends_with("_test.exs"),
    is_compiled: true,
    is_copied_by_builds: false,
    test_name: |line| title_after(line, &["test", "property"]),
    is_skip,
    assertions: &["assert", "refute"],
    suppressions: &["credo:disable-for-", "@dialyzer {:nowarn_function"],
    waits: &["Process.sleep(", ":timer.sleep("],
    configuration_files: &["test_helper.exs"],
    leaving_out: &["ExUnit.start(exclude:", "ExUnit.configure(exclude:"],
    test_commands: &["mix test"],
    start_failures: &["Could not find a Mix.Project", "** (Mix) The task \""],
    empty_run_exit_code: Some(1),
    reports_empty_targets: true,
    queries: &[("mix", "help deps deps.tree hex.info hex.outdated")],
    runners: &[
        &exunit::TEST,
        &linters::COMPILE,
        &linters::CREDO,
        &linters::FORMAT,
        &linters::QUERIES,
    ],
    ..Language::PLAIN
};

fn is_skip(line: &str) -> bool {
    pattern!(r#"^@(?:module|describe)?tag[ (]+(?::skip\b|skip: *(?:true|"))"#).is_in(line)
}

#[cfg(test)]
mod tests {
    use super::ELIXIR;
    use crate::edits::test_names;
    use crate::test_files::is_test_file;

    #[test]
    fn tests_and_skips_are_told_from_code_like_them() {
        assert!(is_test_file("test/cart_test.exs"));
        assert!(!is_test_file("test/test_helper.exs"));
        let code = [r#"describe "cart" do"#, r#"test "adds", %{cart: cart} do"#];
        assert_eq!(test_names(&ELIXIR, &code.join("\n")), ["adds"]);
        for line in ["@tag :skip", r#"@moduletag skip: "later""#] {
            assert!((ELIXIR.is_skip)(line), "{line}");
        }
        for line in ["@tag :skip_login", "@tag skip: false"] {
            assert!(!(ELIXIR.is_skip)(line), "{line}");
        }
    }
}
