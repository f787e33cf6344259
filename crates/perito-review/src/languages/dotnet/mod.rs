//! C#, with xUnit, NUnit or MSTest.

mod builds;
mod testing;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::identifier_after;
use crate::runners::runner::Meaning::{Part, Setting, Subset, Threshold};
use crate::runners::runner::Options;

pub(crate) static DOTNET: Language = Language {
    name: ".NET",
    extensions: &["cs"],
    is_test_file: |path| path.stem.ends_with("Tests") || path.stem.ends_with("Test"),
    is_compiled: true,
    is_copied_by_builds: false,
    test_attributes: &[
        "[Fact",
        "[Theory",
        "[Test]",
        "[Test,",
        "[Test(",
        "[TestCase",
        "[TestMethod",
        "[DataTestMethod",
    ],
    test_name,
    is_skip,
    assertions: &["Assert.", "CollectionAssert.", "StringAssert."],
    suppressions: &["#pragma warning disable", "[SuppressMessage("],
    waits: &["Thread.Sleep(", "Task.Delay(", "[Retry("],
    test_commands: &["dotnet test"],
    start_failures: &["error MSB1003", "error MSB1009", "error MSB1011"],
    reports_empty_targets: true,
    runners: &[&testing::TEST, &builds::BUILD],
    ..Language::PLAIN
};

const MSBUILD_OPTIONS: Options = &[
    (Part, "--project= --solution="),
    (Subset, "-f= --framework="),
    (Threshold, "-warnaserror --warnaserror"),
    (
        Setting,
        "-c= -v= -v:* -o= -r= -m -m:* --configuration= --verbosity= --output= --runtime= \
         --no-restore --no-incremental --nologo -nologo --tl* -tl* -clp:*",
    ),
];

fn test_name(line: &str) -> Option<&str> {
    ["void ", "Task "]
        .iter()
        .filter(|_| line.contains("public ") || !line.starts_with('['))
        .find_map(|kind| identifier_after(line.get(line.find(kind)?..)?, kind))
}

fn is_skip(line: &str) -> bool {
    pattern!(r#"^(?:\[.*\bSkip *= *"|\[(?:\w+, *)?Ignore\b|Assert\.(?:Ignore|Skip)\()"#).is_in(line)
}

#[cfg(test)]
mod tests {
    use super::DOTNET;
    use crate::edits::test_names;
    use crate::test_files::is_test_file;

    #[test]
    fn tests_and_skips_are_told_from_code_like_them() {
        assert!(is_test_file("Shop.Tests/CartTests.cs"));
        assert!(!is_test_file("Shop/Cart.cs"));
        let code = [
            "[Fact]",
            "public void Adds()",
            "private void Fill()",
            "[Theory]",
            r#"[InlineData("avoid it")]"#,
            "public async Task Refunds(string a)",
        ];
        assert_eq!(test_names(&DOTNET, &code.join("\n")), ["Adds", "Refunds"]);
        for line in [r#"[Fact(Skip = "later")]"#, r#"[Ignore("later")]"#] {
            assert!((DOTNET.is_skip)(line), "{line}");
        }
        for line in ["[IgnoreDataMember]", "Skip = 10,"] {
            assert!(!(DOTNET.is_skip)(line), "{line}");
        }
    }
}
