//! Lists the files that differ between commits, through `git diff-tree --stdin`.

use std::io::{self, BufRead};

use perito_core::repository::{RepositoryError, path_from_bytes};

use super::process::{Batch, Git, read_field};

/// `diff-tree` does not mark the end of a reply, but it echoes any line that is not an object id. So
/// this character is sent on a line of its own after each request.
const END_MARK: u8 = b'#';

pub struct Diffs(Batch);

pub enum Change {
    /// Added or modified.
    Written(String),
    Deleted(String),
    Renamed {
        old: String,
        new: String,
    },
}

impl Change {
    pub fn into_paths(self) -> Vec<String> {
        match self {
            Self::Written(path) | Self::Deleted(path) => vec![path],
            Self::Renamed { old, new } => vec![old, new],
        }
    }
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
        let arguments = vec![
            "--stdin",
            "--always",
            "--root",
            "-r",
            "-z",
            "--name-status",
            "--ignore-submodules=none",
            renames,
        ];
        Self(Batch::new(git, "diff-tree", arguments))
    }

    /// The changes from the commit `old` to the commit `new`, both given by their whole ids. `old` is
    /// `None` only if `new` has no parent.
    pub fn between(&self, old: Option<&str>, new: &str) -> Result<Vec<Change>, RepositoryError> {
        let commits = match old {
            Some(old) => format!("{new} {old}"),
            None => new.to_owned(),
        };
        let request = format!("{commits}\n{}\n", char::from(END_MARK));
        self.0.ask(&request, |reply| read_reply(reply, new))
    }
}

/// A reply is the commit's id, and then a status and one or two paths for each change. Each of these
/// fields ends in a NUL.
fn read_reply(reply: &mut dyn BufRead, commit: &str) -> io::Result<Vec<Change>> {
    // With `--always`, git prints the id even if nothing changed. It prints nothing at all for a
    // commit that it cannot read, which must not pass for an empty commit.
    if is_at_end_mark(reply)? || read_field(reply, 0)? != commit.as_bytes() {
        return Err(io::Error::other(format!("it cannot read {commit}")));
    }
    let mut changes = Vec::new();
    while !is_at_end_mark(reply)? {
        let status = read_field(reply, 0)?;
        let path = path_from_bytes(&read_field(reply, 0)?);
        changes.push(match status.first() {
            Some(b'D') => Change::Deleted(path),
            Some(b'R') => Change::Renamed {
                old: path,
                new: path_from_bytes(&read_field(reply, 0)?),
            },
            _ => Change::Written(path),
        });
    }
    read_field(reply, b'\n')?;
    Ok(changes)
}

fn is_at_end_mark(reply: &mut dyn BufRead) -> io::Result<bool> {
    Ok(reply.fill_buf()?.first() == Some(&END_MARK))
}
