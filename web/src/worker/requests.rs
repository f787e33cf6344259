//! Answers the window's requests.

use std::rc::Rc;

use perito_core::{Evidence, Part, Report};

use super::batch::{Batch, may_be_evidence};
use super::classify::classify;
use super::host::{self, Host};
use super::story::OpenStory;
use crate::protocol::{
    Address, Details, FileRef, Job, Origin, Purpose, Reply, Request, Results, RowPage, TOKEN_FILE,
    Token, WorkerError,
};

/// The most marks in the picture of a chain: enough to show its shape, and few enough to tell apart.
const MOST_CHAIN_SEGMENTS: usize = 150;

/// A worker's state between requests.
#[derive(Default)]
pub struct Worker {
    story: Option<OpenStory>,
}

impl Worker {
    pub fn handle(&mut self, request: Request, host: &impl Host) {
        let reply = match request {
            Request::Classify(files) => Reply::Classified(classify(host, files)),
            Request::Hash(files) => hash(host, &files),
            Request::Verify(job) => self.verify(&job, host).unwrap_or_else(Reply::Failed),
            Request::Open(job, address) => {
                self.open(&job, address, host).unwrap_or_else(Reply::Failed)
            }
            Request::Rows(filter, seek) => match &mut self.story {
                Some(story) => Reply::Rows(story.page(filter, &seek)),
                None => Reply::Rows(RowPage::default()),
            },
        };
        host.reply(reply);
    }

    /// A lone result is opened at once, in a second reply.
    fn verify(&mut self, job: &Job, host: &impl Host) -> Result<Reply, WorkerError> {
        *self = Self::default();
        let (mut batch, mut results, mut only) =
            (Batch::prepare(host, job)?, Results::default(), None);
        let (evidence, others): (Vec<_>, Vec<_>) = job
            .files
            .iter()
            .partition(|(_, purpose)| *purpose == Purpose::Evidence);
        let has_company = |file: &FileRef| {
            let company = job
                .files
                .iter()
                .filter(|(other, _)| other.delivery == file.delivery && other.id != file.id);
            file.origin == Origin::Folder
                || company
                    .into_iter()
                    .any(|(_, purpose)| matches!(purpose, Purpose::Evidence | Purpose::Ledger))
        };
        for (file, purpose) in evidence.iter().copied().chain(others) {
            let is_all_there_is = *purpose == Purpose::Other
                && evidence.is_empty()
                && file.origin == Origin::Loose
                && !has_company(file);
            let is_due =
                *purpose == Purpose::Evidence || may_be_evidence(file, purpose) || is_all_there_is;
            if !is_due || batch.used.contains(&file.id) {
                continue;
            }
            only = None;
            let found = batch
                .examine(file)
                .map_err(|reason| results.unreadable.push(reason))
                .unwrap_or_default();
            for (piece, evidence) in found
                .into_iter()
                .enumerate()
                .filter(|(_, evidence)| !(evidence.is_foreign() && has_company(file)))
            {
                batch.used.insert(file.id);
                results.reports.push((
                    Address {
                        file: file.id,
                        piece,
                    },
                    Rc::new(evidence.report(&batch.receiver)),
                ));
                only = Some(evidence);
            }
        }
        results.unused = job
            .files
            .iter()
            .filter(|(file, _)| !batch.used.contains(&file.id))
            .map(|(file, _)| file.name.clone())
            .collect();
        let [(address, report)] = results.reports.as_slice() else {
            return Ok(Reply::Verified(results));
        };
        let (address, report) = (*address, Rc::clone(report));
        host.reply(Reply::Verified(results));
        match only {
            Some(evidence) => Ok(self.open_story(evidence, &report)),
            None => self.open(job, address, host),
        }
    }

    fn open(
        &mut self,
        job: &Job,
        address: Address,
        host: &impl Host,
    ) -> Result<Reply, WorkerError> {
        *self = Self::default();
        let mut batch = Batch::prepare(host, job)?;
        let (file, _) = job
            .files
            .iter()
            .find(|(file, _)| file.id == address.file)
            .ok_or(WorkerError::ResultGone)?;
        let evidence = batch
            .examine(file)?
            .into_iter()
            .nth(address.piece)
            .ok_or(WorkerError::ResultGone)?;
        let report = evidence.report(&batch.receiver);
        Ok(self.open_story(evidence, &report))
    }

    fn open_story(&mut self, evidence: Evidence, report: &Report) -> Reply {
        let mut details = Details::default();
        if let Some(der) = evidence.unverified_part(Part::Timestamp)
            && let Some(openssl_command) = evidence.openssl_command(TOKEN_FILE)
        {
            details.token = Some(Token {
                der,
                openssl_command,
            });
        }
        if let Some(story) = evidence.into_unverified_story(report)
            && story.row_count() > 0
        {
            details.has_story = true;
            details.chain_segments = story.chain_segments(MOST_CHAIN_SEGMENTS);
            self.story = Some(OpenStory::new(story));
        }
        Reply::Opened(details)
    }
}

fn hash(host: &impl Host, files: &[FileRef]) -> Reply {
    let mut digests = Vec::new();
    for file in files {
        if let Some(digest) = host::digest(host, file) {
            digests.push((file.id, digest));
        }
    }
    Reply::Hashed(digests)
}
