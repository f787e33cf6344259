//! Records the start of a session, and the start and the end of each turn.

use std::fs;

use perito_core::report::story::Actor;
use perito_core::text::clip;
use perito_review::{Effect, effects_of_action};
use perito_session::{Event, ToolCall, send_back};

use super::recording::Recording;
use crate::batch::random_name;
use crate::error::Result;
use crate::files;
use crate::ledger;
use crate::snapshot::Snapshot;
use crate::testigo::{InstructionFile, Observations, RecorderEvent};

/// The most characters of a prompt or of closing words that are kept.
const LONGEST_WORDS: usize = 64 * 1024;

impl Recording<'_> {
    pub fn start_session(&mut self) -> Result<()> {
        self.note_ledger_offset();
        // A session also starts again in the middle of a turn, when its context is compacted.
        if !self.session.is_turn_open {
            self.batch.context.turn = None;
        }
        if !self.hook.model.is_empty() {
            self.session.model = Some(self.hook.model.clone());
        }
        let event = Event::SessionStart {
            engine: self.agent.engine(),
            model: self.session.model.clone(),
        };
        self.batch.add(&event, &Observations::default())?;
        self.store_session()
    }

    pub fn switch_model(&mut self, model: &str) -> Result<()> {
        self.note_model(model)?;
        self.store_session()
    }

    pub fn start_turn(&mut self, prompt: &str, author: Actor) -> Result<()> {
        let hook = self.hook;
        self.note_ledger_offset();
        // A prompt can also arrive while the agent is at work, so the turn before it is not ended here.
        let turn = if hook.turn_id.is_empty() {
            random_name()?
        } else {
            hook.turn_id.clone()
        };
        self.batch.context.turn = Some(turn.clone());
        self.session.turn = Some(turn);
        // An agent that wraps Perito's reason in words of its own must not be sent back for ever.
        if !prompt.contains(send_back::MARK) {
            self.session.times_sent_back = 0;
        }
        self.note_model(&hook.model)?;

        let snapshot = self.unless_failed(Snapshot::take(self.project));
        let event = Event::Prompt {
            text: self.words(prompt),
            folder: Some(".".to_owned()),
            author,
        };
        self.batch.add(
            &event,
            &Observations {
                instruction_files: self.instruction_files(),
                tree: snapshot.as_ref().map(|snapshot| snapshot.state.clone()),
                ..Observations::default()
            },
        )?;
        if self.session.is_turn_open {
            self.add_new_commits()?;
        }
        self.session.is_turn_open = true;
        self.start_from(snapshot)
    }

    /// When the agent itself starts to work in another work tree, its turn is measured there from then on.
    pub fn follow_the_agent(&mut self, call: &ToolCall) -> Result<()> {
        if self.is_turn_in_work_tree() || self.hook.agent_id.is_some() {
            return Ok(());
        }
        let only_looks_or_pushes = |effect: &Effect| {
            matches!(
                effect,
                Effect::ReadTests(_) | Effect::Said(_) | Effect::Git(_) | Effect::Violation(_)
            )
        };
        if effects_of_action(&call.tool, &call.action, &[])
            .iter()
            .all(only_looks_or_pushes)
        {
            return Ok(());
        }
        self.start_from(self.unless_failed(Snapshot::take(self.project)))
    }

    fn start_from(&mut self, snapshot: Option<Snapshot>) -> Result<()> {
        self.session.work_tree = Some(self.project.root().to_owned());
        self.session.commits.clear();
        self.session.tree_at_start = snapshot.as_ref().map(|snapshot| snapshot.state.id);
        self.session.head = snapshot.map(|snapshot| snapshot.head().to_owned());
        self.store_session()
    }

    /// For a prompt that a program gives during a turn, such as a subagent's task.
    pub fn add_system_prompt(&mut self, text: &str) -> Result<()> {
        let event = Event::Prompt {
            text: self.words(text),
            folder: Some(".".to_owned()),
            author: Actor::System,
        };
        self.batch.add(&event, &Observations::default())
    }

    pub fn end_turn(&mut self, closing_words: Option<&str>) -> Result<()> {
        self.add_turn_end(&Event::TurnEnd {
            closing_words: closing_words.map(|words| self.words(words)),
            interrupted: false,
        })
    }

    /// For a turn that an error, an interruption or the end of the session cuts short.
    pub fn end_unfinished_turn(&mut self) -> Result<()> {
        if !self.session.is_turn_open {
            return self.settle_open_calls();
        }
        self.add_turn_end(&Event::TurnEnd {
            closing_words: None,
            interrupted: true,
        })
    }

    fn add_turn_end(&mut self, event: &Event) -> Result<()> {
        self.settle_open_calls()?;
        if !self.is_turn_in_work_tree() {
            // The work tree in which the turn was measured has been removed.
            self.start_from(self.unless_failed(Snapshot::take(self.project)))?;
        }
        self.add_new_commits()?;
        self.note_model(&self.hook.model)?;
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
        let Some(path) = &self.hook.transcript else {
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
            &Event::ModelSwitch {
                from: before,
                to: model.to_owned(),
            },
            &Observations::default(),
        )
    }

    fn instruction_files(&self) -> Vec<InstructionFile> {
        let mut found = Vec::new();
        for name in perito_session::agents::instruction_files() {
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

    pub fn ledger_length(&self) -> u64 {
        fs::metadata(ledger::path_of(self.project)).map_or(0, |metadata| metadata.len())
    }
}
