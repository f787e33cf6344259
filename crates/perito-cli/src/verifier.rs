//! Takes one file through the core, bringing the facts that it asks for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use perito_core::repository::Coverage;
use perito_core::story::Story;
use perito_core::{Evidence, Input, Receiver, Report, limits};

use crate::companions::Companions;
use crate::files;
use crate::git::GitRepository;

/// When the story is wanted.
#[derive(Clone, Copy)]
pub enum Telling {
    IfIntact,
    Always,
}

pub struct Verifier {
    pub receiver: Receiver,
    pub signature: Option<PathBuf>,
    pub companions: Companions,
    pub repository: Option<GitRepository>,
    pub with_sha256: bool,
    pub telling: Option<Telling>,
}

/// The result for one piece of evidence.
pub struct Checked {
    pub report: Report,
    pub story: Option<Story>,
    pub coverage: Coverage,
}

impl Verifier {
    /// No result means that a folder's file was passed over, as it is no evidence.
    pub fn check(&self, path: &Path, is_in_folder: bool) -> Result<Vec<Checked>> {
        let found = examine(
            path,
            self.signature.as_deref(),
            self.with_sha256,
            &self.receiver,
        )?;
        let wanted = found
            .into_iter()
            .filter(|evidence| !(is_in_folder && evidence.is_foreign()));
        wanted.map(|evidence| self.conclude(evidence)).collect()
    }

    fn conclude(&self, mut evidence: Evidence) -> Result<Checked> {
        self.companions.hold(&mut evidence);
        let coverage = match &self.repository {
            Some(repository) => evidence.check_repository(repository, &self.receiver)?,
            None => Coverage::default(),
        };
        let report = evidence.report(&self.receiver);
        let story = self.telling.and_then(|telling| match telling {
            Telling::IfIntact => evidence.into_story(&report),
            Telling::Always => evidence.into_unverified_story(&report),
        });
        Ok(Checked {
            report,
            story,
            coverage,
        })
    }
}

pub fn examine(
    path: &Path,
    signature: Option<&Path>,
    with_sha256: bool,
    receiver: &Receiver,
) -> Result<Vec<Evidence>> {
    let name = path.to_string_lossy();
    let Some(bytes) = files::read_up_to(path, limits::FILE_BYTES)? else {
        return Ok(vec![Evidence::too_large(&name)]);
    };
    let beside = Some(path.with_added_extension("sig"))
        .filter(|beside| !files::is_stdin(path) && beside.is_file());
    let signature = signature
        .or(beside.as_deref())
        .map(files::read_small_text)
        .transpose()?;
    Ok(perito_core::examine(
        Input {
            name: name.into_owned(),
            bytes,
            signature,
            with_sha256,
        },
        receiver,
    ))
}
