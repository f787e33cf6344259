//! Answers the window's requests.

use perito_core::file_set::Files;
use perito_core::story::Story;
use perito_core::{Evidence, Hasher, Part, Receiver, Report, limits};

use super::check::Check;
use super::classify::classify;
use super::files::HostFiles;
use super::host::Host;
use super::story;
use crate::protocol::{
    Address, Details, FileRef, Job, Reply, Request, TOKEN_FILE, Token, WorkerError,
};

/// A worker's state between requests.
#[derive(Default)]
pub struct Worker {
    story: Option<Story>,
}

impl Worker {
    pub fn handle(&mut self, request: Request, host: &impl Host) {
        let reply = match request {
            Request::Classify(files) => Reply::Classified(classify(&HostFiles::new(host), files)),
            Request::Hash(files) => hash(&HostFiles::new(host), &files),
            Request::Verify(job) => self.verify(&job, host).unwrap_or_else(Reply::Failed),
            Request::Open(job, address) => {
                self.open(&job, address, host).unwrap_or_else(Reply::Failed)
            }
            Request::Story(question) => match &self.story {
                Some(story) => Reply::Story(story::answer(story, question)),
                None => return,
            },
        };
        host.reply(reply);
    }

    /// Sends the results. If there is only one, it is then opened without being asked for, which
    /// saves reading a large file twice. Returns the last reply to send.
    fn verify(&mut self, job: &Job, host: &impl Host) -> Result<Reply, WorkerError> {
        // The old story is dropped first, so that two large ones are never in memory together.
        self.story = None;
        let check = Check::new(host, job)?;
        let outcome = check.all()?;
        let [(address, report)] = outcome.results.reports.as_slice() else {
            return Ok(Reply::Verified(Box::new(outcome.results)));
        };
        host.reply(Reply::Verified(Box::new(outcome.results.clone())));
        match outcome.kept {
            Some((kept, evidence)) if kept == *address => {
                Ok(self.open_story(evidence, report, &check.receiver))
            }
            _ => self.open(job, *address, host),
        }
    }

    fn open(
        &mut self,
        job: &Job,
        address: Address,
        host: &impl Host,
    ) -> Result<Reply, WorkerError> {
        self.story = None;
        let check = Check::new(host, job)?;
        let piece = check.one(address)?;
        let evidence = piece.evidence.ok_or(WorkerError::ResultGone)?;
        Ok(self.open_story(evidence, &piece.report, &check.receiver))
    }

    fn open_story(&mut self, evidence: Evidence, report: &Report, receiver: &Receiver) -> Reply {
        let mut details = Details::default();
        if let Some(der) = evidence.unverified_part(Part::Timestamp, receiver)
            && let Some(openssl_command) = evidence.openssl_command(TOKEN_FILE, receiver)
        {
            details.token = Some(Token {
                der,
                openssl_command,
            });
        }
        if let Some(story) = evidence.into_unverified_story(report)
            && story.row_count() > 0
        {
            story::describe(&story, report, &mut details);
            self.story = Some(story);
        }
        Reply::Opened(Box::new(details))
    }
}

/// A file that cannot be read, or is too large to be checked at all, gets no digest.
fn hash(reader: &dyn Files, files: &[FileRef]) -> Reply {
    let mut digests = Vec::new();
    for file in files {
        let mut hasher = Hasher::default();
        if file.size <= limits::FILE_BYTES && reader.copy_to(&file.into(), &mut hasher).is_ok() {
            digests.push((file.id, hasher.finish()));
        }
    }
    Reply::Hashed(digests)
}
