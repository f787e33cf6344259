//! What the gate would say if the work tree were committed as it is, for `status` and `seal`.

use anyhow::{Context, Result};
use perito_core::Receiver;
use perito_core::report::{BranchReport, Tone};
use perito_core::repository::Repository;
use perito_git::GitRepository;
use perito_record::Project;
use perito_record::seal::{Draft, work_tree_changes};

use crate::commands::gate;
use crate::options;
use crate::terminal::writer::{PLAIN, style_of};
use crate::terminal::{self, Terminal};

/// A packet that need not be in the work tree.
#[derive(Clone)]
pub struct NewPacket {
    /// From the top of the work tree, with `/` between its parts.
    pub path: String,
    pub bytes: Vec<u8>,
}

pub enum Forecast {
    /// Everything is committed, and it passes.
    Passes(BranchReport),
    /// The report on the work tree and the new packet.
    IfCommitted(BranchReport),
}

impl NewPacket {
    /// The packet at the place where `seal` puts this draft's by default.
    pub fn of(draft: &Draft) -> Self {
        Self {
            path: draft.default_path.to_string_lossy().replace('\\', "/"),
            bytes: draft.preview().to_vec(),
        }
    }
}

impl Forecast {
    /// `draft` is given if the work tree is still as that saw it.
    pub fn of(
        project: &Project,
        base: Option<&str>,
        packet: Option<NewPacket>,
        draft: Option<&Draft>,
    ) -> Result<Self> {
        Self::against(project, gate::open(project.root(), base)?, packet, draft)
    }

    /// The same, with what [`gate::open`] returned.
    pub fn against(
        project: &Project,
        (mut repository, base): (GitRepository, String),
        packet: Option<NewPacket>,
        draft: Option<&Draft>,
    ) -> Result<Self> {
        let receiver = Receiver::at(options::now()?);
        let range = repository.range().context("there is no base")?;
        let in_work_tree = match draft {
            Some(draft) => draft.work_tree_changes(range.merge_base())?,
            None => work_tree_changes(project, range.merge_base())?,
        };
        if range.changes().eq(&in_work_tree.changes) {
            let report = gate::judge(&repository, &base, receiver.clone(), &[], false, None)?;
            if report.gate.met {
                return Ok(Self::Passes(report));
            }
        }
        repository.assume_committed(project.root(), in_work_tree);
        if let Some(packet) = packet {
            repository.assume_added(packet.path, packet.bytes);
        }
        Ok(Self::IfCommitted(gate::judge(
            &repository,
            &base,
            receiver,
            &[],
            false,
            None,
        )?))
    }
}

/// `steps_left` completes "Would pass once". A forecast that could not be made fails no command.
pub fn draw(terminal: &mut Terminal, forecast: &Result<Forecast>, steps_left: &str) {
    match forecast {
        Ok(Forecast::Passes(report)) => {
            terminal.field(
                "Gate",
                style_of(Tone::Good),
                &format!("Passes. {}", report.message),
            );
        }
        Ok(Forecast::IfCommitted(report)) if report.gate.met => {
            terminal.field("Gate", PLAIN, &format!("Would pass once {steps_left}"));
        }
        Ok(Forecast::IfCommitted(report)) => {
            terminal.field(
                "Gate",
                style_of(Tone::Bad),
                &format!("Would fail against {}", report.base),
            );
            terminal::reasons(terminal, report);
        }
        Err(error) => terminal.field(
            "Gate",
            style_of(Tone::Caution),
            &format!("Cannot tell: {error:#}"),
        ),
    }
}
