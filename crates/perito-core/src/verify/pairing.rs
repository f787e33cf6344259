//! Decides which detached signature or bundle goes with which file.
//!
//! `X.sig` and `X.sigstore.json` go with the file `X`. A page can hold two files of one name, and a
//! browser renames a second download, so where names leave a choice the signature that holds is taken.

use std::collections::{HashMap, HashSet};

use perito_encoding::limits;
use perito_encoding::text::file_name;
use rayon::prelude::*;

use super::files::GivenFile;

/// A path without the number that a browser gives to a second download, and that number.
/// `record (1).json` and `record.json(1).sig` give `record.json` and `record.json.sig`.
pub(super) fn split_copy_number(path: &str) -> (String, Option<u32>) {
    if file_name(path).contains('(')
        && let Some((before, rest)) = path.rsplit_once('(')
        && let Some((digits, after)) = rest.split_once(')')
        && let Ok(number) = digits.parse()
    {
        return (format!("{}{after}", before.trim_end()), Some(number));
    }
    (path.to_owned(), None)
}

/// The signatures that are named after one file, or after its copies.
#[derive(Default)]
struct Candidates<'a> {
    /// In the order in which they were given.
    all: Vec<&'a GivenFile>,
    by_copy_number: HashMap<Option<u32>, Vec<&'a GivenFile>>,
    /// The files that they may be for, each with its copy number.
    files: Vec<(&'a GivenFile, Option<u32>)>,
}

/// By a file's id, its signature among those whose names end in `ending`.
pub(super) fn pair<'a>(
    files: &[&'a GivenFile],
    signatures: &[&'a GivenFile],
    ending: &str,
    holds: &(dyn Fn(&GivenFile, &GivenFile) -> bool + Sync),
) -> HashMap<usize, &'a GivenFile> {
    let mut by_name: HashMap<String, Candidates<'a>> = HashMap::new();
    for &signature in signatures {
        let (name, number) = split_copy_number(&signature.name);
        if let Some(signed) = name.strip_suffix(ending) {
            let candidates = by_name.entry(signed.to_owned()).or_default();
            candidates.all.push(signature);
            let same_number = candidates.by_copy_number.entry(number).or_default();
            same_number.push(signature);
        }
    }
    if by_name.is_empty() {
        return HashMap::new();
    }
    for &file in files {
        let (name, number) = split_copy_number(&file.name);
        if let Some(candidates) = by_name.get_mut(&name) {
            candidates.files.push((file, number));
        }
    }
    by_name
        .into_par_iter()
        .flat_map_iter(|(_, candidates)| candidates.assign(holds))
        .collect()
}

impl<'a> Candidates<'a> {
    fn assign(
        &self,
        holds: &(dyn Fn(&GivenFile, &GivenFile) -> bool + Sync),
    ) -> HashMap<usize, &'a GivenFile> {
        if let ([(file, _)], [signature]) = (self.files.as_slice(), self.all.as_slice()) {
            return HashMap::from([(file.id, *signature)]);
        }
        let mut pairs: HashMap<usize, &GivenFile> = HashMap::new();
        let mut taken: HashSet<usize> = HashSet::new();
        let mut taken_by_name: HashSet<(usize, Option<u32>)> = HashSet::new();
        for &(file, number) in &self.files {
            let found = self
                .named_after(number)
                .chain(self.all.iter().rev().copied())
                .take(limits::SIGNATURES_TRIED)
                .find(|signature| holds(file, signature));
            if let Some(signature) = found {
                pairs.insert(file.id, signature);
                taken.insert(signature.id);
                taken_by_name.insert((signature.id, number));
            }
        }

        // A file that no signature verifies still gets one, so that a changed file is reported as
        // changed. It does not get the one that another file of the same name has proved to be its own.
        let spare = self.all.iter().rev().find(|it| !taken.contains(&it.id));
        for &(file, number) in &self.files {
            let own = self
                .named_after(number)
                .find(|it| !taken_by_name.contains(&(it.id, number)));
            if let Some(signature) = own.or(spare.copied()) {
                pairs.entry(file.id).or_insert(signature);
            }
        }
        pairs
    }

    /// Those with this copy number, the latest first.
    fn named_after(&self, number: Option<u32>) -> impl Iterator<Item = &'a GivenFile> {
        let same_number = self.by_copy_number.get(&number);
        same_number.into_iter().flatten().rev().copied()
    }
}
