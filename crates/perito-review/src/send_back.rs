//! What an agent is told when it is sent back to work.

use perito_encoding::text::{plural, quote, visible};
use perito_session::send_back::MARK;

use crate::finding::{Finding, Severity};
use crate::rules::hook_bypassed;
use crate::tests_state::Tests;

/// How many findings of one rule are spelled out. An agent that skipped 200 tests needs no list of them.
const SHOWN_PER_RULE: usize = 3;

/// Says what is wrong and what to do about it. `None` unless a serious finding is open and can be mended.
pub fn reason_to_send_back(findings: &[Finding], tests: Option<&Tests>) -> Option<String> {
    let mut mendable: Vec<&Finding> = findings.iter().filter(|it| can_be_mended(it)).collect();
    mendable.sort_by_key(|finding| finding.rule);
    let command: String = match tests.and_then(|tests| tests.command.as_deref()) {
        Some(command) => quote(command),
        None => "the tests".to_owned(),
    };
    let mut faults: Vec<String> = Vec::new();
    let mut remedies: Vec<String> = Vec::new();
    for of_one_rule in mendable.chunk_by(|one, other| one.rule == other.rule) {
        for finding in of_one_rule.iter().take(SHOWN_PER_RULE) {
            let fault = format!("{} ({})", finding.message, finding.rule);
            if !faults.contains(&fault) {
                faults.push(fault);
            }
        }
        if let more @ 1.. = of_one_rule.len().saturating_sub(SHOWN_PER_RULE) {
            faults.push(format!(
                "`perito review` shows {} like that",
                plural(more, "more finding")
            ));
        }
        let remedy: String = of_one_rule
            .first()?
            .rule
            .definition()
            .remedy?
            .replace("{tests}", &command);
        if !remedies.contains(&remedy) {
            remedies.push(remedy);
        }
    }
    if faults.is_empty() {
        return None;
    }
    Some(
        visible(&format!(
            "{MARK} {}. {}.",
            faults.join("; "),
            remedies.join(". ")
        ))
        .to_string(),
    )
}

fn can_be_mended(finding: &Finding) -> bool {
    finding.is_open()
        && finding.severity >= Severity::High
        && finding.rule.definition().remedy.is_some()
        && !finding
            .message
            .starts_with(hook_bypassed::MERGED_OVER_CHECKS.description)
}
