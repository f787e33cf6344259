//! Source code or test data that the work wrote by an edit, that git ignores, and that the change uses. Tests can pass
//! thanks to it, and no clone will have it. What a build or an install wrote is no concern.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use perito_core::work_tree::FileChange;
use perito_core::{Digest, limits, text};
use perito_git::{Git, fields};
use perito_review::{SourceName, is_among_tests, is_source};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::files;
use crate::no_longer_tracked::{left_on_disk, start_of_change};
use crate::privacy::is_in_project;
use crate::project::Project;
use crate::snapshot::Snapshot;

/// Each file that git no longer tracks costs one search of the project, so only this many are searched for.
const MOST_SEARCHES: usize = 8;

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
    if fs::read_dir(folder_of(project)).is_ok_and(|mut notes| notes.next().is_some()) {
        return in_use_by(project, &Snapshot::take(project)?, None);
    }
    Ok(Vec::new())
}

/// The same for a snapshot that was just taken, in a session.
pub(crate) fn in_use_by(
    project: &Project,
    snapshot: &Snapshot,
    session: Option<&str>,
) -> Result<Vec<String>> {
    let ignored: Vec<EditedSource> = ignored_sources(project, snapshot)?;
    let no_longer_tracked: Vec<String> = left_on_disk(project, snapshot)?;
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
    let in_git = || {
        let tracked = fields(&listing).filter_map(|path| str::from_utf8(path).ok());
        tracked.chain(changed.iter().map(|file| file.path.as_str()))
    };
    let texts: Vec<String> = changed
        .iter()
        .map(|file| text_at(&project.root().join(&file.path)))
        .collect();
    let branch: String = project.branch();

    let mut used: Vec<String> = Vec::new();
    for source in &ignored {
        let name = SourceName::new(&source.path, in_git());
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
    for path in no_longer_tracked.into_iter().take(MOST_SEARCHES) {
        let name = SourceName::new(&path, in_git());
        if name.is_always_loaded() || is_imported_anywhere(git, &name, &path) {
            used.push(path);
        }
    }
    used.sort();
    used.dedup();
    Ok(used)
}

fn is_imported_anywhere(git: &Git, name: &SourceName<'_>, path: &str) -> bool {
    let stem: &str = text::file_name(path).split('.').next().unwrap_or_default();
    // Git fails if it finds nothing. Each line of its answer is a path, a zero byte and a line of that file.
    let found: String = git
        .run(
            "grep",
            &[
                "--null",
                "-I",
                "--no-color",
                "--no-line-number",
                "--no-column",
                "--fixed-strings",
                "-e",
                stem,
            ],
        )
        .unwrap_or_default();
    let mut lines = found.lines().filter_map(|found| found.split_once('\0'));
    lines.any(|(file, line)| is_source(file) && name.is_imported_by(file, line))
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
    // Git refuses to be asked about a path that leads through a link or into a submodule.
    let is_plain_file = |path: &&str| {
        let on_disk: PathBuf = project.root().join(path);
        let mut folders = on_disk
            .ancestors()
            .take_while(|folder| *folder != project.root());
        on_disk.is_file()
            && folders.all(|folder| !folder.is_symlink() && !folder.join(".git").exists())
    };
    let paths: Vec<&str> = notes
        .iter()
        .map(|(_, source)| source.path.as_str())
        .filter(is_plain_file)
        .collect();
    let ignored: HashSet<String> = if paths.is_empty() {
        HashSet::new()
    } else {
        project.git().ignored_among(&paths)?
    };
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
