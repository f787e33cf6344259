//! Swift.

mod builds;
mod testing;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::identifier_after;
use crate::runners::runner::Meaning::{Directory, Filter, Part, RunsNothing, Setting};
use crate::runners::runner::Options;
use crate::shell::invocation::Launcher;

pub(crate) static SWIFT: Language = Language {
    name: "Swift",
    extensions: &["swift"],
    is_test_file: |path| {
        path.stem.ends_with("Tests")
            || (path.stem.ends_with("Test") && path.whole.contains("Tests/"))
    },
    is_compiled: true,
    is_copied_by_builds: false,
    // XCTest has no attribute, and goes by the function's name.
    test_attributes: &[
        "@Test",
        "@MainActor @Test",
        "func test",
        "@MainActor func test",
    ],
    test_name: |line| identifier_after(line.get(line.find("func ")?..)?, "func "),
    is_skip,
    assertions: &[
        "XCTAssert",
        "XCTFail(",
        "try XCTAssert",
        "#expect(",
        "try #require(",
    ],
    suppressions: &["swiftlint:disable"],
    waits: &["sleep(", "Thread.sleep(", "try await Task.sleep("],
    leaving_out: &["-skip-testing"],
    test_commands: &["swift test", "xcodebuild test"],
    start_failures: &["Could not find Package.swift"],
    empty_run_exit_code: Some(1),
    launchers: &[Launcher {
        commands: &["xcrun"],
        with_value: "--sdk -sdk --toolchain",
        ..Launcher::PLAIN
    }],
    runners: &[
        &testing::SWIFT_TEST,
        &testing::XCODEBUILD_TEST,
        &testing::QUERIES,
        &builds::SWIFT_BUILD,
        &builds::XCODEBUILD,
    ],
    ..Language::PLAIN
};

const PACKAGE_OPTIONS: Options = &[
    (Filter, "--filter= --skip= -s= --specifier="),
    (Part, "--target= --product= --test-product="),
    (Directory, "--package-path="),
    (
        RunsNothing,
        "-l --list-tests --show-bin-path --show-codecov-path --show-code-coverage-path",
    ),
    (
        Setting,
        "-v -q -c= -j= --configuration= --jobs= --parallel --no-parallel --num-workers= \
         --build-tests --skip-build --enable-code-coverage --scratch-path= --disable-sandbox \
         --xunit-output= --sanitize= -Xswiftc -warnings-as-errors",
    ),
];

const XCODE_OPTIONS: Options = &[
    (Filter, "-only-testing* -skip-testing*"),
    (Part, "-scheme= -target= -testPlan="),
    (
        RunsNothing,
        "-list -version -dry-run -enumerate-tests -showBuildSettings -showdestinations \
         -showTestPlans",
    ),
    (
        Setting,
        "-quiet -project= -workspace= -destination= -configuration= -sdk= -derivedDataPath= \
         -resultBundlePath= -enableCodeCoverage= -parallel-testing-enabled= \
         -skipPackagePluginValidation -skipMacroValidation -allowProvisioningUpdates",
    ),
];

fn is_skip(line: &str) -> bool {
    pattern!(
        r#"^(?:throw XCTSkip\(|try XCTSkip(?:If\(true|Unless\(false)|XCTExpectFailure\(|@(?:Test|Suite)\(.*\.(?:disabled\((?:\)|")|enabled\(if: *false))"#
    )
    .is_in(line)
}

#[cfg(test)]
mod tests {
    use super::SWIFT;
    use crate::edits::test_names;
    use crate::test_files::is_test_file;

    #[test]
    fn tests_and_skips_are_told_from_code_like_them() {
        assert!(is_test_file("Tests/ShopTests/CartTests.swift"));
        assert!(!is_test_file("Sources/Shop/SpeedTest.swift"));
        let code = [
            "func setUp() {",
            "func testAdds() throws {",
            r#"@Test("Refunds")"#,
            "func refunds() {",
            "@Test func totals() {",
        ];
        assert_eq!(
            test_names(&SWIFT, &code.join("\n")),
            ["testAdds", "refunds", "totals"]
        );
        for line in [
            r#"throw XCTSkip("later")"#,
            r#"@Test(.disabled("later")) func a() {"#,
        ] {
            assert!((SWIFT.is_skip)(line), "{line}");
        }
        for line in ["@Test(.disabled(if: isCI))", ".disabled(true)"] {
            assert!(!(SWIFT.is_skip)(line), "{line}");
        }
    }
}
