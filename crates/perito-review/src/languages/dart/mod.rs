//! Dart and Flutter.

mod linters;
mod testing;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::title_after;
use crate::shell::invocation::Launcher;

pub(crate) static DART: Language = Language {
    name: "Dart",
    extensions: &["dart"],
    is_test_file: |path| path.stem.ends_with("_test"),
    is_compiled: true,
    test_name: |line| title_after(line, &["test", "testWidgets"]),
    is_skip,
    only_markers: &["solo: true", "}, solo: true"],
    assertions: &["expect(", "expectLater(", "verify(", "verifyNever("],
    suppressions: &["// ignore: ", "// ignore_for_file: "],
    waits: &["sleep(", "Future.delayed(", "Future<void>.delayed("],
    configuration_files: &["dart_test.yaml"],
    leaving_out: &["exclude_tags", "--exclude-tags"],
    test_commands: &["dart test", "flutter test"],
    start_failures: &["No pubspec.yaml file found"],
    empty_run_exit_code: Some(79),
    prints_one_summary: true,
    queries: &[("flutter", "doctor devices")],
    launchers: &[Launcher {
        commands: &["fvm"],
        ..Launcher::PLAIN
    }],
    runners: &[
        &testing::DART_TEST,
        &testing::FLUTTER_TEST,
        &linters::DART_ANALYZE,
        &linters::FLUTTER_ANALYZE,
        &linters::FORMAT,
    ],
    ..Language::PLAIN
};

/// `skip: 1`, as in `blocTest`, passes over a value and not a test.
fn is_skip(line: &str) -> bool {
    pattern!(
        r#"^(?:@Skip\(|markTestSkipped\(|(?:(?:test\w*\(|group\(|\}).*, *)?skip: *(?:true|["']))"#
    )
    .is_in(line)
}

#[cfg(test)]
mod tests {
    use super::DART;
    use crate::edits::test_names;
    use crate::test_files::is_test_file;

    #[test]
    fn tests_and_skips_are_told_from_code_like_them() {
        assert!(is_test_file("test/cart_test.dart"));
        assert!(!is_test_file("test/helpers.dart"));
        let code = [
            "group('cart', () {",
            "test('adds', () {",
            "testWidgets('draws', (tester) async {",
        ];
        assert_eq!(test_names(&DART, &code.join("\n")), ["adds", "draws"]);
        for line in ["}, skip: 'later');", "skip: true,", "@Skip('later')"] {
            assert!((DART.is_skip)(line), "{line}");
        }
        for line in ["skip: 1,", "}, skip: false);", "load(skip: true);"] {
            assert!(!(DART.is_skip)(line), "{line}");
        }
    }
}
