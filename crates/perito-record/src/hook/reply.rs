//! What a hook answers when a turn ends with a serious finding.

use perito_core::findings_and_tests_in;
use perito_core::report::{Citation, Finding, Severity};
use perito_core::text::{plural, visible};
use perito_review::{Tests, reason_to_send_back};
use perito_session::send_back::MOST_TRIES;
use serde_json::json;

use super::recording::Recording;
use crate::error::Result;
use crate::ledger::Ledger;
use crate::settings;
use crate::testigo::LedgerEvent;

/// No more of the ledger than this is reviewed, so that the hook stays quick.
const REVIEWED_BYTES: u64 = 8 * 1024 * 1024;

/// What a hook prints.
pub enum Reply {
    /// A line for the agent to show its user.
    Warning(String),
    /// The agent must go on, for this reason.
    SendBack(String),
}

impl Reply {
    /// `None` unless one of these findings can be mended.
    pub fn send_back(findings: &[Finding], tests: Option<&Tests>) -> Option<Self> {
        reason_to_send_back(findings, tests).map(Self::SendBack)
    }

    /// Names the first of these findings, and counts the others.
    pub fn warning(findings: &[Finding]) -> Option<Self> {
        let worst: &Finding = findings.first()?;
        let mut line = format!(
            "Perito: {} {}: {}.",
            worst.severity,
            worst.rule,
            visible(&worst.message)
        );
        if findings.len() > 1 {
            line += &format!(
                " `perito review` shows {}.",
                plural(findings.len() - 1, "more finding")
            );
        }
        Some(Self::Warning(line))
    }

    /// The line to print. Every agent's hooks take this one form.
    pub fn to_json(&self) -> String {
        let reply = match self {
            Self::Warning(line) => json!({ "systemMessage": line }),
            Self::SendBack(reason) => json!({ "decision": "block", "reason": reason }),
        };
        format!("{reply}\n")
    }
}

impl Recording<'_> {
    /// The answer to the end of a turn, once that is in the ledger.
    pub fn reply(&mut self) -> Result<Option<Reply>> {
        let may_send_back: bool = self.session.times_sent_back < MOST_TRIES
            && settings::sends_back(self.project, self.agent);
        let may_warn: bool = self.agent.definition().hooks.shows_messages;
        if !may_send_back && !may_warn {
            return Ok(None);
        }
        let (findings, tests) = self.serious_findings_of_turn()?;
        if may_send_back && let Some(reply) = Reply::send_back(&findings, tests.as_ref()) {
            // The try is counted first, so that the agent may stop if it cannot be counted.
            self.session.times_sent_back += 1;
            self.session.is_turn_open = true;
            self.store_session()?;
            return Ok(Some(reply));
        }
        Ok(Reply::warning(&findings).filter(|_| may_warn))
    }

    /// Those that are still open, the worst first.
    fn serious_findings_of_turn(&self) -> Result<(Vec<Finding>, Option<Tests>)> {
        let offset = self
            .session
            .ledger_offset
            .unwrap_or(0)
            .max(self.ledger_length().saturating_sub(REVIEWED_BYTES));
        let text = Ledger::open_briefly(self.project)?.text_from(offset)?;
        // Checks that `perito run` recorded on this branch count too.
        let is_relevant = |event: &LedgerEvent<'_>| {
            event.session() == self.hook.session_id || event.case() == self.batch.context.case
        };
        let events: Vec<LedgerEvent<'_>> = text
            .lines()
            .filter_map(|line| LedgerEvent::read(line).ok())
            .filter(is_relevant)
            .collect();
        let lines: Vec<&str> = events.iter().map(LedgerEvent::text).collect();
        let is_in_this_turn = |place: &Citation| {
            let Citation::Seq(position) = place else {
                return false;
            };
            events.get(*position as usize).is_some_and(|event| {
                event.session() == self.hook.session_id
                    && event.turn() == self.session.turn.as_deref()
            })
        };
        let (mut findings, tests) = findings_and_tests_in(&lines);
        findings.retain(|finding| {
            finding.is_open()
                && finding.severity >= Severity::High
                && finding.evidence.iter().any(is_in_this_turn)
        });
        Ok((findings, tests))
    }
}
