//! Reviews the turn that a transcript ends with, for a hook that has no ledger.

use perito_review::Tests;
use perito_session::transcript::Entry;
use perito_session::{Event, send_back};

use super::files::{Files, GivenFile};
use super::options::Receiver;
use super::streaming::{Opened, Streaming};
use crate::report::{Citation, Finding, Severity};
use crate::work::any::AnyWork;

/// The last turn of a transcript.
pub struct LastTurn {
    /// Its open findings that are high or critical, the worst first.
    pub serious_findings: Vec<Finding>,
    /// How the session's tests stand.
    pub tests: Option<Tests>,
    /// `None` if the file does not end with any, as when the agent has not written them yet.
    pub closing_words: Option<String>,
    /// How often Perito has sent the agent back in it.
    pub times_sent_back: usize,
}

impl LastTurn {
    /// `None` if the file cannot be read, or is no transcript.
    pub fn of(files: &dyn Files, file: &GivenFile, receiver: &Receiver) -> Option<Self> {
        let streaming = Streaming {
            files,
            receiver,
            with_sha256: false,
            wants_story: false,
        };
        let Ok(Opened::Examined(evidence)) = streaming.open(file) else {
            return None;
        };
        let AnyWork::Transcript(session) = evidence.checked().unverified_work()? else {
            return None;
        };
        let entries: &[Entry] = session.entries();
        let last: &Entry = entries.last()?;
        let start: usize = entries.iter().position(|entry| entry.turn == last.turn)?;
        let turn: &[Entry] = entries.get(start..)?;
        let is_in_turn =
            |place: &Citation| matches!(place, Citation::Seq(seq) if *seq >= start as u64);
        let is_reason = |entry: &&Entry| matches!(&entry.event, Event::Prompt { text, .. } if send_back::reason_in(text).is_some());
        let latest_words = turn.iter().rev().find_map(|entry| match &entry.event {
            Event::TurnEnd { closing_words, .. } => Some(closing_words.clone()),
            Event::Prompt { .. } | Event::Message { .. } => Some(None),
            Event::Call(call) if call.agent_id.is_none() => Some(None),
            _ => None,
        });
        let mut report = evidence.report(receiver);
        report.findings.retain(|finding| {
            finding.is_open()
                && finding.severity >= Severity::High
                && finding.evidence.iter().any(is_in_turn)
        });
        Some(Self {
            serious_findings: report.findings,
            tests: report.tests,
            closing_words: latest_words.flatten(),
            times_sent_back: turn.iter().filter(is_reason).count(),
        })
    }
}
