//! `verify` and `show`: checks every argument, side by side, and reports in the order given.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use perito_core::repository::{Coverage, Repository};
use rayon::prelude::*;

use crate::args::{Checking, Display, OutputFormat};
use crate::companions::Companions;
use crate::exit::Exit;
use crate::git::GitRepository;
use crate::output::Output;
use crate::verifier::{Checked, Telling, Verifier};
use crate::{files, receiver};

/// Files are checked in rounds of at most this many, or this many bytes, which bounds memory.
const ROUND_FILES: usize = 128;
const ROUND_BYTES: u64 = 32 << 20;

enum Job {
    File {
        path: PathBuf,
        is_in_folder: bool,
    },
    Unreadable(anyhow::Error),
    /// Follows a folder's files, so that one with no evidence in it is noticed.
    EndOfFolder(PathBuf),
}

/// What came of a job.
enum Done {
    Checked {
        results: Vec<Checked>,
        is_in_folder: bool,
    },
    Skipped(PathBuf),
    Unreadable(anyhow::Error),
    EndOfFolder(PathBuf),
}

pub fn run(
    paths: &[PathBuf],
    checking: &Checking,
    display: &Display,
    telling: Option<Telling>,
) -> Result<Exit> {
    let is_batch = paths.len() > 1 || paths.iter().any(|path| path.is_dir());
    ensure!(
        paths.iter().filter(|path| files::is_stdin(path)).count() <= 1,
        "standard input can be read only once"
    );
    ensure!(
        !is_batch || checking.reading.sig.is_none(),
        "--sig goes with one file; others are found as <file>.sig"
    );
    let receiver = receiver::for_checking(checking)?;
    let verifier = Verifier {
        signature: checking.reading.sig.clone(),
        companions: Companions::load(&checking.with, &receiver)?,
        repository: checking
            .repo
            .as_ref()
            .map(|path| GitRepository::open(path, checking.base.as_deref()))
            .transpose()?,
        // It costs a pass over the file, so only the forms that are kept as records have it.
        with_sha256: matches!(display.format(), OutputFormat::Markdown | OutputFormat::Csv),
        telling,
        receiver,
    };

    let jobs: Vec<_> = paths.iter().flat_map(|path| jobs_for(path)).collect();
    let mut output = Output::new(display, is_batch, jobs.len(), checking.allow_unconfirmed);
    let progress = output.progress();
    let mut jobs = jobs.into_iter().peekable();
    let rounds = std::iter::from_fn(|| next_round(&mut jobs)).flat_map(|round| {
        let done: Vec<_> = round
            .into_par_iter()
            .map(|job| work(job, &verifier))
            .collect();
        progress.inc(done.len() as u64);
        done
    });
    match &verifier.repository {
        Some(repository) if repository.range().is_some() => {
            report(judge_together(rounds.collect(), repository), &mut output)
        }
        _ => report(rounds, &mut output),
    }
    output.finish()
}

fn jobs_for(path: &Path) -> Vec<Job> {
    if files::is_stdin(path) || !path.is_dir() {
        return vec![Job::File {
            path: path.to_owned(),
            is_in_folder: false,
        }];
    }
    let is_json = |path: &Path| {
        path.extension().is_some_and(|end| {
            end.eq_ignore_ascii_case("json") || end.eq_ignore_ascii_case("jsonl")
        })
    };
    let found = files::under(path, is_json).map(|found| {
        found.map_or_else(Job::Unreadable, |path| Job::File {
            path,
            is_in_folder: true,
        })
    });
    found.chain([Job::EndOfFolder(path.to_owned())]).collect()
}

fn next_round(jobs: &mut std::iter::Peekable<impl Iterator<Item = Job>>) -> Option<Vec<Job>> {
    let size = |job: &Job| {
        if let Job::File { path, .. } = job {
            path.metadata().map_or(0, |file| file.len())
        } else {
            0
        }
    };
    let first = jobs.next()?;
    let (mut bytes, mut round) = (size(&first), vec![first]);
    let mut fits = |job: &Job| {
        bytes += size(job);
        bytes <= ROUND_BYTES
    };
    round.extend(std::iter::from_fn(|| jobs.next_if(&mut fits)).take(ROUND_FILES - 1));
    Some(round)
}

fn work(job: Job, verifier: &Verifier) -> Done {
    match job {
        Job::File { path, is_in_folder } => match verifier.check(&path, is_in_folder) {
            Ok(results) if results.is_empty() => Done::Skipped(path),
            Ok(results) => Done::Checked {
                results,
                is_in_folder,
            },
            Err(error) => Done::Unreadable(error),
        },
        Job::Unreadable(error) => Done::Unreadable(error),
        Job::EndOfFolder(path) => Done::EndOfFolder(path),
    }
}

/// With a base, all the evidence accounts for the change together, so no report is final until the last.
fn judge_together(mut all: Vec<Done>, repository: &dyn Repository) -> Vec<Done> {
    let results = all.iter_mut().filter_map(|done| {
        if let Done::Checked { results, .. } = done {
            Some(results)
        } else {
            None
        }
    });
    let mut intact: Vec<_> = results
        .flatten()
        .filter(|checked| checked.report.is_intact())
        .collect();
    let mut coverage = Coverage::default();
    intact
        .iter_mut()
        .for_each(|checked| coverage.merge(std::mem::take(&mut checked.coverage)));
    let check = coverage.check(repository);
    intact
        .into_iter()
        .for_each(|checked| checked.report.add_cross_checks(check.clone()));
    all
}

fn report(all: impl IntoIterator<Item = Done>, output: &mut Output) {
    let mut folder_has_evidence = false;
    for done in all {
        match done {
            Done::Checked {
                results,
                is_in_folder,
            } => {
                folder_has_evidence |= is_in_folder;
                output.results(&results);
            }
            Done::Skipped(path) => output.skipped(&path),
            Done::Unreadable(error) => output.unreadable(&error),
            Done::EndOfFolder(_) if std::mem::take(&mut folder_has_evidence) => {}
            Done::EndOfFolder(path) => {
                output.unreadable(&anyhow!("nothing to check in {}", path.display()))
            }
        }
    }
}
