//! Records the start of a session, and the start and the end of each turn.

use std::fs;

use perito_core::report::story::Actor;
use perito_core::report::{Citation, Finding, Severity};
use perito_core::text::{clip, plural, visible};
use perito_core::write::{
    AgentEvent, InstructionFile, LedgerEvent, Notification, Observations, RecorderEvent,
    findings_in, is_machine_made,
};

use super::recording::Recording;
use crate::batch::random_name;
use crate::error::Result;
use crate::files;
use crate::ledger::{self, Ledger};
use crate::snapshot::Snapshot;

/// The most characters of a prompt or of closing words that are kept.
const LONGEST_WORDS: usize = 64 * 1024;

/// The warning at a turn's end reads no more of the ledger than this, so that it stays quick.
const REVIEWED_BYTES: u64 = 8 * 1024 * 1024;

const INSTRUCTION_FILES: [&str; 5] = [
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
];

impl Recording<'_> {
    pub fn start_session(&mut self) -> Result<()> {
        self.note_ledger_offset();
        // A session also starts again in the middle of a turn, when its context is compacted.
        if !self.session.is_turn_open {
            self.batch.context.turn = None;
        }
        if !self.input.model.is_empty() {
            self.session.model = Some(self.input.model.clone());
        }
        let event = AgentEvent::SessionStart {
            engine: self.agent.engine(),
            model: self.session.model.as_deref(),
        };
        self.batch.add(&event, &Observations::default())?;
        self.store_session()
    }

    pub fn switch_model(&mut self) -> Result<()> {
        self.note_model(&self.input.to_model)?;
        self.store_session()
    }

    pub fn start_turn(&mut self) -> Result<()> {
        let input = self.input;
        self.note_ledger_offset();
        let notifications = Notification::all_in(&input.prompt);
        for news in &notifications {
            self.end_background_command(news)?;
        }
        // A prompt can also arrive while the agent is at work, so the turn before it is not ended here.
        let turn = if input.turn_id.is_empty() {
            random_name()?
        } else {
            input.turn_id.clone()
        };
        self.batch.context.turn = Some(turn.clone());
        self.session.turn = Some(turn);
        self.note_model(&input.model)?;

        let is_by_a_human = !is_machine_made(&input.prompt)
            && input
                .source
                .as_deref()
                .is_none_or(|source| source == "user");
        // A notification can quote a task's output, or a subagent's report on the files that it read.
        let prompt = match notifications.first() {
            Some(news) => format!(
                "<task-notification> A background task is {}.",
                clip(news.status, 20)
            ),
            None => self.words(&input.prompt),
        };
        let event = AgentEvent::Prompt {
            prompt: &prompt,
            cwd: Some("."),
            author: if is_by_a_human {
                Actor::Human
            } else {
                Actor::System
            },
        };
        self.batch.add(
            &event,
            &Observations {
                instruction_files: self.instruction_files(),
                ..Observations::default()
            },
        )?;

        if self.session.is_turn_open {
            self.add_new_commits()?;
        }
        let snapshot = self.unless_failed(Snapshot::take(self.project));
        self.session.is_turn_open = true;
        self.session.commits.clear();
        self.session.tree_at_start = snapshot.as_ref().map(|snapshot| snapshot.state.id);
        self.session.head = snapshot.map(|snapshot| snapshot.head().to_owned());
        self.store_session()
    }

    pub fn end_turn(&mut self) -> Result<()> {
        let closing_words = self
            .input
            .last_assistant_message
            .as_deref()
            .map(|words| self.words(words));
        self.add_turn_end(&AgentEvent::TurnEnd {
            summary: closing_words.as_deref(),
            interrupted: false,
        })
    }

    /// For a turn that an error, an interruption or the end of the session cuts short.
    pub fn end_unfinished_turn(&mut self) -> Result<()> {
        if !self.session.is_turn_open {
            return self.settle_open_calls();
        }
        self.add_turn_end(&AgentEvent::TurnEnd {
            summary: None,
            interrupted: true,
        })
    }

    /// One line on the serious findings of the turn that has just ended, if it has any.
    pub fn warning(&self) -> Result<Option<String>> {
        let offset = self
            .session
            .ledger_offset
            .unwrap_or(0)
            .max(self.ledger_length().saturating_sub(REVIEWED_BYTES));
        let text = Ledger::open_briefly(self.project)?.text_from(offset)?;
        // Checks that `perito run` recorded on this branch count too.
        let is_relevant = |event: &LedgerEvent<'_>| {
            event.session() == self.input.session_id || event.case() == self.batch.context.case
        };
        let events: Vec<LedgerEvent<'_>> = text
            .lines()
            .filter_map(|line| LedgerEvent::read(line).ok())
            .filter(is_relevant)
            .collect();
        let is_in_this_turn = |place: &Citation| {
            let Citation::Seq(position) = place else {
                return false;
            };
            events.get(*position as usize).is_some_and(|event| {
                event.session() == self.input.session_id
                    && event.turn() == self.session.turn.as_deref()
            })
        };
        let is_news = |finding: &Finding| {
            finding.severity >= Severity::High && finding.evidence.iter().any(is_in_this_turn)
        };
        let findings: Vec<Finding> = findings_in(&events).into_iter().filter(is_news).collect();
        let Some(worst) = findings.first() else {
            return Ok(None);
        };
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
        Ok(Some(line))
    }

    fn add_turn_end(&mut self, event: &AgentEvent<'_>) -> Result<()> {
        self.settle_open_calls()?;
        self.add_new_commits()?;
        self.note_model(&self.input.model)?;
        self.add_transcript_digest()?;
        let mut observations = Observations::default();
        if let Some(end) = self.unless_failed(Snapshot::take(self.project)) {
            if let Some(start) = self
                .session
                .tree_at_start
                .and_then(|id| Snapshot::load(self.project, id))
            {
                observations.files_changed = self
                    .unless_failed(self.changed_files(&start, &end))
                    .unwrap_or_default();
            }
            // A turn can stop twice, and the second end lists only what changed after the first.
            self.session.tree_at_start = Some(end.state.id);
            self.session.commits.clear();
            observations.tree = Some(end.state);
        }
        self.batch.add(event, &observations)?;
        self.session.is_turn_open = false;
        self.store_session()
    }

    fn add_transcript_digest(&mut self) -> Result<()> {
        let Some(path) = &self.input.transcript_path else {
            return Ok(());
        };
        let Ok((sha256, bytes)) = files::digest(path) else {
            return Ok(());
        };
        let event = RecorderEvent::Transcript {
            source: self.agent.format().into(),
            uri: &path.file_name().unwrap_or_default().to_string_lossy(),
            sha256,
            bytes,
        };
        self.batch.add_own(&event, &Observations::default())
    }

    fn note_model(&mut self, model: &str) -> Result<()> {
        let before = self.session.model.clone().unwrap_or_default();
        if model.is_empty() || model == before {
            return Ok(());
        }
        self.session.model = Some(model.to_owned());
        self.batch.add(
            &AgentEvent::ModelSwitch {
                from: &before,
                to: model,
            },
            &Observations::default(),
        )
    }

    fn instruction_files(&self) -> Vec<InstructionFile> {
        let mut found = Vec::new();
        for name in INSTRUCTION_FILES {
            if let Ok((sha256, _)) = files::digest(&self.project.root().join(name)) {
                found.push(InstructionFile {
                    uri: name.to_owned(),
                    sha256,
                });
            }
        }
        found
    }

    fn words(&self, text: &str) -> String {
        clip(&self.privacy.text(text), LONGEST_WORDS).into_owned()
    }

    fn note_ledger_offset(&mut self) {
        if self.session.ledger_offset.is_none() {
            self.session.ledger_offset = Some(self.ledger_length());
        }
    }

    fn ledger_length(&self) -> u64 {
        fs::metadata(ledger::path_of(self.project)).map_or(0, |metadata| metadata.len())
    }
}
