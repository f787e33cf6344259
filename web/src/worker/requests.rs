//! Answers the window's requests.

use perito_core::file_set::Files;
use perito_core::{Evidence, Hasher, Part, Receiver, Report, limits};

use super::check::Check;
use super::classify::classify;
use super::files::HostFiles;
use super::host::Host;
use super::story::OpenStory;
use crate::protocol::{
    Address, Details, FileRef, Job, Reply, Request, RowPage, TOKEN_FILE, Token, WorkerError,
};

/// The most marks in the picture of a chain: enough to show its shape, and few enough to tell
/// apart.
const MOST_CHAIN_SEGMENTS: usize = 150;

/// A worker's state between requests.
#[derive(Default)]
pub struct Worker {
    story: Option<OpenStory>,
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
            Request::Rows(filter, seek) => match &mut self.story {
                Some(story) => Reply::Rows(story.page(filter, &seek)),
                None => Reply::Rows(RowPage::default()),
            },
            Request::Turns(offset) => match &self.story {
                Some(story) => Reply::Turns(offset, story.turns(offset)),
                None => Reply::Turns(offset, Vec::new()),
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
            details.row_count = story.row_count();
            details.turn_count = story.turn_count();
            details.chain_segments = story.chain_segments(MOST_CHAIN_SEGMENTS);
            let story = OpenStory::new(story);
            // The content of a file that is not intact is sent only when the user asks for it.
            if report.is_judged() {
                details.turns = story.turns(0);
            }
            if details.turns.iter().all(|turn| turn.request.is_empty()) {
                details.turns.clear();
            }
            self.story = Some(story);
        }
        Reply::Opened(details)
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
