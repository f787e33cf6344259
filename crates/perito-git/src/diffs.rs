//! Lists the files that differ between commits, through `git diff-tree`.

use std::io::{self, BufRead};

use perito_core::repository::{RepositoryError, path_from_bytes};
use perito_core::work_tree::FileChange;

use crate::process::{Batch, Git, read_field};

/// `diff-tree` does not mark the end of a reply, but it echoes any line that is not an object id. So
/// this character is sent on a line of its own after each request.
const END_MARK: u8 = b'#';

const OPTIONS: [&str; 5] = [
    "-r",
    "-z",
    "--raw",
    "--no-abbrev",
    "--ignore-submodules=none",
];

impl Git {
    /// The changes from one commit to another. An empty id stands for no commit at all.
    pub fn changes(&self, from: &str, to: &str) -> Result<Vec<FileChange>, RepositoryError> {
        if from == to {
            return Ok(Vec::new());
        }
        let tree_of = |commit: &str| match commit {
            "" => self.line("hash-object", &["-t", "tree", "--stdin"]),
            _ => Ok(commit.to_owned()),
        };
        self.list_changes(&[&tree_of(from)?, &tree_of(to)?])
    }

    /// The changes that a commit makes. A merge has none.
    pub fn changes_of_commit(&self, commit: &str) -> Result<Vec<FileChange>, RepositoryError> {
        self.list_changes(&["--root", "--no-commit-id", commit])
    }

    /// For each commit, the changes from its first parent, if it has one. One process answers for them all.
    pub(crate) fn changes_of_each(
        &self,
        commits: &[(&str, Option<&str>)],
    ) -> Result<Vec<Vec<FileChange>>, RepositoryError> {
        let input: String = commits
            .iter()
            .map(|(commit, parent)| request(*parent, commit))
            .collect();
        let output: Vec<u8> = self.run_with_input(
            "diff-tree",
            &batch_options("--no-renames"),
            input.as_bytes(),
        )?;
        let mut unread: &[u8] = &output;
        let mut all: Vec<Vec<FileChange>> = Vec::new();
        for (commit, _) in commits {
            let changes = read_reply(&mut unread, commit).map_err(unreadable)?;
            all.push(changes.into_iter().map(|change| change.file).collect());
        }
        Ok(all)
    }

    fn list_changes(&self, arguments: &[&str]) -> Result<Vec<FileChange>, RepositoryError> {
        let arguments = [&OPTIONS, &["--no-renames"][..], arguments].concat();
        let output = self.run_for_bytes("diff-tree", &arguments)?;
        let mut unread = output.as_slice();
        let mut changes = Vec::new();
        while !unread.is_empty() {
            let change = read_change(&mut unread).map_err(unreadable)?;
            changes.push(change.file);
        }
        Ok(changes)
    }
}

/// One process that compares many pairs of commits.
pub struct Diffs(Batch);

pub struct Change {
    pub file: FileChange,
    /// The file's earlier path, if renames are looked for and it has one.
    pub renamed_from: Option<String>,
}

impl Diffs {
    /// Reports a renamed file as one deleted and one added.
    pub fn new(git: &Git) -> Self {
        Self::with_option(git, "--no-renames")
    }

    pub fn with_renames(git: &Git) -> Self {
        Self::with_option(git, "--find-renames")
    }

    fn with_option(git: &Git, renames: &'static str) -> Self {
        Self(Batch::new(git, "diff-tree", batch_options(renames)))
    }

    /// The changes from the commit `old` to the commit `new`, both given by their whole ids. `old` is
    /// `None` only if `new` has no parent.
    pub fn between(&self, old: Option<&str>, new: &str) -> Result<Vec<Change>, RepositoryError> {
        self.0
            .ask(&request(old, new), |reply| read_reply(reply, new))
    }
}

fn batch_options(renames: &'static str) -> Vec<&'static str> {
    [&["--stdin", "--always", "--root", renames][..], &OPTIONS].concat()
}

fn request(old: Option<&str>, new: &str) -> String {
    let end = char::from(END_MARK);
    match old {
        Some(old) => format!("{new} {old}\n{end}\n"),
        None => format!("{new}\n{end}\n"),
    }
}

fn unreadable(error: io::Error) -> RepositoryError {
    RepositoryError::Failed {
        command: "diff-tree",
        reason: error.to_string(),
    }
}

/// A reply is the commit's id, and then for each change `:OLD-MODE MODE OLD-ID ID STATUS` and one or two
/// paths. Each of these fields ends in a NUL.
fn read_reply(reply: &mut dyn BufRead, commit: &str) -> io::Result<Vec<Change>> {
    // With `--always`, git prints the id even if nothing changed. It prints nothing at all for a
    // commit that it cannot read, which must not pass for an empty commit.
    if is_at_end_mark(reply)? || read_field(reply, 0)? != commit.as_bytes() {
        return Err(io::Error::other(format!("it cannot read {commit}")));
    }
    let mut changes = Vec::new();
    while !is_at_end_mark(reply)? {
        changes.push(read_change(reply)?);
    }
    read_field(reply, b'\n')?;
    Ok(changes)
}

fn read_change(reply: &mut dyn BufRead) -> io::Result<Change> {
    let header = String::from_utf8(read_field(reply, 0)?).map_err(io::Error::other)?;
    let [_, mode, base_oid, oid, status] = header.split(' ').collect::<Vec<_>>()[..] else {
        return Err(io::Error::other(format!("it answered {header:?}")));
    };
    let mut path = path_from_bytes(&read_field(reply, 0)?);
    let mut renamed_from = None;
    if status.starts_with('R') {
        renamed_from = Some(path);
        path = path_from_bytes(&read_field(reply, 0)?);
    }
    let file = FileChange {
        path,
        mode: mode.to_owned(),
        oid: unless_zero(oid),
        base_oid: unless_zero(base_oid),
    };
    Ok(Change { file, renamed_from })
}

/// Git gives a file that is not there an id of zeros.
fn unless_zero(oid: &str) -> String {
    if oid.bytes().all(|digit| digit == b'0') {
        String::new()
    } else {
        oid.to_owned()
    }
}

fn is_at_end_mark(reply: &mut dyn BufRead) -> io::Result<bool> {
    Ok(reply.fill_buf()?.first() == Some(&END_MARK))
}
