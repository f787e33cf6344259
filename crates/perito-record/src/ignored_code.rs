//! Source code or test data that the work wrote by an edit, that git ignores, and that the change uses. Tests can pass
//! thanks to it, and no clone will have it. What a build or an install wrote is no concern.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use perito_core::work_tree::FileChange;
use perito_core::{Digest, limits, text};
use perito_git::{Git, fields};
use perito_review::{NamesInGit, SourceName, imported_among, is_among_tests, is_source};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::files;
use crate::no_longer_tracked::{left_on_disk, start_of_change};
use crate::privacy::is_in_project;
use crate::project::Project;
use crate::snapshot::Snapshot;

/// A source file that was edited, and that has not been committed since. Each has a file of its own, so
/// hooks that run at the same time need no lock.
#[derive(Serialize, Deserialize)]
struct EditedSource {
    /// From the top of the work tree.
    path: String,
    branch: String,
    session: Option<String>,
}

/// Notes the edits of one call. Git is not asked, since it may come to ignore a file only later.
pub(crate) fn note_edits(
    project: &Project,
    session: Option<&str>,
    paths: impl Iterator<Item = String>,
) -> Result<()> {
    let is_code = |path: &str| is_source(path) || is_among_tests(path);
    for path in paths.filter(|path| is_code(path) && is_in_project(path)) {
        let file: PathBuf =
            folder_of(project).join(format!("{:.32}", Digest::of(&path).to_string()));
        let edited = EditedSource {
            path,
            branch: project.branch(),
            session: session.map(String::from),
        };
        files::store(&file, &edited)?;
    }
    Ok(())
}

/// The ignored files that the change in the work tree uses now.
pub fn in_use(project: &Project) -> Result<Vec<String>> {
    in_use_by(project, &Snapshot::take(project)?, None)
}

/// The same for a snapshot that was just taken, in a session.
pub(crate) fn in_use_by(
    project: &Project,
    snapshot: &Snapshot,
    session: Option<&str>,
) -> Result<Vec<String>> {
    let ignored: Vec<EditedSource> = ignored_sources(project, snapshot)?;
    let mut no_longer_tracked: Vec<String> = left_on_disk(project, snapshot)?;
    // Where case does not matter, `Conf.py` seems to be there after it was renamed to `conf.py`.
    let is_ignored: HashSet<String> =
        ignored_files(project, no_longer_tracked.iter().map(String::as_str))?;
    no_longer_tracked.retain(|path| is_ignored.contains(path));
    if ignored.is_empty() && no_longer_tracked.is_empty() {
        return Ok(Vec::new());
    }
    let git: &Git = project.git();
    let start: Option<String> = start_of_change(project, snapshot);
    let mut changed: Vec<FileChange> = snapshot
        .changes_from(git, start.as_deref().unwrap_or(snapshot.head()))?
        .changes;
    changed.retain(|file| file.is_regular_file() && is_source(&file.path));
    let listing: Vec<u8> = git.run_for_bytes("ls-files", &["-z"])?;
    let tracked = fields(&listing).filter_map(|path| str::from_utf8(path).ok());
    let in_git: BTreeSet<&str> = tracked
        .chain(changed.iter().map(|file| file.path.as_str()))
        .collect();
    let names_in_git: NamesInGit<'_> = in_git.iter().copied().collect();
    let texts: Vec<String> = changed
        .iter()
        .map(|file| text_at(&project.root().join(&file.path)))
        .collect();
    let branch: String = project.branch();

    let mut used: Vec<String> = Vec::new();
    for source in &ignored {
        let name = SourceName::new(&source.path, &names_in_git);
        let is_imported = |file: &FileChange, text: &str| {
            text.lines()
                .any(|line| name.is_imported_by(&file.path, line))
        };
        // A file such as `local_settings.py` from earlier work counts only where this change starts to use it.
        let is_of_this_work: bool =
            source.branch == branch || (session.is_some() && source.session.as_deref() == session);
        let is_used_by = |(file, text): (&FileChange, &String)| {
            if is_imported(file, text) {
                is_of_this_work || !is_imported(file, &text_in_base(git, file))
            } else {
                is_of_this_work && name.is_in_package_of(&file.path)
            }
        };
        if (is_of_this_work && name.is_always_loaded())
            || changed.iter().zip(&texts).any(is_used_by)
        {
            used.push(source.path.clone());
        }
    }
    // Any older code may use a file that git had until now.
    let mut names: Vec<SourceName<'_>> = Vec::new();
    for path in &no_longer_tracked {
        let name = SourceName::new(path, &names_in_git);
        if name.is_always_loaded() {
            used.push(path.clone());
        }
        names.push(name);
    }
    if !names.is_empty() {
        let sources = in_git.into_iter().filter(|path| is_source(path));
        let files = sources.map(|path| (path, text_at(&project.root().join(path))));
        used.extend(imported_among(&names, files).into_iter().map(String::from));
    }
    used.sort();
    used.dedup();
    Ok(used)
}

/// Those of the paths that are files on the disk, and that git ignores.
fn ignored_files<'a>(
    project: &Project,
    paths: impl Iterator<Item = &'a str>,
) -> Result<HashSet<String>> {
    // Git refuses to be asked about a path that leads through a link or into a submodule.
    let is_plain_file = |path: &&str| {
        let on_disk: PathBuf = project.root().join(path);
        let mut folders = on_disk
            .ancestors()
            .take_while(|folder| *folder != project.root());
        on_disk.is_file()
            && folders.all(|folder| !folder.is_symlink() && !folder.join(".git").exists())
    };
    let paths: Vec<&str> = paths.filter(is_plain_file).collect();
    if paths.is_empty() {
        return Ok(HashSet::new());
    }
    Ok(project.git().ignored_among(&paths)?)
}

/// Forgets the files that have since been committed or removed, so that the list stays short.
fn ignored_sources(project: &Project, snapshot: &Snapshot) -> Result<Vec<EditedSource>> {
    let uncommitted: HashSet<&str> = snapshot
        .from_head
        .changes
        .iter()
        .map(|file| file.path.as_str())
        .collect();
    let mut notes: Vec<(PathBuf, EditedSource)> = Vec::new();
    for entry in fs::read_dir(folder_of(project))
        .into_iter()
        .flatten()
        .flatten()
    {
        if let Some(source) = files::load::<EditedSource>(&entry.path())
            && !uncommitted.contains(source.path.as_str())
        {
            notes.push((entry.path(), source));
        }
    }
    let ignored: HashSet<String> = ignored_files(
        project,
        notes.iter().map(|(_, source)| source.path.as_str()),
    )?;
    let mut sources: Vec<EditedSource> = Vec::new();
    for (note, source) in notes {
        if ignored.contains(&source.path) {
            sources.push(source);
        } else {
            // Another hook may have removed it first.
            let _ = fs::remove_file(note);
        }
    }
    Ok(sources)
}

fn folder_of(project: &Project) -> PathBuf {
    project.stored_for_work_tree("edited")
}

fn text_at(path: &Path) -> String {
    files::read_output(path, limits::DIFFED_FILE_BYTES)
        .map(|output| output.text)
        .unwrap_or_default()
}

fn text_in_base(git: &Git, file: &FileChange) -> String {
    let oid: Option<&str> = Some(file.base_oid.as_str()).filter(|oid| !oid.is_empty());
    let blobs: Vec<Vec<u8>> = git.blobs(oid.into_iter(), limits::DIFFED_FILE_BYTES);
    blobs
        .first()
        .map(|bytes| text::decode(bytes).into_owned())
        .unwrap_or_default()
}
