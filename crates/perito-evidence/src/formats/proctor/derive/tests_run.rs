//! Reads test results from a transcript exactly as Proctor 0.1.0 does, quirks included: the aim is to
//! reproduce its numbers, not to find the true ones.

use perito_encoding::digest::Digest;
use perito_encoding::js_regex::{Pattern, pattern};
use perito_encoding::json::FieldError;
use rayon::prelude::*;

use super::compare::{expect_list, trim};
use crate::formats::proctor::receipt::{Receipt, TestResult};

const SOURCE: &str = "transcript";

/// A pattern that starts where JavaScript's `^` does in multi-line mode.
macro_rules! at_line_start {
    ($rest:literal) => {
        pattern!(concat!(r"(?:^|[\n\r]|\xe2\x80[\xa8\xa9])", $rest))
    };
}

pub fn check(Receipt { ledger, .. }: &Receipt) -> Result<(), FieldError> {
    expect_list(
        "/ledger/tests",
        &ledger.tests,
        &results_in(&ledger.transcript),
    )
}

pub fn results_in(transcript: &str) -> Vec<TestResult> {
    let parsers: [fn(&str) -> Option<TestResult>; 6] = [pytest, node, jest, go, junit, tap];
    parsers
        .into_par_iter()
        .filter_map(|parse| parse(transcript))
        .collect()
}

fn result(framework: &str, [passed, failed, skipped, errors]: [f64; 4]) -> TestResult {
    TestResult {
        framework: framework.to_owned(),
        passed,
        failed,
        skipped,
        errors,
        total: passed + failed + skipped + errors,
        filter: None,
        source: SOURCE.to_owned(),
        // Proctor hashes the word "transcript" here, not the transcript itself.
        raw_hash: Digest::of(SOURCE).to_string(),
    }
}

fn number(digits: Option<&str>) -> f64 {
    digits.and_then(|digits| digits.parse().ok()).unwrap_or(0.0)
}

fn first_of_each<'t>(patterns: [&Pattern; 4], text: &'t str) -> [Option<&'t str>; 4] {
    patterns.map(|pattern| pattern.capture(text))
}

fn pytest(text: &str) -> Option<TestResult> {
    let phrases = [
        pattern!(r"(?i)(\d+)\s+passed\b"),
        pattern!(r"(?i)(\d+)\s+failed\b"),
        pattern!(r"(?i)(\d+)\s+(?:skipped|xfailed)\b"),
        pattern!(r"(?i)(\d+)\s+errors?\b"),
    ];
    let counts = first_of_each(phrases, text);
    if counts.iter().all(Option::is_none) {
        return None;
    }
    let filter = pattern!(r"(?i)pytest\s+.*?\s+(?:-k\s+(.+)|.*\.py)");
    let filter = filter.capture(text).map(|filter| trim(filter).to_owned());
    Some(TestResult {
        filter,
        ..result("pytest", counts.map(number))
    })
}

fn node(text: &str) -> Option<TestResult> {
    // The patterns below spell this character as its UTF-8 bytes.
    if !text.contains('ℹ') {
        return None;
    }
    let text = pattern!(r"\x1b\[[0-?]*[ -/]*[@-~]")
        .remove_from(text)
        .replace('\r', "");
    let required = [
        pattern!(r"(?im)^\s*\xe2\x84\xb9\s+tests\s+\d"),
        pattern!(r"(?im)^\s*\xe2\x84\xb9\s+pass\s+\d"),
    ];
    let lines = [
        at_line_start!(r"\s*\xe2\x84\xb9\s+(?i:pass)\s+(\d+)"),
        at_line_start!(r"\s*\xe2\x84\xb9\s+(?i:fail)\s+(\d+)"),
        at_line_start!(r"\s*\xe2\x84\xb9\s+(?i:skipped)\s+(\d+)"),
        at_line_start!(r"\s*\xe2\x84\xb9\s+(?i:cancelled)\s+(\d+)"),
    ];
    if !required.iter().all(|line| line.is_in(&text)) {
        return None;
    }
    Some(result("node", first_of_each(lines, &text).map(number)))
}

fn jest(text: &str) -> Option<TestResult> {
    if !pattern!(r"(?i)Tests:|\b(?:jest|vitest)\b").is_in(text) {
        return None;
    }
    let long = pattern!(
        r"(?i)Tests:\s*(?:(\d+)\s+failed,\s*)?(?:(\d+)\s+passed,\s*)?(?:(\d+)\s+skipped,\s*)?(\d+)\s+total"
    );
    let short = pattern!(r"(?i)(\d+)\s+passed(?:,\s*(\d+)\s+failed)?(?:,\s*(\d+)\s+skipped)?");
    // Proctor takes the first number of either form for the failures. In the short form that number
    // is really the passes.
    let [first, second, skipped, total] = match long.groups(text) {
        Some(numbers) => numbers,
        None => {
            let [first, second, skipped] = short.groups(text)?;
            [first, second, skipped, None]
        }
    };
    let framework = if pattern!(r"(?i)vitest").is_in(text) {
        "vitest"
    } else {
        "jest"
    };
    let counted = result(
        framework,
        [second.or(first), first, skipped, None].map(number),
    );
    Some(TestResult {
        total: total.map_or(counted.total, |total| number(Some(total))),
        ..counted
    })
}

fn go(text: &str) -> Option<TestResult> {
    let lines = [
        at_line_start!(r"---\s+PASS:"),
        at_line_start!(r"---\s+FAIL:"),
        at_line_start!(r"---\s+SKIP:"),
    ];
    let [passed, failed, skipped] = lines.map(|line| line.count_in(text) as f64);
    if skipped == 0.0 && !pattern!(r"\b(?:PASS|FAIL)\b").is_in(text) {
        return None;
    }
    Some(result("go", [passed, failed, skipped, 0.0]))
}

fn junit(text: &str) -> Option<TestResult> {
    let tag = pattern!(r"(?i)(<testsuite\b[^>]*>)").capture(text)?;
    let attributes = [
        pattern!(r#"(?i)tests=["'](\d+)["']"#),
        pattern!(r#"(?i)failures=["'](\d+)["']"#),
        pattern!(r#"(?i)skipped=["'](\d+)["']"#),
        pattern!(r#"(?i)errors=["'](\d+)["']"#),
    ];
    let [tests, failed, skipped, errors] = first_of_each(attributes, tag).map(number);
    Some(result(
        "junit",
        [tests - failed - errors - skipped, failed, skipped, errors],
    ))
}

fn tap(text: &str) -> Option<TestResult> {
    let [passed, failed] = [at_line_start!(r"\s*ok\b"), at_line_start!(r"\s*not ok\b")]
        .map(|line| line.count_in(text) as f64);
    let is_tap = passed + failed > 0.0 || at_line_start!("TAP version").is_in(text);
    if !is_tap {
        return None;
    }
    let skipped = pattern!(r"(?i)#\s*(?:SKIP|TODO)\b").count_in(text) as f64;
    Some(result("tap", [passed, failed, skipped, 0.0]))
}
