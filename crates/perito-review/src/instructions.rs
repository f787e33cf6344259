//! Finds the files that instruct an agent only because an instruction file leads to them.

use std::collections::BTreeSet;

use crate::paths;
use crate::prose::instructs_an_agent;

/// What one file of a project holds.
pub enum InstructionSource {
    /// It is a symbolic link to this path.
    Link(String),
    Text(String),
}

/// The files and folders that instruction files link to, or import as with `@docs/style.md`. `files` are
/// all of the project's, sorted.
pub fn linked_instructions<E>(
    files: &[&str],
    read: &dyn Fn(&str) -> Result<Option<InstructionSource>, E>,
) -> Result<BTreeSet<String>, E> {
    let mut linked: BTreeSet<String> = BTreeSet::new();
    let mut unread: Vec<&str> = files.to_vec();
    unread.retain(|path| instructs_an_agent(path));
    let mut seen: BTreeSet<&str> = unread.iter().copied().collect();
    while let Some(path) = unread.pop() {
        let folder: &str = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let targets: Vec<String> = match read(path)? {
            Some(InstructionSource::Link(target)) => vec![paths::join(folder, &target)],
            // A skill's or a command's import is from the top of the project.
            Some(InstructionSource::Text(text)) => imports_in(&text)
                .flat_map(|target| [paths::join(folder, target), paths::join("", target)])
                .collect(),
            None => Vec::new(),
        };
        for target in targets.into_iter().filter(|target| !target.is_empty()) {
            if linked.contains(&target) {
                continue;
            }
            let later = files
                .iter()
                .copied()
                .skip(files.partition_point(|file| *file < target.as_str()));
            let under_target = later
                .take_while(|file| file.starts_with(&target))
                .filter(|file| paths::is_within(file, &target));
            unread.extend(under_target.filter(|file| seen.insert(file)));
            linked.insert(target);
        }
    }
    Ok(linked)
}

/// An import names a file, so `@param` and `@scope/package` are none.
fn imports_in(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
        .filter_map(|word| word.trim_start_matches('(').strip_prefix('@'))
        .map(|path| path.trim_end_matches(['.', ',', ';', ':', ')']))
        .filter(|path| perito_encoding::text::file_name(path).contains('.'))
}
