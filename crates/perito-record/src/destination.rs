//! The one function that writes a whole file, and what it refuses to write over.
//!
//! A repository can hold a link to any file of its user, and a mistyped `--out` can name anything. So a
//! link that git tracks is never followed out of its work tree, and only a file of the same kind is replaced.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use perito_core::report::Format;
use perito_core::{Input, Receiver, Timestamp, text};
use perito_encoding::limits;
use perito_git::Git;
use tempfile::NamedTempFile;

use crate::error::{AtPath, Error, Result};
use crate::files::create_private_folder;

/// As many links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// What is being written, which decides what may be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A Testigo packet.
    Packet,
    /// A Proctor receipt.
    Receipt,
    /// A Dunstan record.
    Record,
    /// A Dunstan record's SSH signature.
    Signature,
    /// Workflow commands for GitHub Actions.
    Annotations,
    /// A manual page.
    ManualPage,
    /// A file of the project that others write too. The new bytes are the caller's edit of the old ones.
    Shared,
    /// A file in Perito's own folders, for its owner alone.
    Private,
    /// The signing key. It is for its owner alone, and never replaces a file.
    Key,
}

/// Why a file is not written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its case")]
pub enum Refusal {
    #[error("the link {} leads to {}, and a link that a repository holds is not followed there. Remove the link, or name the real path", link.display(), target.display())]
    TrackedLink { link: PathBuf, target: PathBuf },
    #[error("the link {} leads nowhere. Remove it, or name another file", .0.display())]
    DeadLink(PathBuf),
    #[error("it is not a regular file. Name another file")]
    NotAFile,
    #[error("it is not {0}. Name another file, or delete this one first")]
    OtherKind(&'static str),
    #[error(
        "git tracks it, and the sparse checkout leaves it off the disk. Run `git sparse-checkout add {0}`, and try again"
    )]
    OffTheDisk(String),
    #[error("Perito's hooks need that name, and it holds something else. Rename it, and try again")]
    NameTaken,
    #[error("it is there already")]
    Exists,
}

impl FileKind {
    fn is_private(self) -> bool {
        matches!(self, Self::Private | Self::Key)
    }

    /// An empty file, such as `mktemp` makes, holds nothing that could be lost.
    fn may_replace(self, old: &[u8]) -> std::result::Result<(), Refusal> {
        let has_format = |format: Format| {
            let receiver = Receiver::at(Timestamp::default());
            let reports = perito_core::verify(Input::new("", old.to_vec()), &receiver);
            reports.iter().all(|report| report.format == Some(format))
        };
        let lines = text::decode(old);
        let mut lines = lines.lines();
        let (is_same_kind, name) = match self {
            _ if old.is_empty() => return Ok(()),
            Self::Shared | Self::Private | Self::Key => return Ok(()),
            Self::Packet => (has_format(Format::TestigoPacket), "a packet"),
            Self::Receipt => (has_format(Format::ProctorReceipt), "a receipt"),
            Self::Record => (has_format(Format::DunstanRecord), "a Dunstan record"),
            Self::Signature => (
                perito_core::FileKind::of("", old) == perito_core::FileKind::Signature,
                "an SSH signature",
            ),
            Self::Annotations => (
                lines.all(text::is_workflow_command),
                "a list of annotations",
            ),
            Self::ManualPage => (lines.any(|line| line.starts_with(".TH ")), "a manual page"),
        };
        if is_same_kind {
            Ok(())
        } else {
            Err(Refusal::OtherKind(name))
        }
    }
}

/// Writes a file in one step, so that a reader never sees part of it. It keeps the permissions of the
/// file that it replaces, and a link stays a link.
pub fn write(path: &Path, kind: FileKind, bytes: &[u8]) -> Result<()> {
    let real = if kind.is_private() {
        create_private_folder(folder_of(path))?;
        path.to_owned()
    } else {
        let real = check(path, kind)?;
        fs::create_dir_all(folder_of(&real)).at(path)?;
        real
    };
    // A temporary file starts out as its owner's alone.
    let mut file = NamedTempFile::new_in(folder_of(&real)).at(path)?;
    file.write_all(bytes).at(path)?;
    if !kind.is_private()
        && let Some(permissions) = permissions_for(&real)
    {
        file.as_file().set_permissions(permissions).at(path)?;
    }
    // A hook writes several private files, and can do without any of them after a crash.
    if kind != FileKind::Private {
        file.as_file().sync_all().at(path)?;
    }
    let persisted = match kind {
        FileKind::Key => file.persist_noclobber(&real),
        _ => file.persist(&real),
    };
    match persisted.map_err(io::Error::from) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => refuse(path, Refusal::Exists),
        persisted => persisted.map(drop).at(path),
    }
}

/// Deletes a file, if there is one and [`write()`] could replace it.
pub fn remove(path: &Path, kind: FileKind) -> Result<()> {
    if check(path, kind)?.exists() {
        fs::remove_file(path).at(path)?;
    }
    Ok(())
}

/// Finds out whether [`write()`] would refuse a path, and changes nothing. Returns the real path.
pub fn check(path: &Path, kind: FileKind) -> Result<PathBuf> {
    let real = follow_links(path, kind)?;
    match real.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error).at(path),
        Ok(old) if !old.is_file() => return refuse(path, Refusal::NotAFile),
        Ok(old) if old.len() > limits::FILE_BYTES => {
            return refuse(path, Refusal::OtherKind("a file that Perito wrote"));
        }
        Ok(_) => {
            if let Err(reason) = kind.may_replace(&fs::read(&real).at(path)?) {
                return refuse(path, reason);
            }
        }
    }
    Ok(real)
}

/// As [`check`], and also makes the file's folder and tries to write in it.
pub(crate) fn prepare(path: &Path, kind: FileKind) -> Result<PathBuf> {
    let real = check(path, kind)?;
    fs::create_dir_all(folder_of(&real)).at(path)?;
    NamedTempFile::new_in(folder_of(&real)).at(path)?;
    Ok(real)
}

/// Resolves a path one link at a time, so that each link can be judged by where it lies.
fn follow_links(path: &Path, kind: FileKind) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    let mut rest = std::path::absolute(path).at(path)?;
    let mut links_followed = 0;
    loop {
        let mut parts = rest.components();
        match parts.next() {
            None => return Ok(real),
            Some(Component::CurDir) => {}
            Some(Component::ParentDir) => drop(real.pop()),
            Some(part) => real.push(part),
        }
        rest = parts.as_path().to_owned();
        let Ok(written_target) = real.read_link() else {
            continue;
        };
        links_followed += 1;
        let target = match fs::canonicalize(&real) {
            Ok(target) if links_followed <= MOST_LINKS => target,
            _ => return refuse(path, Refusal::DeadLink(real)),
        };
        if !may_follow(&real, &target, kind) {
            return refuse(path, Refusal::TrackedLink { link: real, target });
        }
        real.pop();
        rest = written_target.join(rest);
    }
}

/// The user's own link, as from a folder of dotfiles, is followed anywhere. One that came with a repository
/// is followed only within its work tree, and never to a shared file, whose old content could be anything.
fn may_follow(link: &Path, target: &Path, kind: FileKind) -> bool {
    let folder = folder_of(link);
    let Some(work_tree) = folder.ancestors().find(|it| it.join(".git").exists()) else {
        return true;
    };
    let inside = link.strip_prefix(work_tree).ok().and_then(Path::to_str);
    if inside.is_some_and(|inside| Git::new(work_tree).tracks(inside) == Ok(false)) {
        return true;
    }
    let is_in_work_tree = target.strip_prefix(work_tree).is_ok_and(|inside| {
        let mut parts = inside.components();
        !parts.any(|part| part.as_os_str().eq_ignore_ascii_case(".git"))
    });
    is_in_work_tree && (kind != FileKind::Shared || target.is_dir())
}

fn permissions_for(path: &Path) -> Option<Permissions> {
    match path.metadata() {
        Ok(old) => Some(old.permissions()),
        #[cfg(unix)]
        Err(_) => Some(std::os::unix::fs::PermissionsExt::from_mode(0o644)),
        #[cfg(not(unix))]
        Err(_) => None,
    }
}

fn refuse<T>(path: &Path, reason: Refusal) -> Result<T> {
    let path = path.to_owned();
    Err(Error::NotWritten { path, reason })
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}
