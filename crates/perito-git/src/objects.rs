//! Reads objects through `git cat-file --batch`.

use std::io::{self, BufRead, Read};

use perito_core::repository::{Commit, RepositoryError};

use crate::process::{Batch, Git, read_field};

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

    /// As [`read`](Self::read), for the content alone. `None` if that is longer than `limit`.
    pub fn read_up_to(&self, id: &str, limit: u64) -> Result<Option<Vec<u8>>, RepositoryError> {
        self.0
            .ask(&format!("{id}\n"), |reply| match read_header(reply)? {
                Some(header) => read_content(reply, header.size, limit),
                None => Err(io::Error::other(format!("it cannot read {id}"))),
            })
    }

    /// The same for a blob that may not exist. `id` must be hex digits.
    pub fn find_blob(&self, id: &str, limit: u64) -> Result<Option<Vec<u8>>, RepositoryError> {
        self.0
            .ask(&format!("{id}\n"), |reply| match read_header(reply)? {
                Some(header) => {
                    Ok(read_content(reply, header.size, limit)?.filter(|_| header.kind == "blob"))
                }
                None => Ok(None),
            })
    }
}

struct Header {
    id: String,
    kind: String,
    size: u64,
}

/// A reply is `ID TYPE SIZE`, the content and a line end; or `NAME missing`, or `NAME ambiguous`.
fn read_reply(reply: &mut dyn BufRead) -> io::Result<Option<Object>> {
    let Some(Header { id, kind, size }) = read_header(reply)? else {
        return Ok(None);
    };
    let content = read_content(reply, size, u64::MAX)?.unwrap_or_default();
    Ok(Some(Object {
        id,
        kind,
        content: String::from_utf8_lossy(&content).into_owned(),
    }))
}

fn read_header(reply: &mut dyn BufRead) -> io::Result<Option<Header>> {
    let header = String::from_utf8(read_field(reply, b'\n')?).map_err(io::Error::other)?;
    match header.split(' ').collect::<Vec<_>>()[..] {
        [_, "missing" | "ambiguous"] => Ok(None),
        [id, kind, size] => Ok(Some(Header {
            id: id.to_owned(),
            kind: kind.to_owned(),
            size: size.parse().map_err(io::Error::other)?,
        })),
        _ => Err(io::Error::other(format!("it answered {header:?}"))),
    }
}

/// Content that is longer than `limit` is passed over.
fn read_content(reply: &mut dyn BufRead, size: u64, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut content = None;
    if size > limit {
        io::copy(&mut reply.take(size), &mut io::sink())?;
    } else {
        reply.take(size).read_to_end(content.insert(Vec::new()))?;
    }
    // If the content was cut short, then the line end after it is missing too.
    read_field(reply, b'\n')?;
    Ok(content)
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

impl Git {
    /// The contents of those of these blobs that git can read, and that are no longer than `limit`.
    pub fn blobs<'a>(&self, ids: impl Iterator<Item = &'a str>, limit: u64) -> Vec<Vec<u8>> {
        let objects = Objects::new(self);
        ids.filter_map(|id| objects.read_up_to(id, limit).ok()?)
            .collect()
    }
}
