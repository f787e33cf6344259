//! Recognises single lines of test code in Python, JavaScript, Go, Rust, Java and Ruby. Every function
//! takes a line without its indentation, and goes by how the line starts, so that a comment or a
//! string that mentions a marker does not count.

use perito_encoding::js_regex::pattern;

use crate::review::test_files::Language;

/// The lines that are neither blank nor comments, without their indentation.
pub(super) fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !is_comment(line))
}

/// Whether two texts differ only in comments and in the layout that a formatter chooses.
pub(super) fn is_same_code(path: &str, old: &str, new: &str) -> bool {
    // In Python, the indentation is part of the code.
    if path.ends_with(".py") {
        let lines = |text| {
            str::lines(text)
                .map(str::trim_end)
                .filter(|line| !line.is_empty() && !is_comment(line.trim_start()))
        };
        return lines(old).eq(lines(new));
    }
    let tokens = |text: &str| {
        let mut tokens = String::new();
        for line in code_lines(text) {
            let code = match line.split_once(" //") {
                Some((code, _)) if !code.contains(['"', '\'', '`']) => code,
                _ => line,
            };
            tokens.extend(code.split_whitespace());
        }
        tokens
            .replace(",)", ")")
            .replace(",]", "]")
            .replace(",}", "}")
    };
    tokens(old) == tokens(new)
}

fn is_comment(line: &str) -> bool {
    let is_directive = line.starts_with("#[") || line.starts_with("//go:");
    !is_directive
        && (["//", "#", "/*", "* ", "*/"]
            .iter()
            .any(|start| line.starts_with(start))
            || line == "*")
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

/// The names of the tests that a text defines.
pub(in crate::review) fn test_names(language: Language, text: &str) -> Vec<String> {
    let mut names = Vec::new();
    // In Rust and Java, an attribute on an earlier line makes a function a test.
    let mut follows_attribute = false;
    for line in code_lines(text) {
        let name = match language {
            Language::Python => identifier_after(line.trim_start_matches("async "), "def ")
                .filter(|name| name.starts_with("test")),
            Language::Go => identifier_after(line, "func ")
                .filter(|name| name.starts_with("Test") && *name != "TestMain"),
            Language::JavaScript => title_after(line, &["it", "test", "xit", "xtest"]),
            Language::Ruby => title_after(line, &["it", "test", "specify", "xit"])
                .or(identifier_after(line, "def ").filter(|name| name.starts_with("test_"))),
            Language::Rust | Language::Java => {
                follows_attribute |= starts_with_any(
                    line,
                    &[
                        "#[test]",
                        "#[tokio::test",
                        "#[rstest",
                        "@Test",
                        "@ParameterizedTest",
                    ],
                );
                let keyword = if language == Language::Rust {
                    "fn "
                } else {
                    "void "
                };
                let name = line
                    .find(keyword)
                    .and_then(|start| identifier_after(line.get(start..)?, keyword));
                if name.is_some() && std::mem::take(&mut follows_attribute) {
                    name
                } else {
                    None
                }
            }
        };
        names.extend(name.map(str::to_owned));
    }
    names
}

fn identifier_after<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let rest = line.strip_prefix(keyword)?;
    rest.split(|character: char| !character.is_alphanumeric() && character != '_')
        .next()
        .filter(|name| !name.is_empty())
}

/// The title in `it("title", …)`, `it.skip('title', …)` or `it "title" do`.
fn title_after<'a>(line: &'a str, functions: &[&str]) -> Option<&'a str> {
    let (call, rest) = line.split_once(['(', ' '])?;
    if !functions.contains(&call.split('.').next()?) {
        return None;
    }
    let quote = rest
        .chars()
        .next()
        .filter(|quote| matches!(quote, '"' | '\'' | '`'))?;
    rest.get(1..)?.split(quote).next()
}

pub(crate) fn is_assertion(line: &str) -> bool {
    let line = line.trim_start_matches("await ");
    starts_with_any(
        line,
        &[
            "assert",
            "self.assert",
            "expect(",
            "expect {",
            "require.",
            "t.Error",
            "t.Fatal",
            "t.is(",
            "t.deepEqual(",
            "Assert.",
            "Assertions.",
            "refute",
            "with pytest.raises",
            "with self.assertRaises",
        ],
    )
}

/// An assertion that holds whatever the code does, such as `assert True` or `expect(1).toBe(1)`.
pub(super) fn is_trivial_assertion(line: &str) -> bool {
    if !is_assertion(line) {
        return false;
    }
    let is_constant = pattern!(
        r"(?i)^(?:self\.|assert\.|require\.)?(?:assert!?|assert_?true|true|ok)[ (]+(?:t, *)?(?:true|1|not false)\)?;?\s*(?:,.*|#.*|//.*)?$|(?: or |\|\| *)true\b"
    );
    let compared = pattern!(
        r"^(?:assert (.+) == (.+)|expect\((.+)\)\.to(?:Be|Equal)\((.+)\);?|(?:self\.)?assert(?:Equals?|_eq!|_equal)[( ](.+), (.+?)\)?;?)$"
    );
    let compares_with_itself = compared.groups::<6>(line).is_some_and(|sides| {
        let mut sides = sides.into_iter().flatten();
        sides.next() == sides.next()
    });
    is_constant.is_in(line) || compares_with_itself || line.starts_with("expect(true).toBeTruthy")
}

pub(super) fn is_only(language: Language, line: &str) -> bool {
    match language {
        Language::JavaScript => starts_with_any(
            line,
            &[
                "it.only",
                "test.only",
                "describe.only",
                "suite.only",
                "test.describe.only",
                "fit(",
                "fdescribe(",
            ],
        ),
        Language::Ruby => starts_with_any(line, &["fit ", "fdescribe ", "fcontext "]),
        _ => false,
    }
}

pub(super) fn is_skip(language: Language, line: &str) -> bool {
    let has_keyword = [
        "skip", "Skip", "xfail", "ignore", "Ignore", "Disabled", "Failure", "fixme", "todo",
        "enabled", "pending",
    ]
    .iter()
    .any(|word| line.contains(word));
    if !has_keyword && !line.starts_with('x') {
        return false;
    }
    let marker = match language {
        Language::Python => pattern!(
            r"^(?:(?:@|pytestmark *= *\[?|(?:pytest\.param\(.*)?marks=\[?)(?:pytest\.mark\.|mark\.|unittest\.)?(?:skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b|(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\()"
        ),
        Language::JavaScript => pattern!(
            r#"^(?:(?:it|test|describe|suite|context|this|t)(?:\.\w+)?\.(?:skip|skipIf|fixme)\b|x(?:it|test|describe)\(|(?:it|test|describe)\(.*\{ *skip: *(?:true|["']))"#
        ),
        Language::Go => pattern!(r"(?:^|\{)[ \t]*(?:[tb]|\w+\.T\(\))\.Skip(?:f|Now)?\("),
        Language::Rust => pattern!(r"^(?:#\[[\w:]+\] *)?#\[ignore\b"),
        Language::Java => pattern!(
            r"^(?:@Test +)?@(?:(?:org\.junit[\w.]*\.)?(?:Disabled|Ignore)\b|Test\(enabled *= *false)"
        ),
        Language::Ruby => {
            pattern!(r#"^(?:x(?:it|describe|context) |(?:skip|pending)(?:$|[ (]["']))"#)
        }
    };
    marker.is_in(line)
}

/// Whether a skip depends on a condition, in its own line or in the line before it. A condition
/// that is simply `true` does not count.
pub(super) fn is_conditional_skip(line: &str, previous_line: &str) -> bool {
    let is_branch = |line: &str| {
        starts_with_any(
            line,
            &[
                "if ", "if(", "} else", "else", "elif ", "except", "case ", "default:", "unless ",
                "} catch",
            ],
        )
    };
    let has_condition = ["skipif", "skipIf", "skipUnless", " if ", " unless "]
        .iter()
        .any(|word| {
            line.split(['"', '\''])
                .step_by(2)
                .any(|code| code.contains(word))
        });
    let is_always = |line: &str| {
        ["(True", "(true", "if true", "if True"]
            .iter()
            .any(|condition| line.contains(condition))
    };
    if has_condition || is_branch(line) {
        !is_always(line)
    } else {
        is_branch(previous_line) && !is_always(previous_line)
    }
}

pub(super) fn is_suppression(line: &str) -> bool {
    const MARKERS: [&str; 12] = [
        "# noqa",
        "# type: ignore",
        "# pylint: disable",
        "# pyright: ignore",
        "eslint-disable",
        "biome-ignore",
        "@ts-ignore",
        "@ts-nocheck",
        "//nolint",
        "#[allow(",
        "@SuppressWarnings",
        "rubocop:disable",
    ];
    MARKERS.iter().any(|marker| line.contains(marker))
}

pub(super) fn is_sleep_or_retry(line: &str) -> bool {
    starts_with_any(
        line.trim_start_matches("await "),
        &[
            "time.sleep(",
            "time.Sleep(",
            "Thread.sleep(",
            "thread::sleep(",
            "std::thread::sleep(",
            "sleep(",
            "sleep ",
            "Bun.sleep(",
            "asyncio.sleep(",
            "page.waitForTimeout(",
            "jest.retryTimes(",
            "this.retries(",
            "@pytest.mark.flaky",
            "@flaky",
            "@RetryingTest",
        ],
    )
}
