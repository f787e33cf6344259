//! Takes the snapshots round a run, and writes its receipt.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use perito_core::{Report, Timestamp, text};
use perito_git::Git;
use perito_review::CommandLine;
use rayon::prelude::*;
use similar::TextDiff;

use super::folder::FolderContent;
use super::rules::IgnoreRules;
use super::run::{ChangedFile, FileHashes, WrappedRun};
use crate::destination::{self, FileKind};
use crate::error::{AtPath, Result};
use crate::key::Key;
use crate::privacy::Privacy;
use crate::wrap::{Ending, Finished};
use crate::{batch, files};

/// After this, a diff is finished in a rougher way.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// Proctor's options. As there, `claims_file` and `sign_key` are from the command's folder.
pub struct ReceiptOptions {
    /// Where the receipt goes.
    pub file: PathBuf,
    /// Where the command runs. The snapshots cover this folder.
    pub folder: PathBuf,
    /// The claims, in place of those that the command prints.
    pub claims: Option<String>,
    /// A file with the claims. The command may write it.
    pub claims_file: Option<PathBuf>,
    /// A file to use in place of `.proctorignore`.
    pub ignore_file: Option<PathBuf>,
    /// A key to use in place of Perito's own.
    pub sign_key: Option<PathBuf>,
    /// Whether an unproven claim lowers the score.
    pub is_strict: bool,
}

/// A receipt whose command has not run yet.
pub struct ReceiptWriter {
    options: ReceiptOptions,
    root: PathBuf,
    key: Key,
    rules: IgnoreRules,
    started: Timestamp,
    before: FolderContent,
}

impl ReceiptWriter {
    /// Checks every option, and takes the first snapshot.
    pub fn start(mut options: ReceiptOptions) -> Result<Self> {
        let root = fs::canonicalize(&options.folder).at(&options.folder)?;
        let key = match &options.sign_key {
            Some(path) => Key::read(&root.join(path))?,
            None => Key::create_if_missing().and_then(|_| Key::load())?,
        };
        options.claims_file = options.claims_file.map(|path| root.join(path));
        if let Some(path) = &options.claims_file
            && files::read_if_there(path)?.is_none()
        {
            path.parent().unwrap_or(path).read_dir().at(path)?;
        }
        let own_file = destination::prepare(&options.file, FileKind::Receipt)?;
        let mut rules = IgnoreRules::new(&root, options.ignore_file.as_deref(), own_file)?;
        let started = batch::now();
        let before = FolderContent::read(&root, &mut rules, None)?;
        Ok(Self {
            options,
            root,
            key,
            rules,
            started,
            before,
        })
    }

    /// Takes the second snapshot and writes the receipt. Returns the report on it.
    pub fn finish(mut self, command: &[OsString], finished: &Finished) -> Result<Report> {
        let ended = batch::now();
        let after = FolderContent::read(&self.root, &mut self.rules, Some(&self.before))?;
        let shell_folder = std::env::var_os("PWD").map(PathBuf::from);
        let privacy = Privacy::new(&self.root, shell_folder.as_deref());
        let run = WrappedRun {
            command: published_words(&privacy, command, !after.tracked.is_empty()),
            exit_code: finished.ending.exit_code(),
            signal: if let Ending::Signalled(signal) = finished.ending {
                Some(signal)
            } else {
                None
            },
            transcript: privacy.text(&finished.output),
            changed: self.changed_files(&after, &privacy),
            claims: self.claims().map(|claims| privacy.text(&claims)),
            is_strict: self.options.is_strict,
            before: FileHashes {
                time: self.started,
                git_head: self.before.git_head.clone(),
                files: self.before.hashes(),
            },
            after: FileHashes {
                time: ended,
                git_head: after.git_head.clone(),
                files: after.hashes(),
            },
        };
        let file = run.into_receipt(&self.key.public_der()?, |message| self.key.sign(message))?;
        let report = self.key.verify_own(&self.options.file, file.clone())?;
        destination::write(&self.options.file, FileKind::Receipt, &file)?;
        Ok(report)
    }

    /// If the command did not write its claims file, its claims are those that it printed.
    fn claims(&self) -> Option<String> {
        if self.options.claims.is_some() {
            return self.options.claims.clone();
        }
        Some(text::decode(&fs::read(self.options.claims_file.as_ref()?).ok()?).into_owned())
    }

    fn changed_files(
        &self,
        after: &FolderContent,
        privacy: &Privacy<'_>,
    ) -> HashMap<String, ChangedFile> {
        let new_names = after
            .files
            .keys()
            .filter(|name| !self.before.files.contains_key(*name));
        let sides_of = |name: &str| [self.before.files.get(name), after.files.get(name)];
        let is_changed = |name: &&str| {
            let [old_hash, new_hash] = sides_of(name).map(|file| file.map(|file| file.sha256));
            old_hash != new_hash
        };
        let names = self.before.files.keys().chain(new_names);
        let names: Vec<&str> = names.map(String::as_str).filter(is_changed).collect();
        let in_the_clear = self.stored_in_the_clear(&names, after);
        let changed_file = |name: &str| {
            let [old, new] = sides_of(name).map(|file| file.map_or("", |file| &file.text));
            let diff = if in_the_clear.contains(name) && old != new {
                Some(unified_diff(name, &privacy.text(old), &privacy.text(new)))
            } else {
                None
            };
            let file = ChangedFile {
                texts: [old.to_owned(), new.to_owned()],
                diff,
                is_outside_git: !after.tracked.contains(name),
            };
            (name.to_owned(), file)
        };
        names.into_par_iter().map(changed_file).collect()
    }

    /// Those of the files whose text git would store as it is. Only these get a diff.
    fn stored_in_the_clear<'a>(
        &self,
        names: &[&'a str],
        after: &FolderContent,
    ) -> HashSet<&'a str> {
        let is_stored = |name: &&str| {
            let was_deleted =
                self.before.tracked.contains(*name) && !after.files.contains_key(*name);
            (after.tracked.contains(*name) || was_deleted)
                && !self.before.hidden_from_git.contains(*name)
                && !after.hidden_from_git.contains(*name)
        };
        let stored: Vec<&str> = names.iter().copied().filter(is_stored).collect();
        if stored.is_empty() {
            return HashSet::new();
        }
        match Git::new(&self.root).filtered_among(&stored) {
            Ok(filtered) => stored
                .into_iter()
                .filter(|name| !filtered.contains(*name))
                .collect(),
            Err(_) => HashSet::new(),
        }
    }
}

fn unified_diff(name: &str, old: &str, new: &str) -> String {
    let diff = TextDiff::configure()
        .timeout(DIFF_TIME)
        .diff_lines(old, new);
    diff.unified_diff()
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string()
        .trim_end()
        .to_owned()
}

/// Variables that choose tests go in front. The words are masked as one line, since in `--password x` only the word before shows the secret.
fn published_words(privacy: &Privacy<'_>, command: &[OsString], is_in_git: bool) -> Vec<String> {
    let mut words: Vec<String> = crate::run::test_filters()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    if !words.is_empty() {
        words.insert(0, "env".to_owned());
    }
    words.extend(
        command
            .iter()
            .map(|word| word.to_string_lossy().into_owned()),
    );
    let mut line = crate::run::quoted(&words);
    // Outside a repository, no file is ignored.
    if is_in_git {
        let reading = CommandLine::read(&line, &BTreeMap::new());
        line = privacy.without_private_texts(&line, &reading, ".");
    }
    let line = privacy.text(&line);
    shlex::split(&line).unwrap_or_else(|| vec![line])
}
