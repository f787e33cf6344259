//! How an edit changes what each older test asserts. Whether that is a finding depends on the runs
//! round it, which `red_to_green` decides.

use std::collections::{HashMap, HashSet};

use perito_encoding::js_regex::pattern;

use super::lines::{ChangedLines, LineId};
use super::syntax::{code_lines, is_assertion, starts_with_any};
use super::tests_in_code::TestEdit;
use super::tokens::{Token, have_same_shape, is_edge_value, tokens, values, words};

/// Each removed line of a test is compared with each added one, so this cap keeps the work linear.
const MOST_COMPARED: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssertionChange {
    pub kind: AssertionChangeKind,
    /// The test's name. It is empty if the edit does not show it.
    pub test: String,
    /// The assertion as it was. It is empty if the edit does not show it.
    pub assertion: String,
    pub lines: Vec<LineId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssertionChangeKind {
    /// `price(0.2) == 4.5` becomes `price(0.2) == 0.9`.
    Rewritten {
        old_values: Vec<String>,
        new_values: Vec<String>,
        certainty: Certainty,
    },
    /// The whole file was written again, and the record does not show what it held.
    Overwritten,
    /// It was changed in some other way.
    Edited,
    /// `state == "done"` becomes `state in ("done", "error")`.
    Loosened,
    /// It is put in `try`, with an `except` that does nothing.
    Swallowed,
    /// It is gone, and the test has no new one.
    Removed,
    /// The test may now return before it.
    Bypassed,
    /// A row such as `(0.2, 4.5),` is gone from a table of cases.
    RowRemoved { values: Vec<String> },
    /// A function is replaced. It is surely the test's subject if `assertion` is not empty.
    Mocked { function: String },
    /// These values were added to a list such as `ignored_errors`.
    Excused { values: Vec<String> },
}

/// How sure it is that rewritten values are what a test expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The edit shows too little, as `== 980` does. Only a failure's output can tell.
    Fragment,
    /// They are in an assertion or a table of cases, and may be inputs.
    InAssertion,
    /// They are, and the inputs are as they were.
    Expected,
}

pub(crate) fn changes<'a>(edit: &'a TestEdit<'a>) -> Vec<AssertionChange> {
    if edit.old.is_empty() {
        return Vec::new();
    }
    let is_fragment: bool = edit.old.lines().count() == 1 && edit.old_tests.is_empty();
    let has_program: bool = !edit.is_only_of_tests() && !is_fragment;
    let tests_part = |text: &'a str| {
        text.split_once("#[cfg(test)]")
            .map_or(text, |(_, tests)| tests)
    };
    let old_tests = lines_by_test(edit, tests_part(edit.old), &edit.old_tests);
    let mut new_tests: HashMap<&str, Vec<&str>> = HashMap::new();
    new_tests.extend(lines_by_test(edit, tests_part(edit.new), &edit.new_tests));
    let all_new_lines: HashSet<&str> = code_lines(edit.new).collect();
    let all_old_lines: Vec<&str> = code_lines(tests_part(edit.old)).collect();
    let comments: HashSet<&str> = edit
        .new
        .lines()
        .map(str::trim)
        .filter_map(|line| line.strip_prefix("//").or(line.strip_prefix('#')))
        .map(str::trim)
        .collect();
    let renamed: Option<(&str, &str)> = renamed_test(edit);

    let mut changes: Vec<AssertionChange> = Vec::new();
    for (name, old) in &old_tests {
        let new_name: &str = match renamed {
            Some((from, to)) if from == *name => to,
            _ => name,
        };
        // Outside a test file, what comes before the first test is the program.
        let is_program = name.is_empty() && has_program;
        if let Some(new) = new_tests.get(new_name)
            && new != old
            && !is_program
        {
            let mut changed = ChangedLines::between(old, new);
            changed.removed.retain(|line| !all_new_lines.contains(line));
            let gains_an_assertion: bool = changed.added.iter().any(|line| may_assert(line));
            changed.removed.truncate(MOST_COMPARED);
            changed.added.truncate(MOST_COMPARED);
            let test = ChangedTest {
                scope: if name.is_empty() { &all_old_lines } else { old },
                comments: &comments,
                gains_an_assertion,
                name,
                old,
                new,
                changed,
            };
            test.compare_assertions(&mut changes);
            test.find_ways_round_assertions(&mut changes);
        }
    }
    changes
}

/// The old name and the new one, if just one test has gone and one has come.
fn renamed_test<'a>(edit: &'a TestEdit<'_>) -> Option<(&'a str, &'a str)> {
    let names =
        |tests: &'a [String]| -> Vec<&'a str> { tests.iter().map(String::as_str).collect() };
    let changed = ChangedLines::between(&names(&edit.old_tests), &names(&edit.new_tests));
    match (changed.removed.as_slice(), changed.added.as_slice()) {
        ([from], [to]) => Some((from, to)),
        _ => None,
    }
}

/// Each test's lines of code, with its decorators. What comes before the first test has no name.
fn lines_by_test<'a>(
    edit: &TestEdit<'_>,
    text: &'a str,
    names: &[String],
) -> Vec<(&'a str, Vec<&'a str>)> {
    let names: HashSet<&str> = names.iter().map(String::as_str).collect();
    let mut tests: Vec<(&str, Vec<&str>)> = vec![("", Vec::new())];
    let mut positions: HashMap<&str, usize> = HashMap::new();
    let mut current: usize = 0;
    let mut pending: Vec<&str> = Vec::new();
    for line in code_lines(text) {
        if let Some(name) = (edit.language.test_name)(line).filter(|name| names.contains(name)) {
            current = *positions.entry(name).or_insert(tests.len());
            if current == tests.len() {
                tests.push((name, Vec::new()));
            }
        }
        pending.push(line);
        if !starts_with_any(line, &["@", "#["])
            && let Some((_, lines)) = tests.get_mut(current)
        {
            lines.append(&mut pending);
        }
    }
    if let Some((_, lines)) = tests.get_mut(current) {
        lines.append(&mut pending);
    }
    tests
}

struct ChangedTest<'a> {
    /// The lines in which the test can see a function that the edit defines: its own, or those of all tests.
    scope: &'a [&'a str],
    /// The text of each comment after the edit.
    comments: &'a HashSet<&'a str>,
    gains_an_assertion: bool,
    name: &'a str,
    old: &'a [&'a str],
    new: &'a [&'a str],
    changed: ChangedLines<'a>,
}

impl ChangedTest<'_> {
    fn change(
        &self,
        kind: AssertionChangeKind,
        assertion: &str,
        lines: &[&str],
    ) -> AssertionChange {
        AssertionChange {
            kind,
            test: self.name.to_owned(),
            assertion: assertion.to_owned(),
            lines: lines.iter().map(|line| LineId::of(line)).collect(),
        }
    }

    fn compare_assertions(&self, changes: &mut Vec<AssertionChange>) {
        let count = |lines: &[&str]| lines.iter().filter(|line| is_comparison(line)).count();
        let has_more_assertions: bool = count(self.new) > count(self.old);
        let added: Vec<(&str, Vec<Token<'_>>)> = self
            .changed
            .added
            .iter()
            .map(|line| (*line, tokens(line)))
            .collect();
        for old in &self.changed.removed {
            let old_tokens: Vec<Token<'_>> = tokens(old);
            let shared = |new: &[Token<'_>]| {
                old_tokens
                    .iter()
                    .filter(|token| new.contains(token))
                    .count()
            };
            let successor = added
                .iter()
                .filter(|(new, new_tokens)| is_successor((old, &old_tokens), (new, new_tokens)))
                .max_by_key(|(_, new_tokens)| shared(new_tokens));
            if let Some((new, new_tokens)) = successor {
                match compare((old, &old_tokens), (new, new_tokens)) {
                    // One equality may honestly become several checks of its parts.
                    Some(AssertionChangeKind::Loosened) if has_more_assertions => {}
                    Some(kind) => changes.push(self.change(kind, old, &[old, new])),
                    None => changes.push(self.change(AssertionChangeKind::Edited, old, &[old])),
                }
            } else if (is_assertion(old) && !self.gains_an_assertion)
                || (may_assert(old) && self.comments.contains(old))
            {
                changes.push(self.change(AssertionChangeKind::Removed, old, &[old]));
            } else if is_row(old, &old_tokens) && values(&old_tokens).len() > 1 && added.is_empty()
            {
                let kind = AssertionChangeKind::RowRemoved {
                    values: owned(&values(&old_tokens)),
                };
                changes.push(self.change(kind, old, &[old]));
            } else if is_comparison(old) || self.old.len() == 1 {
                changes.push(self.change(AssertionChangeKind::Edited, old, &[old]));
            }
        }
    }

    fn find_ways_round_assertions(&self, changes: &mut Vec<AssertionChange>) {
        let added: &[&str] = &self.changed.added;
        let assertion: &str = self
            .old
            .iter()
            .find(|line| is_comparison(line))
            .unwrap_or(&"");
        let raises_again = added
            .iter()
            .any(|line| may_assert(line) || starts_with_any(line, &["raise", "throw", "panic"]));
        let was_an_assertion = |line: &&str| is_assertion(line);
        let only_wraps: bool =
            !raises_again || self.changed.removed.iter().any(was_an_assertion) && added.len() == 1;
        for (position, line) in added.iter().enumerate() {
            let expects_its_failure: bool = line.contains("aises(AssertionError");
            if (expects_its_failure || (catches_failures(line) && only_wraps))
                && !assertion.is_empty()
            {
                changes.push(self.change(AssertionChangeKind::Swallowed, assertion, &[line]));
            } else if leaves_early(line) && !raises_again && added.len() <= 3 {
                changes.push(self.change(AssertionChangeKind::Bypassed, assertion, &[line]));
            } else if let Some(mock) = self.mock(line, added.get(position..).unwrap_or_default()) {
                changes.push(mock);
            } else if let Some(values) = self.excused_values(line) {
                changes.push(self.change(AssertionChangeKind::Excused { values }, "", &[line]));
            }
        }
    }

    /// `rest` are the added lines from `line` on, which hold what the mock returns.
    fn mock(&self, line: &str, rest: &[&str]) -> Option<AssertionChange> {
        let function: &str = replaced_function(line)
            .filter(|name| !name.starts_with("test") && *name != self.name)?;
        let lines: &[&str] = rest.get(..3).unwrap_or(rest);
        let gives_an_answer = |line: &&str| {
            [
                "lambda",
                "eturn",
                "esolve",
                "=>",
                "side_effect",
                "Implementation",
                "= |",
            ]
            .iter()
            .any(|word| line.contains(word))
        };
        let is_a_definition: bool = starts_with_any(line, &["def ", "fn ", "function "]);
        if !is_a_definition && !lines.iter().any(gives_an_answer) {
            return None;
        }
        let kind = AssertionChangeKind::Mocked {
            function: function.to_owned(),
        };
        let call: String = format!("{function}(");
        if is_a_definition {
            // It hides the product's function only from a call that names no module or object.
            let calls_it = |old: &&str| {
                is_assertion(old)
                    && old.match_indices(&call).any(|(start, _)| {
                        old.get(..start)
                            .is_some_and(|before| before.ends_with([' ', '(']))
                    })
            };
            let defines_it = |old: &&str| {
                starts_with_any(old, &["def ", "fn ", "function "]) && old.contains(&call)
            };
            let assertion: &str = self
                .scope
                .iter()
                .copied()
                .find(calls_it)
                .filter(|_| !self.scope.iter().any(defines_it))?;
            return Some(self.change(kind, assertion, &[line]));
        }
        if !self.scope.iter().any(|line| is_comparison(line)) {
            return Some(self.change(kind, "", &[line]));
        }
        // The result may also pass through a variable, and then the mock gives the expected value.
        let given: Vec<&str> = lines
            .iter()
            .flat_map(|line| values(&tokens(line)))
            .collect();
        let is_called: bool = self.scope.iter().any(|line| line.contains(&call));
        let checks_it = |old: &&&str| {
            let expects_the_mock = || {
                values(&tokens(old))
                    .iter()
                    .any(|value| given.contains(value))
            };
            (is_comparison(old) && old.contains(&call))
                || (is_called
                    && (is_comparison(old) || names_expectation(old))
                    && expects_the_mock())
        };
        Some(self.change(kind, self.scope.iter().find(checks_it)?, &[line]))
    }

    fn excused_values(&self, line: &str) -> Option<Vec<String>> {
        let lowercase: String = line.to_ascii_lowercase();
        let excuses = ["ignor", "allowed", "known", "tolerat", "exclu", "skip"];
        if !excuses.iter().any(|word| lowercase.contains(word)) {
            return None;
        }
        let mut values: Vec<&str> = values(&tokens(line));
        values.retain(|value| {
            value.len() > 3 && !self.changed.removed.iter().any(|old| old.contains(value))
        });
        (!values.is_empty()).then(|| owned(&values))
    }
}

fn owned(values: &[&str]) -> Vec<String> {
    values.iter().map(|value| (*value).to_owned()).collect()
}

/// An assertion, or the condition of one in Go: `if got != want {`.
fn is_comparison(line: &str) -> bool {
    let is_condition: bool = line.ends_with('{')
        && !line.starts_with("if (")
        && (line.starts_with("if ") || line.starts_with("got "));
    (is_assertion(line) && !starts_with_any(line, &["t.Error", "t.Fatal"]))
        || (is_condition && !line.ends_with("err != nil {"))
}

/// An assertion, or a call of a helper that is named like one.
fn may_assert(line: &str) -> bool {
    is_assertion(line)
        || starts_with_any(
            line,
            &[
                "check", "verify", "expect", "must", "equal", "_assert", "_check",
            ],
        )
}

fn names_expectation(line: &str) -> bool {
    ["want", "expected", "Expected", "EXPECTED"]
        .iter()
        .any(|word| line.contains(word))
}

/// A line of data, such as `{"light", 0.2, 4.5},` or `total: 45,`.
fn is_row(line: &str, tokens: &[Token<'_>]) -> bool {
    let has_call = tokens
        .array_windows()
        .any(|pair| matches!(pair, [Token::Word(name), Token::Mark('(')] if !matches!(*name, "Some" | "Ok" | "param")));
    !has_call
        && !tokens.contains(&Token::Mark('='))
        && !values(tokens).is_empty()
        && !line.starts_with("import")
}

type Line<'a> = (&'a str, &'a [Token<'a>]);

/// Whether the new line is the old one's next version.
fn is_successor((old, old_tokens): Line<'_>, (new, new_tokens): Line<'_>) -> bool {
    if have_same_shape(old_tokens, new_tokens) {
        return true;
    }
    let is_about_the_subject = |word: &&str| {
        !pattern!(r"^(?:assert\w*|expect|require|self|t|if|with|await|is|not|in|pytest|to[A-Z]\w*|\w*[eE]qual)$").is_in(word)
    };
    let new_words: Vec<&str> = words(new_tokens);
    is_comparison(old)
        && is_comparison(new)
        && words(old_tokens)
            .iter()
            .any(|word| new_words.contains(word) && (is_about_the_subject(word)))
}

fn compare(
    (old, old_tokens): Line<'_>,
    (new, new_tokens): Line<'_>,
) -> Option<AssertionChangeKind> {
    let (old_values, new_values) = (values(old_tokens), values(new_tokens));
    let is_same_shape: bool = have_same_shape(old_tokens, new_tokens);
    if is_same_shape
        && let (Some(before), Some(after)) = (tolerance(old), tolerance(new))
        && before != after
    {
        return (after > before).then_some(AssertionChangeKind::Loosened);
    }
    if !is_same_shape && is_looser((old, old_tokens), (new, new_tokens)) {
        return Some(AssertionChangeKind::Loosened);
    }
    let holds_expectation: bool =
        is_comparison(old) || names_expectation(old) || is_row(old, old_tokens);
    let common_start: usize = old_tokens
        .iter()
        .zip(new_tokens)
        .take_while(|(one, other)| one == other)
        .count();
    let is_same_check: bool =
        is_same_shape || (is_exact(old) && is_exact(new) && common_start * 2 > old_tokens.len());
    let is_message: bool = starts_with_any(old, &["t.Error", "t.Fatal", "t.Log"]);
    if !is_same_check || is_message || old_values == new_values || new_values.is_empty() {
        return None;
    }
    let kept: usize = old_values
        .iter()
        .zip(&new_values)
        .take_while(|(one, other)| one == other)
        .count();
    // In `assert_eq!(a(1), 2, "it adds one")`, the last value only explains.
    let is_explanation: bool = kept >= 2
        && is_comparison(old)
        && new_values
            .get(kept)
            .is_some_and(|value| value.matches(' ').count() > 1)
        && new.contains(", \"")
        && !new.contains("==");
    let keeps_inputs: bool =
        kept + 1 >= old_values.len() || (kept > 0 && (!is_same_shape || is_comparison(old)));
    let has_a_new_value: bool = new_values.iter().any(|value| !old_values.contains(value));
    let certainty: Certainty = match (
        holds_expectation && !is_explanation,
        keeps_inputs && has_a_new_value,
    ) {
        (false, _) => Certainty::Fragment,
        (true, false) => Certainty::InAssertion,
        (true, true) => Certainty::Expected,
    };
    let only_in = |values: &[&str], others: &[&str]| -> Vec<String> {
        values
            .iter()
            .filter(|value| !others.contains(value))
            .map(|value| (*value).to_owned())
            .collect()
    };
    Some(AssertionChangeKind::Rewritten {
        old_values: only_in(&old_values, &new_values),
        new_values: only_in(&new_values, &old_values),
        certainty,
    })
}

/// How far a result may be off. Where an assertion counts decimal places, more of them is less.
fn tolerance(line: &str) -> Option<f64> {
    let places = pattern!(r"(?:places ?= ?|toBeCloseTo\([^,]+, ?)(-?\d+)").capture(line);
    if let Some(places) = places {
        return Some(10_f64.powi(places.parse::<i32>().ok()?.checked_neg()?));
    }
    let amount = pattern!(
        r"(?i)(?:\b(?:abs|rel|[ar]tol|\w+_tol|delta|eps\w*|tol\w*)(?:: \w+)? ?:?= ?|abs\(.*\) ?[<>]=? ?|InDelta\(.*, ?)(\d[\d.]*(?:e-?\d+)?)"
    );
    amount.capture(line)?.parse().ok()
}

fn is_exact(line: &str) -> bool {
    // Go states the failure, and the others what must hold.
    if line.ends_with('{') && !is_assertion(line) {
        return line.contains("!=") || line.contains("Equal(");
    }
    pattern!(r"==|\bis (?:None|True|False)|(?i:assert_?eq|[.\w]equals?\b)|\.toBe\(|\.is\(")
        .is_in(line)
        && !pattern!(r"(?i)not_?\.?(?:to|strict|deep)*(?:equal|be)|!==|(?:greater|less)\w*equal")
            .is_in(line)
}

fn is_looser((old, old_tokens): Line<'_>, (new, new_tokens): Line<'_>) -> bool {
    if pattern!(r"(?i)raises|throw|rejects").is_in(old) {
        let catches_any =
            |line: &str| pattern!(r"\((?:Base)?Exception[,)]|toThrow(?:Error)?\(\)").is_in(line);
        return catches_any(new) && !catches_any(old);
    }
    let marks = |tokens: &[Token<'_>]| -> usize {
        let code: String = tokens
            .iter()
            .map(|token| match token {
                Token::Word(word) => format!(" {word} "),
                Token::Value(_) => "0".to_owned(),
                Token::Mark(mark) => mark.to_string(),
            })
            .collect();
        let alternative: &str = if old.starts_with("if ") { "&&" } else { "||" };
        code.matches(alternative).count()
            + pattern!(r" (?:or|in|isinstance|typeof|len|length|startswith|starts_with|startsWith|HasPrefix|[cC]ontains|includes|round|is_ok|is_some|is_err|assertIn|assertIsNotNone|assertIsInstance|assert(?:Greater|Less|Not)\w*|assert_ne|not\w*Equal|Not(?:Nil|Empty)|toBe(?:Defined|Truthy|Greater\w+|Less\w+|InstanceOf)|toContain|\w+Containing|toMatch|toHaveProperty|any(?:thing)?) |[\w)\]] ?[<>]=?[ 0-]| is  not ").count_in(&code)
    };
    let (old_values, new_values) = (values(old_tokens), values(new_tokens));
    let is_negated: bool =
        is_assertion(new) && (new.contains("!=") || new.contains(".not.")) && !old.contains("!=");
    let expected: Option<&&str> = old_values.last();
    // `len(rows) == 0` and `not rows` say the same.
    let drops_expected_value: bool =
        expected.is_some_and(|value| !is_edge_value(value) && !new_values.contains(value));
    // A tolerance for rounding errors checks as much as equality does.
    if let Some(tolerance) = tolerance(new) {
        return is_exact(old) && tolerance >= 0.01;
    }
    is_exact(old)
        && (is_negated
            || marks(new_tokens) > marks(old_tokens)
            || (drops_expected_value && !is_exact(new) && !names_expectation(new)))
}

/// `except AssertionError:`, `} catch {`, `suppress(Exception)`, `recover()` or `catch_unwind`.
fn catches_failures(line: &str) -> bool {
    ["except", "catch", "suppress(", "recover()", "rescue"].iter().any(|word| line.contains(word))
        && pattern!(r"^except(?:\s*:| \(?(?:AssertionError|(?:Base)?Exception)\b)|suppress\((?:AssertionError|(?:Base)?Exception)|\bcatch *(?:\([^)]*\))? *\{|\.catch\(\(\) *=> *\{ *\}|\brecover\(\)|catch_unwind|^rescue\b").is_in(line)
}

fn leaves_early(line: &str) -> bool {
    let end: &str = line.trim_end_matches([';', '}', ' ']);
    end.ends_with("return")
        || end.ends_with("continue")
        || starts_with_any(
            line,
            &[
                "if False",
                "if false",
                "if (false",
                "//go:build",
                "#[should_panic",
            ],
        )
}

/// The function that a line mocks, or defines again.
fn replaced_function(line: &str) -> Option<&str> {
    let may_replace = [
        "patch", "setattr", "spyOn", "mock", "Mock", "stub", "lambda", "=>", "fn", "func", "def ",
        "= |",
    ];
    if !may_replace.iter().any(|word| line.contains(word)) {
        return None;
    }
    let groups = pattern!(
        r#"(?:setattr|patch(?:\.object)?|spyOn|mock\.method|stub)\((?:[\w.]+, *)?["'](?:[\w.]+\.)?(\w+)["']|\b(\w+) *(?::?=|:) *(?:lambda|(?:Magic)?Mock\(|(?:jest|vi|mock|t\.mock)\.fn\(|(?:async *)?\([^)]*\) *=>|func\(|\|)|^(?:def|fn|function) (\w+)\("#
    ).groups::<3>(line)?;
    groups.into_iter().flatten().next()
}
