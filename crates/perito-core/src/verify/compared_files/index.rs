//! Finds the compared files that bear on each piece of evidence, and compares them with it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use perito_evidence::compared_file::{Comparison, LookupKey, Prefix, PrefixHasher, is_same_path};
use rayon::prelude::*;

use super::chains::Chains;
use super::entry::{Entry, Role};
use super::outcome::{self, Comparisons};
use crate::report::{Check, CheckCode};
use crate::verify::evidence::Evidence;
use crate::verify::files::{Files, FolderEntry, GivenFile, ReadError, Source};
use crate::verify::options::Receiver;
use crate::work::any::AnyWork;

pub(in crate::verify) struct ComparedFiles<'a> {
    files: &'a dyn Files,
    receiver: &'a Receiver,
    /// A file's number is its position here.
    entries: Vec<Entry>,
    by_key: HashMap<LookupKey, Vec<usize>>,
    chains: Chains,
    /// The prefixes that every file has been searched for.
    searched_prefixes: HashSet<Prefix>,
    /// By number, the names of the folders in which no file has matched any evidence yet.
    unmatched_folders: BTreeMap<usize, String>,
}

impl<'a> ComparedFiles<'a> {
    /// Hashes every file. It fails if one cannot be read, since that one might contradict the evidence.
    pub fn load(
        sources: &[Source],
        optional: &[GivenFile],
        files: &'a dyn Files,
        receiver: &'a Receiver,
    ) -> Result<Self, ReadError> {
        let mut listed: Vec<(&GivenFile, Role, Option<&str>)> = Vec::new();
        let mut unmatched_folders = BTreeMap::new();
        for (number, source) in sources.iter().enumerate() {
            let (name, entries) = match source {
                Source::File(file) => {
                    listed.push((file, Role::Named, None));
                    continue;
                }
                Source::Folder { name, entries } => (name, entries),
            };
            unmatched_folders.insert(number, name.clone());
            for entry in entries {
                match entry {
                    FolderEntry::File(file) => {
                        let path = file.name.strip_prefix(name).unwrap_or(&file.name);
                        listed.push((file, Role::InFolder(number), Some(path)));
                    }
                    FolderEntry::NotAFile(_) => {}
                    FolderEntry::Unreadable(error) => return Err(error.clone()),
                }
            }
        }
        listed.extend(
            optional
                .iter()
                .map(|file| (file, Role::Optional, Some(file.name.as_str()))),
        );

        let read = |(file, role, path): (&GivenFile, Role, Option<&str>)| {
            Entry::read(files, file, role, path)
        };
        let mut entries: Vec<Entry> = listed.into_par_iter().map(read).collect::<Result<_, _>>()?;
        let chains = Chains::index(&mut entries, files, receiver)?;
        let mut by_key: HashMap<LookupKey, Vec<usize>> = HashMap::new();
        for (number, entry) in entries.iter().enumerate() {
            for key in entry.lookup_keys() {
                by_key.entry(key).or_default().push(number);
            }
        }
        Ok(Self {
            files,
            receiver,
            entries,
            by_key,
            chains,
            searched_prefixes: HashSet::new(),
            unmatched_folders,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether a folder is still waiting for its first match. Until then no report is final.
    pub fn has_unmatched_folder(&self) -> bool {
        !self.unmatched_folders.is_empty()
    }

    /// One failed check for each folder in which nothing has matched.
    pub fn unmatched_folder_checks(&self) -> Vec<Check> {
        let check = |name: &String| {
            Check::fail(
                CheckCode::With,
                format!("{name}: No file in this folder matches anything in the evidence."),
            )
        };
        self.unmatched_folders.values().map(check).collect()
    }

    /// Compares the pieces of several evidence files, and adds the resulting checks to them. Returns,
    /// for each evidence file, the ids of the compared files that bear on it.
    ///
    /// `later_prefixes` gives the prefixes that evidence files still to come refer to. With them, each
    /// compared file need be searched only once.
    pub fn compare(
        &mut self,
        evidence_files: &mut [(&GivenFile, &mut [Evidence])],
        later_prefixes: impl FnOnce() -> Vec<Prefix>,
    ) -> Result<Vec<Vec<usize>>, ReadError> {
        let mut pieces: Vec<Piece<'_>> = Vec::new();
        for (file, evidence) in evidence_files.iter_mut() {
            let works = evidence.iter_mut().map(Evidence::intact_work_mut);
            pieces.extend(works.map(|work| Piece {
                name: &file.name,
                work,
                comparisons: Comparisons::new(),
            }));
        }
        // Chains go first, because the events that they disclose may refer to the other files.
        self.compare_chains(&mut pieces)?;
        self.search_for_prefixes(&pieces, later_prefixes)?;
        let named: Vec<usize> = self.numbers_of_named_files();
        pieces
            .par_iter_mut()
            .for_each(|piece| compare_digests(piece, &named, &self.entries, &self.by_key));

        let all_comparisons: Vec<Comparisons> =
            pieces.into_iter().map(|piece| piece.comparisons).collect();
        let mut all_comparisons = all_comparisons.into_iter();
        let mut related_ids = Vec::new();
        for (_, evidence) in evidence_files {
            let comparisons: Vec<Comparisons> =
                all_comparisons.by_ref().take(evidence.len()).collect();
            let related = outcome::add_checks(evidence, comparisons, &named, &self.entries);
            let related = related
                .into_iter()
                .filter_map(|number| self.entries.get(number));
            let mut ids = Vec::new();
            for entry in related {
                if let Role::InFolder(folder) = entry.role {
                    self.unmatched_folders.remove(&folder);
                }
                ids.push(entry.given.id);
            }
            related_ids.push(ids);
        }
        Ok(related_ids)
    }

    fn numbers_of_named_files(&self) -> Vec<usize> {
        let numbered = self.entries.iter().enumerate();
        numbered
            .filter(|(_, entry)| entry.role == Role::Named)
            .map(|(number, _)| number)
            .collect()
    }

    fn compare_chains(&mut self, pieces: &mut [Piece<'_>]) -> Result<(), ReadError> {
        let mut pieces_by_file: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (position, piece) in pieces.iter().enumerate() {
            if let Some(AnyWork::Testigo(session)) = &piece.work {
                for number in self.chains.related_to(session) {
                    pieces_by_file.entry(number).or_default().push(position);
                }
            }
        }
        for (number, positions) in pieces_by_file {
            let Some(entry) = self.entries.get(number) else {
                continue;
            };
            for position in positions {
                let Some(Piece {
                    name,
                    work: Some(AnyWork::Testigo(session)),
                    comparisons,
                }) = pieces.get_mut(position)
                else {
                    continue;
                };
                // A folder may hold the evidence itself, and matching itself would show nothing.
                if entry.role != Role::Named && is_same_path(name, &entry.given.name) {
                    continue;
                }
                let other = self
                    .chains
                    .load(number, &entry.given, self.files, self.receiver)?;
                let comparison = session.compare_chain(other);
                if comparison != Comparison::Unrelated {
                    comparisons.insert(number, comparison);
                }
            }
        }
        Ok(())
    }

    /// Finds the files that start with a transcript which some evidence refers to.
    fn search_for_prefixes(
        &mut self,
        pieces: &[Piece<'_>],
        later_prefixes: impl FnOnce() -> Vec<Prefix>,
    ) -> Result<(), ReadError> {
        let mut wanted: HashSet<Prefix> = HashSet::new();
        for piece in pieces {
            if let Some(AnyWork::Testigo(session)) = &piece.work {
                wanted.extend(session.referenced_prefixes());
            }
        }
        wanted.retain(|prefix| !self.searched_prefixes.contains(prefix));
        if wanted.is_empty() {
            return Ok(());
        }
        if self.searched_prefixes.is_empty() {
            wanted.extend(later_prefixes());
        }
        let lengths: BTreeSet<u64> = wanted.iter().map(|prefix| prefix.length).collect();
        let lengths: Vec<u64> = lengths.into_iter().collect();

        let search = |entry: &Entry| {
            let mut hasher = PrefixHasher::new(&wanted, &lengths);
            if lengths
                .first()
                .is_some_and(|shortest| *shortest <= entry.file.size)
            {
                self.files.copy_to(&entry.given, &mut hasher)?;
            }
            Ok(hasher.finish())
        };
        let found: Vec<Vec<Prefix>> = self
            .entries
            .par_iter()
            .map(search)
            .collect::<Result<_, ReadError>>()?;
        for (number, (entry, prefixes)) in self.entries.iter_mut().zip(found).enumerate() {
            for prefix in prefixes {
                self.by_key
                    .entry(LookupKey::Sha256(prefix.digest))
                    .or_default()
                    .push(number);
                entry.file.prefixes.insert(prefix);
            }
        }
        self.searched_prefixes.extend(wanted);
        Ok(())
    }
}

/// One piece of evidence while it is being compared.
struct Piece<'a> {
    name: &'a str,
    /// `None` unless the evidence is intact.
    work: Option<&'a mut AnyWork>,
    comparisons: Comparisons,
}

fn compare_digests(
    piece: &mut Piece<'_>,
    named: &[usize],
    entries: &[Entry],
    by_key: &HashMap<LookupKey, Vec<usize>>,
) {
    let Some(work) = piece.work.as_deref() else {
        return;
    };
    let keys = match work {
        AnyWork::Testigo(session) => session.lookup_keys(),
        AnyWork::Dunstan(record) => record.lookup_keys(),
        AnyWork::Dsse(statement) => statement.lookup_keys(),
        AnyWork::Proctor(_) | AnyWork::Transcript(_) => Vec::new(),
    };
    let found = keys.iter().filter_map(|key| by_key.get(key)).flatten();
    let candidates: BTreeSet<usize> = found.chain(named).copied().collect();
    for number in candidates {
        let Some(entry) = entries.get(number) else {
            continue;
        };
        if piece.comparisons.contains_key(&number) {
            continue;
        }
        let comparison = entry.compare(work);
        if comparison != Comparison::Unrelated {
            piece.comparisons.insert(number, comparison);
        }
    }
}
