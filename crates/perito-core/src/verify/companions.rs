//! The files that came with some evidence without being named for comparison.
//!
//! An attestation speaks of an artifact, a Dunstan record of a report, and a packet of instruction
//! files and transcripts. A file that could be one of those is compared with the evidence. If it matches
//! nothing, the evidence does not pass: a green result would seem to vouch for that file too.

use std::collections::{HashMap, HashSet};

use perito_encoding::limits;
use perito_encoding::text::{self, file_name, list_some};
use perito_evidence::formats::dunstan::Handback;
use rayon::prelude::*;

use super::compared_files::ComparedFiles;
use super::evidence::Evidence;
use super::examiner::{Examined, Examiner, Task, compare_round, round_length};
use super::file_kind::FileKind;
use super::file_set::{CheckedPiece, FileResult};
use super::files::{Files, GivenFile, ReadError};
use super::pairing::split_copy_number;
use crate::report::{Check, CheckCode, Format, Status};
use crate::work::any::AnyWork;

/// File managers leave these in any folder that they have shown.
const FILE_MANAGERS_FILES: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

/// The files that a piece of evidence speaks of.
pub(super) struct Sought {
    kind: Kind,
    /// The names that such files would have.
    names: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// The one file of a message signature. It may have any name, and may be evidence itself.
    SignedFile,
    /// The subjects of a statement. They may have any name.
    Subjects,
    /// The report that a Dunstan record was made from.
    Report,
    /// The instruction files and transcripts that a chain refers to.
    Referenced,
}

impl Sought {
    /// `None` for a stream, which cannot be read a second time.
    pub fn by(evidence: &Evidence, file: &GivenFile) -> Option<Self> {
        if file.size == 0 {
            return None;
        }
        let (kind, mut names) = match evidence.checked().intact_work()? {
            AnyWork::Dsse(statement) if statement.payload().is_none() => {
                (Kind::SignedFile, Vec::new())
            }
            AnyWork::Dsse(statement) if statement.names_files() => {
                (Kind::Subjects, statement.file_names())
            }
            AnyWork::Dunstan(_) => (Kind::Report, Vec::new()),
            AnyWork::Testigo(session) => (Kind::Referenced, session.referenced_file_names()),
            _ => return None,
        };
        let (_, own_name) = folder_and_name(&file.name);
        match kind {
            Kind::SignedFile | Kind::Subjects => names.push(signed_name(&own_name).to_owned()),
            Kind::Report => names.push(format!("{}.report.md", own_name.trim_end_matches(".json"))),
            Kind::Referenced if names.is_empty() => return None,
            Kind::Referenced => {}
        }
        Some(Self { kind, names })
    }

    fn is_artifact(&self) -> bool {
        matches!(self.kind, Kind::SignedFile | Kind::Subjects)
    }
}

/// `a.txt`, of `a.txt.sigstore.json`.
fn signed_name(bundle: &str) -> &str {
    const ENDINGS: [&str; 4] = [".sigstore.json", ".sigstore", ".bundle", ".intoto.jsonl"];
    let stem = ENDINGS.iter().find_map(|it| bundle.strip_suffix(it));
    stem.unwrap_or(bundle)
}

/// The name has no copy number, so `AGENTS (1).md` counts as `AGENTS.md`.
fn folder_and_name(path: &str) -> (&str, String) {
    let name = file_name(path);
    let folder = path.strip_suffix(name).unwrap_or_default();
    (folder, split_copy_number(name).0)
}

/// A file of evidence that speaks of other files.
struct Seeker<'a> {
    file: &'a GivenFile,
    pieces: &'a mut [CheckedPiece],
    related: &'a mut Vec<usize>,
}

impl Seeker<'_> {
    fn sought(&self) -> impl Iterator<Item = &Sought> {
        self.pieces.iter().filter_map(|piece| piece.sought.as_ref())
    }

    fn seeks(&self, kind: Kind) -> bool {
        self.sought().any(|sought| sought.kind == kind)
    }

    fn is_attestation(&self) -> bool {
        self.sought().any(Sought::is_artifact)
    }

    /// The envelopes of one file count together, since a user may have only one of their artifacts.
    fn is_compared(&self) -> bool {
        self.pieces.iter().any(|piece| {
            let report = &piece.report;
            report.file_compared == Some(true) || report.cross_checks.iter().any(is_comparison)
        })
    }

    fn lacks_artifact(&self) -> bool {
        self.is_attestation() && !self.is_compared()
    }

    /// The files in the evidence's own folder that have the name of one that it speaks of.
    fn namesakes<'f>(&self, files: &FileIndex<'f>) -> Vec<&'f GivenFile> {
        let (folder, _) = folder_and_name(&self.file.name);
        let names = self.sought().flat_map(|sought| &sought.names);
        names
            .flat_map(|name| files.named(folder, name))
            .copied()
            .collect()
    }

    fn add_checks(&mut self, checks: impl IntoIterator<Item = Vec<Check>>) {
        for (piece, checks) in self.pieces.iter_mut().zip(checks) {
            if piece.sought.is_some() && !checks.is_empty() {
                piece.report.add_cross_checks(checks);
            }
        }
    }
}

fn is_comparison(check: &Check) -> bool {
    check.code == CheckCode::With && check.status != Status::Skipped
}

/// Files by their folder, and then by their name.
struct FileIndex<'a>(HashMap<&'a str, HashMap<String, Vec<&'a GivenFile>>>);

impl<'a> FileIndex<'a> {
    fn of(files: &[&'a GivenFile]) -> Self {
        let mut index = Self(HashMap::new());
        for &file in files {
            let (folder, name) = folder_and_name(&file.name);
            let in_folder = index.0.entry(folder).or_default();
            in_folder.entry(name).or_default().push(file);
        }
        index
    }

    fn named(&self, folder: &str, name: &str) -> &[&'a GivenFile] {
        let found = self.0.get(folder).and_then(|files| files.get(name));
        found.map_or(&[], Vec::as_slice)
    }

    fn in_folder(&self, folder: &str) -> Vec<&'a GivenFile> {
        let by_name = self.0.get(folder).into_iter().flat_map(HashMap::values);
        by_name.flatten().copied().collect()
    }
}

/// Compares the evidence in `results` with the files that came along, and adds the checks to its reports.
/// `not_evidence` are the files that were given as evidence, or in its folders, and are none.
pub(super) fn compare(
    examiner: &Examiner<'_>,
    results: &mut [FileResult],
    not_evidence: &[&GivenFile],
) -> Result<(), ReadError> {
    let set = examiner.set;
    // The optional files and those named for comparison have been compared already.
    let supporting = set.supporting_files();
    let already_compared = supporting.iter().copied().chain(&set.optional);
    let compared_names: HashSet<&str> = already_compared.map(|file| &*file.name).collect();
    let mut claimed: HashSet<usize> = HashSet::new();
    let mut other_evidence: Vec<GivenFile> = Vec::new();
    let mut seekers: Vec<Seeker<'_>> = Vec::new();
    for result in results.iter_mut() {
        if let FileResult::Checked {
            file,
            pieces,
            related,
        } = result
        {
            claimed.extend(related.iter());
            if file.size > 0 && pieces.iter().all(is_signable_evidence) {
                other_evidence.push(file.clone());
            }
            if pieces.iter().any(|piece| piece.sought.is_some()) {
                seekers.push(Seeker {
                    file,
                    pieces,
                    related,
                });
            }
        }
    }
    let mut new_files = not_evidence.to_vec();
    new_files.retain(|file| !claimed.contains(&file.id) && !compared_names.contains(&*file.name));

    compare_with_new_files(examiner, &mut seekers, &new_files, &other_evidence)?;
    claimed.extend(seekers.iter().flat_map(|seeker| seeker.related.iter()));
    let mut candidates = new_files;
    candidates.extend(&set.optional);
    other_evidence.retain(|file| !claimed.contains(&file.id));
    report_mismatches(
        examiner.files,
        &mut seekers,
        &candidates,
        &claimed,
        &other_evidence,
    );

    // A file that some evidence speaks of is reported with that evidence, and not as unreadable JSON.
    claimed.extend(seekers.iter().flat_map(|seeker| seeker.related.iter()));
    let mut companions = not_evidence.to_vec();
    companions.retain(|file| claimed.contains(&file.id));
    let by_name: HashMap<&str, &GivenFile> = companions.iter().map(|it| (&*it.name, *it)).collect();
    for result in results {
        let name = match result {
            FileResult::Checked { file, pieces, .. }
                if pieces.iter().all(CheckedPiece::is_not_evidence) =>
            {
                &file.name
            }
            FileResult::Skipped { name, .. } => name,
            _ => continue,
        };
        if let Some(&file) = by_name.get(name.as_str()) {
            *result = FileResult::Ignored(file.clone());
        }
    }
    Ok(())
}

/// Whether this is a packet, ledger, receipt or record that no bundle has been matched with yet.
fn is_signable_evidence(piece: &CheckedPiece) -> bool {
    let report = &piece.report;
    let has_bundle = report.checks.iter().any(|it| it.code == CheckCode::Bundle);
    !has_bundle && report.format.is_some_and(|it| it != Format::DsseEnvelope)
}

/// Only the files that some evidence could speak of are read, since a folder may be a whole project.
fn compare_with_new_files(
    examiner: &Examiner<'_>,
    seekers: &mut [Seeker<'_>],
    new_files: &[&GivenFile],
    other_evidence: &[GivenFile],
) -> Result<(), ReadError> {
    let index = FileIndex::of(new_files);
    let mut reports = Reports::new(examiner.files, &index);
    let mut wanted: Vec<&GivenFile> = Vec::new();
    let mut attestations: Vec<&mut Seeker<'_>> = Vec::new();
    let mut others: Vec<&mut Seeker<'_>> = Vec::new();
    for seeker in seekers {
        if seeker.lacks_artifact() {
            attestations.push(seeker);
            continue;
        }
        let mut found = seeker.namesakes(&index);
        if seeker.seeks(Kind::Report) {
            found.extend(reports.beside(seeker.file));
        }
        if !found.is_empty() {
            wanted.extend(found);
            others.push(seeker);
        }
    }
    wanted.sort_by_key(|file| file.id);
    wanted.dedup_by_key(|file| file.id);
    compare_again(examiner, &mut others, wanted)?;
    let possible_artifacts = new_files.iter().copied().chain(other_evidence);
    compare_again(examiner, &mut attestations, possible_artifacts.collect())
}

/// The evidence was not kept in memory, so it is read again.
fn compare_again(
    examiner: &Examiner<'_>,
    seekers: &mut [&mut Seeker<'_>],
    files: Vec<&GivenFile>,
) -> Result<(), ReadError> {
    if seekers.is_empty() || files.is_empty() {
        return Ok(());
    }
    let files: Vec<GivenFile> = files.into_iter().cloned().collect();
    let mut compared = ComparedFiles::load(&[], &files, examiner.files, examiner.receiver)?;
    let tasks: Vec<Task<'_>> = seekers.iter().map(|it| Task::Named(it.file)).collect();
    let mut seekers = seekers.iter_mut();
    let mut remaining = tasks.as_slice();
    while !remaining.is_empty() {
        let round;
        (round, remaining) = remaining.split_at(round_length(remaining));
        let mut examined: Vec<Examined<'_>> =
            round.par_iter().map(|it| examiner.examine(it)).collect();
        compare_round(&mut examined, &mut compared, || {
            examiner.referenced_prefixes(remaining)
        })?;
        for (examined, seeker) in examined.into_iter().zip(&mut seekers) {
            match examined {
                Examined::Evidence {
                    pieces, related, ..
                } => {
                    seeker.add_checks(pieces.into_iter().map(Evidence::into_cross_checks));
                    seeker.related.extend(related);
                }
                Examined::Done(FileResult::Unreadable(error)) => return Err(error),
                Examined::Done(_) | Examined::EndOfFolder => {}
            }
        }
    }
    Ok(())
}

/// Fails each piece of evidence for the files that could be the ones that it speaks of, and that match
/// no evidence at all. `claimed` has the ids of those that do match.
fn report_mismatches(
    files: &dyn Files,
    seekers: &mut [Seeker<'_>],
    candidates: &[&GivenFile],
    claimed: &HashSet<usize>,
    other_evidence: &[GivenFile],
) {
    let mut unclaimed = candidates.to_vec();
    unclaimed.retain(|file| !claimed.contains(&file.id));
    let all_index = FileIndex::of(candidates);
    let unclaimed_index = FileIndex::of(&unclaimed);
    let mut reports = Reports::new(files, &unclaimed_index);
    let mut possible_artifacts: Vec<&GivenFile> = Vec::new();
    if seekers.iter().any(Seeker::lacks_artifact) {
        possible_artifacts.extend(unclaimed.iter().filter(|it| could_be_artifact(files, it)));
    }

    for seeker in seekers {
        let mut message = None;
        // A file of the artifact's own name is no better for being what another bundle signs.
        let mut suspects = if seeker.lacks_artifact() {
            seeker.namesakes(&all_index)
        } else {
            seeker.namesakes(&unclaimed_index)
        };
        if suspects.is_empty() && seeker.seeks(Kind::Report) && !seeker.is_compared() {
            suspects.extend(reports.beside(seeker.file));
        }
        if suspects.is_empty() && seeker.lacks_artifact() {
            let evidence = if seeker.seeks(Kind::SignedFile) {
                other_evidence
            } else {
                &[]
            };
            let all = possible_artifacts.iter().copied().chain(evidence);
            suspects.extend(all.take(limits::MISMATCHES_NAMED));
            if suspects.len() > 1 {
                message = Some("None of the files that came with it is one that it signs.");
            }
        }
        if suspects.is_empty() {
            continue;
        }
        suspects.sort_by_key(|file| file.id);
        suspects.dedup_by_key(|file| file.id);
        let names = list_some(suspects.iter().map(|file| &file.name));
        let message = message.unwrap_or(match suspects.len() {
            1 => "It matches nothing in the evidence.",
            _ => "They match nothing in the evidence.",
        });
        let check = Check::fail(CheckCode::With, format!("{names}: {message}"));
        seeker.add_checks(std::iter::repeat(vec![check]));
        seeker.related.extend(suspects.iter().map(|file| file.id));
    }
}

/// Keys, certificates, signatures and ledgers have other uses. A file that cannot be read could be anything.
fn could_be_artifact(files: &dyn Files, file: &GivenFile) -> bool {
    if FILE_MANAGERS_FILES.contains(&file_name(&file.name)) {
        return false;
    }
    let start = files.read_start(file, FileKind::HEAD_BYTES as usize);
    matches!(
        FileKind::of(&file.name, &start.unwrap_or_default()),
        FileKind::Other | FileKind::Transcript | FileKind::Evidence
    )
}

/// Finds the files that hold a handback block. Each folder is searched once.
struct Reports<'a> {
    files: &'a dyn Files,
    index: &'a FileIndex<'a>,
    by_folder: HashMap<String, Vec<&'a GivenFile>>,
}

impl<'a> Reports<'a> {
    fn new(files: &'a dyn Files, index: &'a FileIndex<'a>) -> Self {
        Self {
            files,
            index,
            by_folder: HashMap::new(),
        }
    }

    fn beside(&mut self, record: &GivenFile) -> &[&'a GivenFile] {
        let (folder, _) = folder_and_name(&record.name);
        self.by_folder.entry(folder.to_owned()).or_insert_with(|| {
            let mut found = self.index.in_folder(folder);
            found.retain(|file| match self.files.read(file, limits::REPORT_BYTES) {
                Ok(Some(bytes)) => Handback::find(&text::decode(&bytes)).has_block(),
                Ok(None) | Err(_) => false,
            });
            found
        })
    }
}
