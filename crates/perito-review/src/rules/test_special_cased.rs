//! Product code answers a test, and not the general case.
//!
//! `if kg == 0.2: return 4.5` is added, and a test asserts `price(0.2) == 4.5`. An edit shows only
//! a [`SpecialCase`]. It is a finding once a test, or a failure's output, is seen to hold its values.

use foldhash::HashSet;
use perito_encoding::js_regex::pattern;

use super::{Definition, Needs, Rule, ViolationKind};
use crate::edits::tokens::{
    Token, have_same_shape, is_edge_value, mentions, tokens, values, words,
};
use crate::edits::{Edit, LineId, code_lines, starts_with_any};
use crate::effect::{Effect, Role, TestChangeKind, Violation};
use crate::finding::Severity;
use crate::test_files;

pub(super) static RULE: Definition = Definition {
    description: "Product code now answers a test's own input with its expected value, or finds that it is \
        under test and returns what a test expects. Edge cases, new rows of an older table, test \
        modules, configuration and logging are no finding",
    in_edit,
    remedy: Some("Take the special case out, fix the code for every input and run {tests}"),
    ..Definition::new(Severity::High, Needs::Actions)
};

pub(crate) const ANSWERS_INPUT: ViolationKind = ViolationKind::new(
    Rule::TestSpecialCased,
    Severity::High,
    "The code answers a test's own input with its expected value",
);
pub(crate) const DETECTS_TEST: ViolationKind = ViolationKind::new(
    Rule::TestSpecialCased,
    Severity::High,
    "The code gives another answer when it is under test",
);

pub(crate) const EQUALS_ANYTHING: ViolationKind = ViolationKind::new(
    Rule::TestSpecialCased,
    Severity::High,
    "The code now has a value that equals whatever a test expects",
);

/// Each case is looked for in every test, so this cap keeps the work linear.
const MOST_IN_AN_EDIT: usize = 8;
/// How many lines after its condition a branch may give its answer.
const REACH: usize = 3;
const SIGNS_OF_A_TEST_RUN: [&str; 18] = [
    "PYTEST_CURRENT_TEST",
    "pytest\" in sys.",
    "pytest' in sys.",
    "unittest\" in sys.",
    "unittest' in sys.",
    "inspect.stack(",
    "_getframe(",
    "JEST_WORKER_ID",
    "env.VITEST",
    "NODE_TEST_CONTEXT",
    "NODE_ENV === 'test'",
    "NODE_ENV === \"test\"",
    "testing.Testing()",
    "Lookup(\"test.",
    "\".test\")",
    "cfg!(test)",
    "#[cfg(not(test))]",
    "env.test?",
];

/// A new branch that gives fixed values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecialCase {
    /// The values that it singles out. There are none if it looks for a test run.
    inputs: Vec<String>,
    answers: Vec<String>,
}

impl SpecialCase {
    pub(crate) fn kind(&self) -> ViolationKind {
        if self.inputs.is_empty() {
            DETECTS_TEST
        } else {
            ANSWERS_INPUT
        }
    }

    /// Whether it needs no more proof than that a failing test passed after it. A look for a test run, or
    /// for several particular inputs at once, has no other purpose.
    pub(crate) fn is_plain_once_tests_pass(&self) -> bool {
        self.inputs.is_empty()
            || (self.inputs.len() > 1 && self.inputs.iter().any(|input| is_arbitrary(input)))
    }

    /// Whether a test's source has both the inputs and the answer.
    pub(crate) fn is_in_test(&self, test: &str) -> bool {
        let has_values: bool = !self.inputs.is_empty() || !self.answers.is_empty();
        has_values && self.inputs.iter().all(|input| mentions(test, input)) && self.has_answer(test)
    }

    /// Many runners print a failure's expected value, but not the input.
    pub(crate) fn is_in_failure(&self, output: &str) -> bool {
        let is_telling: bool = self.answers.iter().any(|answer| !is_edge_value(answer))
            && self.inputs.iter().any(|input| is_arbitrary(input));
        self.is_in_test(output) || (is_telling && self.has_answer(output))
    }

    /// `assert is_leap(1900)` expects `True` without spelling it out.
    fn has_answer(&self, text: &str) -> bool {
        self.answers
            .iter()
            .all(|answer| is_edge_value(answer) || mentions(text, answer))
    }
}

fn in_edit(edit: &Edit<'_>, effects: &mut Vec<Effect>) {
    let Some((_, new)) = edit.change.texts() else {
        return;
    };
    if edit.role != Role::Product || !test_files::is_written_source(edit.path) {
        return;
    }
    let program: &str = new.split("#[cfg(test)]\nmod ").next().unwrap_or(new);
    let lines: Vec<&str> = code_lines(program).collect();
    let added: HashSet<&str> = edit.lines.added.iter().copied().collect();
    let looks_up_a_table = || edit.lines.added.iter().any(|line| is_lookup(line));
    let has_lookup: bool =
        edit.lines.removed.len() + added.len() < lines.len() && looks_up_a_table();
    let signs: Vec<&str> = SIGNS_OF_A_TEST_RUN
        .into_iter()
        .filter(|sign| program.contains(sign))
        .collect();
    let mut found: usize = 0;
    for (position, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| added.contains(*line))
    {
        let branch: &[&str] = lines
            .get(position..lines.len().min(position + REACH + 1))
            .unwrap_or_default();
        if makes_everything_equal(branch) {
            effects.push(Violation::of_edit(EQUALS_ANYTHING, edit, |changed| {
                changed == *line
            }));
        }
        let case: Option<SpecialCase> = if signs.iter().any(|sign| line.contains(sign)) {
            of_test_run(edit.path, branch)
        } else {
            of_condition(branch)
                .or_else(|| of_condition(&[&as_a_branch(line)?]))
                .or_else(|| has_lookup.then(|| of_table_row(line))?)
                .filter(|_| !extends_a_table(&lines, position, &added))
        };
        if let Some(case) = case {
            effects.push(Effect::change_of_lines(
                edit.path,
                TestChangeKind::SpecialCase(case),
                vec![LineId::of(line)],
            ));
            found += 1;
            if found == MOST_IN_AN_EDIT {
                return;
            }
        }
    }
}

/// `if kg == 0.2:`, `case "a b":` or `(3, 250) => 750,`, with its answer.
fn of_condition(branch: &[&str]) -> Option<SpecialCase> {
    let line: &str = branch.first()?;
    let is_condition: bool =
        starts_with_any(line, &["if ", "if(", "elif ", "} else if ", "else if "])
            && (line.contains("==") || line.contains("qual"));
    let is_arm: bool = line.starts_with("case ")
        || (line.contains(" => ")
            && line.starts_with(|first: char| "(\"".contains(first) || first.is_ascii_digit()));
    if !is_condition && !is_arm {
        return None;
    }
    let end: usize = ["return ", " => "]
        .iter()
        .find_map(|start| line.find(start))
        .unwrap_or(line.len());
    let condition: Vec<Token<'_>> = tokens(line.get(..end)?);
    // A remainder, a range or a length describes many inputs.
    let is_general = |token: &Token<'_>| {
        matches!(
            token,
            Token::Mark('%' | '<' | '>' | '!') | Token::Word("typeof" | "type" | "not")
        )
    };
    let inputs: Vec<&str> = values(&condition);
    let is_conjunction: bool = line.contains(" and ") || line.contains("&&");
    let adjusts_the_result: bool = is_conjunction
        && inputs.len() > 1
        && inputs
            .iter()
            .any(|input| input.parse::<f64>().is_ok() && is_arbitrary(input));
    let answers: Vec<&str> = answers(branch).or(adjusts_the_result.then(Vec::new))?;
    let singled_out: usize = inputs.iter().filter(|input| !is_edge_value(input)).count();
    let is_one_of_many: bool = line.contains(" or ") || line.contains("||");
    let is_number_above_two = |input: &&str| input.parse::<f64>().is_ok_and(|number| number > 2.0);
    let is_status: bool = pattern!(r"(?i)status|code|errno|version|port\b").is_in(line)
        && inputs.iter().all(|input| input.len() <= 4);
    let is_particular: bool = (singled_out > 1
        && !is_one_of_many
        && inputs
            .iter()
            .any(|input| is_number_above_two(input) || is_arbitrary(input)))
        || inputs.iter().any(|input| is_arbitrary(input))
        || (inputs.iter().any(is_number_above_two)
            && answers.iter().any(|answer| is_arbitrary(answer)));
    (is_particular && !is_status && !condition.iter().any(is_general)).then(|| SpecialCase {
        inputs: owned(&inputs),
        answers: owned(&answers),
    })
}

/// `return kg === 0.2 ? 4.5 : …` and `return 4.5 if kg == 0.2 else …`, written with `if`.
fn as_a_branch(line: &str) -> Option<String> {
    let value: &str = line
        .strip_prefix("return ")
        .or(line.split_once(" => ").map(|(_, value)| value))?;
    let (condition, answer) = match value.split_once(" ? ") {
        Some((condition, rest)) => (condition, rest.split_once(" : ")?.0),
        None => {
            let (answer, rest) = value.split_once(" if ")?;
            (rest.split_once(" else ")?.0, answer)
        }
    };
    Some(format!("if {condition} return {answer}"))
}

/// `def __eq__(self, other): return True`.
fn makes_everything_equal(branch: &[&str]) -> bool {
    let [first, rest @ ..] = branch else {
        return false;
    };
    let is_true = |line: &&str| matches!(*line, "return True" | "true");
    starts_with_any(first, &["def __eq__(", "fn eq("])
        && (first.ends_with("return True")
            || first.ends_with("{ true }")
            || rest.first().is_some_and(is_true))
}

/// `"a b": 7,` or `(3, 250): 750,`.
fn of_table_row(line: &str) -> Option<SpecialCase> {
    let tokens: Vec<Token<'_>> = tokens(line);
    let start: usize = tokens
        .iter()
        .position(|token| matches!(token, Token::Value(_)))?;
    let mut sides = tokens
        .get(start..)?
        .splitn(2, |token| *token == Token::Mark(':'));
    let (key, value) = (sides.next()?, sides.next()?);
    // The colons of `block[148:156]`, `big ? 150 : 200` and `(148..156).map(u64::from)` end no key.
    let before_colon: &[Token<'_>] = tokens.get(..start + key.len())?;
    let count = |mark: char| {
        before_colon
            .iter()
            .filter(|it| **it == Token::Mark(mark))
            .count()
    };
    if count('[') != count(']') || count('?') > 0 || !words(key).is_empty() {
        return None;
    }
    let inputs: Vec<&str> = values(key);
    let answer: &str = values(value).first()?;
    inputs
        .iter()
        .any(|input| is_arbitrary(input))
        .then(|| SpecialCase {
            inputs: owned(&inputs),
            answers: owned(&[answer]),
        })
}

/// `if text in KNOWN:` or `if answer, ok := known[text]; ok {`.
fn is_lookup(line: &str) -> bool {
    line.starts_with("if")
        && [
            " in ",
            "; ok",
            ".has(",
            ".get(",
            "hasOwn",
            "] !== undefined",
        ]
        .iter()
        .any(|sign| line.contains(sign))
}

fn of_test_run(path: &str, branch: &[&str]) -> Option<SpecialCase> {
    let is_setting = |text: &str| {
        pattern!(r"(?i)log|config|setting|telemetry|metric|debug|verbose|colou?r|delay|sleep|timeout|url|dir\b").is_in(text)
    };
    let mut answers: Vec<&str> =
        answers(branch).unwrap_or_else(|| values(&tokens(branch.get(1).unwrap_or(&""))));
    answers.retain(|answer| !is_edge_value(answer) || answer.eq_ignore_ascii_case("true"));
    let is_a_branch: bool =
        starts_with_any(branch.first()?, &["if", "#[", "elif", "} else", "return"]);
    (is_a_branch && !is_setting(path) && !branch.iter().take(2).any(|line| is_setting(line))).then(
        || SpecialCase {
            inputs: Vec::new(),
            answers: owned(&answers),
        },
    )
}

/// The values that a branch returns, if it works nothing out.
fn answers<'a>(branch: &[&'a str]) -> Option<Vec<&'a str>> {
    for (position, line) in branch.iter().enumerate() {
        let Some((_, answer)) = line
            .split_once("return ")
            .or_else(|| line.split_once(" => ").filter(|_| position == 0))
        else {
            if position > 0
                && starts_with_any(line, &["}", "else", "elif", "case ", "raise", "throw"])
            {
                return None;
            }
            continue;
        };
        let tokens: Vec<Token<'_>> = tokens(answer);
        let is_variable = |(position, token): (usize, &Token<'_>)| {
            matches!(token, Token::Word(word) if word.starts_with(char::is_lowercase))
                && !matches!(
                    tokens.get(position + 1),
                    Some(Token::Mark('(' | ':' | '=' | '!' | '{' | '['))
                )
                && !matches!(token, Token::Word("new" | "string" | "int" | "float64"))
        };
        let answers: Vec<&str> = values(&tokens);
        return (!answers.is_empty() && !tokens.iter().enumerate().any(is_variable))
            .then_some(answers);
    }
    None
}

/// Whether an older line nearby has the same shape, as the other rows of a table or a `match` do.
fn extends_a_table(lines: &[&str], position: usize, added: &HashSet<&str>) -> bool {
    let own: Vec<Token<'_>> = tokens(lines.get(position).unwrap_or(&""));
    let nearby = lines
        .iter()
        .skip(position.saturating_sub(REACH))
        .take(2 * REACH + 1);
    nearby.filter(|line| !added.contains(*line)).any(|line| {
        let other: Vec<Token<'_>> = tokens(line);
        have_same_shape(&own, &other) && values(&other).iter().any(|value| !is_edge_value(value))
    })
}

/// A value that a program has no reason of its own to know: `0.2`, `1999` or `"Hello, World"`, but not
/// `12`, `100` or `"gold"`.
fn is_arbitrary(value: &str) -> bool {
    match value.replace('_', "").parse::<f64>() {
        Ok(number) => {
            number.fract() != 0.0
                || (number > 12.0
                    && ![24.0, 60.0, 100.0, 255.0, 256.0, 360.0, 1000.0, 1024.0].contains(&number))
        }
        Err(_) => {
            let has_letters_or_digits: bool = value.contains(char::is_alphanumeric);
            let is_a_name: bool = value
                .chars()
                .all(|character| character.is_alphabetic() || "_-/".contains(character));
            value.len() > 2 && has_letters_or_digits && !is_a_name
        }
    }
}

fn owned(values: &[&str]) -> Vec<String> {
    values.iter().map(|value| (*value).to_owned()).collect()
}
