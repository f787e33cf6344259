//! Reads objects through `git cat-file --batch`.

use std::io::{self, BufRead, Read};

use perito_core::repository::{Commit, RepositoryError};

use super::process::{Batch, Git, read_field};

pub struct Objects(Batch);

pub struct Object {
    pub id: String,
    /// `commit`, `tree`, `blob` or `tag`.
    kind: String,
    pub content: String,
}

impl Objects {
    pub fn new(git: &Git) -> Self {
        Self(Batch::new(git, "cat-file", vec!["--batch"]))
    }

    /// Looks for an object that may not exist. `id` must be hex digits.
    pub fn find(&self, id: &str) -> Result<Option<Object>, RepositoryError> {
        self.0.ask(&format!("{id}\n"), read_reply)
    }

    /// Reads an object that git has itself named. Git reports an object that it cannot open as
    /// missing, so here that answer is an error.
    pub fn read(&self, id: &str) -> Result<Object, RepositoryError> {
        self.0.ask(&format!("{id}\n"), |reply| {
            read_reply(reply)?.ok_or_else(|| io::Error::other(format!("it cannot read {id}")))
        })
    }
}

/// A reply is `ID TYPE SIZE`, the content and a line end; or `NAME missing`, or `NAME ambiguous`.
fn read_reply(reply: &mut dyn BufRead) -> io::Result<Option<Object>> {
    let header = String::from_utf8(read_field(reply, b'\n')?).map_err(io::Error::other)?;
    let (id, kind, size) = match header.split(' ').collect::<Vec<_>>()[..] {
        [_, "missing" | "ambiguous"] => return Ok(None),
        [id, kind, size] => (id, kind, size.parse().map_err(io::Error::other)?),
        _ => return Err(io::Error::other(format!("it answered {header:?}"))),
    };
    let mut content = Vec::new();
    reply.take(size).read_to_end(&mut content)?;
    // If the content was cut short, then the line end after it is missing too.
    read_field(reply, b'\n')?;
    Ok(Some(Object {
        id: id.to_owned(),
        kind: kind.to_owned(),
        content: String::from_utf8_lossy(&content).into_owned(),
    }))
}

impl Object {
    pub fn is_commit(&self) -> bool {
        self.kind == "commit"
    }

    /// A commit is its headers, an empty line and its message. The `parent` headers follow `tree`.
    pub fn to_commit(&self, is_in_history: bool) -> Commit {
        let (headers, message) = self
            .content
            .split_once("\n\n")
            .unwrap_or((&self.content, ""));
        let parents = headers
            .lines()
            .skip(1)
            .map_while(|line| line.strip_prefix("parent "));
        Commit {
            id: self.id.clone(),
            parents: parents.map(str::to_owned).collect(),
            is_in_history,
            message: message.to_owned(),
        }
    }
}
