//! Finds the file that each loose signature is meant for. The command is told with `--sig`.

use std::collections::{BTreeMap, HashSet};

use perito_core::file_set::GivenFile;

use crate::protocol::{FileRef, Origin};

#[derive(Default)]
pub struct Signatures {
    /// Those that are named after a file of evidence, under the name by which the core pairs them.
    pub named: Vec<GivenFile>,
    /// Those that are named after nothing on the page. Of several, the latest is last.
    pub unnamed: Vec<GivenFile>,
    /// The ids of those that a later signature for the same file replaces.
    pub replaced: HashSet<usize>,
}

impl Signatures {
    /// `signatures` are in the order in which they were given.
    pub fn sort(signatures: &[&FileRef], other_names: &HashSet<&str>) -> Self {
        let mut sorted = Self::default();
        let mut by_name: BTreeMap<String, GivenFile> = BTreeMap::new();
        for &file in signatures {
            let names = [file.name.clone(), without_copy_number(&file.name)];
            let is_paired = |name: &String| {
                name.strip_suffix(".sig")
                    .is_some_and(|signed| other_names.contains(signed))
            };
            if let Some(name) = names.into_iter().find(is_paired) {
                let renamed = GivenFile {
                    name: name.clone(),
                    ..file.into()
                };
                let earlier = by_name.insert(name, renamed);
                sorted.replaced.extend(earlier.map(|earlier| earlier.id));
            } else if file.origin != Origin::Folder {
                sorted.unnamed.push(file.into());
            }
        }
        sorted.named = by_name.into_values().collect();
        sorted
    }
}

/// Browsers save a second download as `record.json (1).sig` or `record.json(1).sig`.
fn without_copy_number(name: &str) -> String {
    if let Some((before, rest)) = name.rsplit_once('(')
        && let Some((number, after)) = rest.split_once(')')
        && number.parse::<u32>().is_ok()
    {
        return format!("{}{after}", before.trim_end());
    }
    name.to_owned()
}
