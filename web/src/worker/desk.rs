//! Answers the page's requests, and keeps the one story that is being read.

use std::rc::Rc;

use perito_core::story::{Filter, Row, Story};
use perito_core::text::clip;
use perito_core::{Evidence, Part, Report};

use super::batch::{Batch, may_be_evidence};
use super::reading::{self, Host};
use super::sorting;
use crate::protocol::{
    Address, Details, FileRef, Job, Origin, Purpose, ROWS_PER_PAGE, Reply, Request, Results,
    RowPage, Seek, TOKEN_FILE,
};

/// Enough marks to show the shape of a chain, and few enough to tell apart.
const MOST_STRETCHES: usize = 150;
/// Laying out a longer text would freeze the page.
const MOST_CHARACTERS: usize = 200_000;

#[derive(Default)]
pub struct Desk {
    story: Option<Story>,
    /// The rows that pass the last filter, since a search reads the whole story.
    selection: Option<(Filter, Vec<usize>)>,
}

impl Desk {
    pub fn handle(&mut self, request: Request, host: &impl Host) {
        let handled = match request {
            Request::Sort(files) => Ok(Reply::Sorted(
                files
                    .into_iter()
                    .map(|file| (file.clone(), sorting::purpose(host, &file)))
                    .collect(),
            )),
            Request::Hash(files) => Ok(Reply::Hashed(
                files
                    .iter()
                    .filter_map(|file| Some((file.id, reading::digest(host, file)?)))
                    .collect(),
            )),
            Request::Verify(job) => self.verify(&job, host),
            Request::Open(job, address) => self.open(&job, address, host),
            Request::Rows(filter, seek) => {
                Ok(Reply::Rows(self.rows(filter, &seek).unwrap_or_default()))
            }
        };
        host.reply(handled.unwrap_or_else(Reply::Failed));
    }

    /// A lone result is opened at once, in a second reply.
    fn verify(&mut self, job: &Job, host: &impl Host) -> Result<Reply, String> {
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
            Some(evidence) => Ok(self.keep(evidence, &report)),
            None => self.open(job, address, host),
        }
    }

    fn open(&mut self, job: &Job, address: Address, host: &impl Host) -> Result<Reply, String> {
        const GONE: &str = "That result is no longer there.";
        *self = Self::default();
        let mut batch = Batch::prepare(host, job)?;
        let (file, _) = job
            .files
            .iter()
            .find(|(file, _)| file.id == address.file)
            .ok_or(GONE)?;
        let evidence = batch
            .examine(file)?
            .into_iter()
            .nth(address.piece)
            .ok_or(GONE)?;
        let report = evidence.report(&batch.receiver);
        Ok(self.keep(evidence, &report))
    }

    fn keep(&mut self, evidence: Evidence, report: &Report) -> Reply {
        let token = evidence
            .unverified_part(Part::Timestamp)
            .zip(evidence.openssl_command(TOKEN_FILE));
        self.story = evidence
            .into_unverified_story(report)
            .filter(|story| story.row_count() > 0);
        let chain_segments = self
            .story
            .as_ref()
            .map(|story| story.chain_segments(MOST_STRETCHES))
            .unwrap_or_default();
        Reply::Opened(Details {
            has_story: self.story.is_some(),
            chain_segments,
            token,
        })
    }

    fn rows(&mut self, filter: Filter, seek: &Seek) -> Option<RowPage> {
        let story = self.story.as_ref()?;
        self.selection.take_if(|(last, _)| *last != filter);
        let (_, selected) = self
            .selection
            .get_or_insert_with(|| (filter.clone(), story.select(&filter)));
        let (position, sought) = match seek {
            Seek::Offset(offset) => (*offset, None),
            Seek::Place(place) => (
                story
                    .find(place)
                    .and_then(|row| selected.binary_search(&row).ok())
                    .unwrap_or(0),
                story.find(place),
            ),
        };
        let offset = position.min(selected.len().saturating_sub(1)) / ROWS_PER_PAGE * ROWS_PER_PAGE;
        let rows = selected
            .iter()
            .skip(offset)
            .take(ROWS_PER_PAGE)
            .filter_map(|index| story.row(*index))
            .map(shortened)
            .collect();
        Some(RowPage {
            rows,
            offset,
            total: selected.len(),
            sought,
        })
    }
}

fn shortened(mut row: Row) -> Row {
    for item in &mut row.items {
        let raw = item.raw.iter_mut().map(|raw| &mut raw.line);
        let too_long = [&mut item.prose, &mut item.code, &mut item.output]
            .into_iter()
            .chain(raw)
            .filter(|text| text.chars().nth(MOST_CHARACTERS).is_some());
        if too_long
            .map(|text| *text = clip(text, MOST_CHARACTERS).into_owned())
            .count()
            > 0
        {
            item.notes
                .push("Too long to draw whole; `perito show --verbose` prints all of it.".into());
        }
    }
    row
}
