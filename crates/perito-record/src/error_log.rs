//! The log of the hook's own errors. A hook may print nothing, so `status` shows them.

use std::io::Write;
use std::path::PathBuf;

use perito_core::text::{clip, visible};

use crate::error::{AtPath, Result};
use crate::project::{Project, data_folder};
use crate::{batch, files};

/// The log starts again when it is longer than this.
const MOST_BYTES: u64 = 256 * 1024;

/// What stands in place of the project for an error that belongs to none.
const NO_PROJECT: &str = "-";

/// One logged error.
pub struct LoggedError {
    /// When it happened.
    pub time: String,
    /// What happened.
    pub message: String,
}

pub(crate) fn add(project: Option<&Project>, message: &str) -> Result<()> {
    let path = path()?;
    let mut log = files::open_private(&path)?;
    if log.metadata().at(&path)?.len() > MOST_BYTES {
        log.set_len(0).at(&path)?;
    }
    let project = project.map_or(NO_PROJECT.to_owned(), name_of);
    let line = format!(
        "{:.0}\t{project}\t{}\n",
        batch::now(),
        one_field(&clip(message, 1000))
    );
    log.write_all(line.as_bytes()).at(&path)
}

/// The last error in this project, or in none.
pub(crate) fn last(project: &Project) -> Result<Option<LoggedError>> {
    let bytes = files::read_if_there(&path()?)?.unwrap_or_default();
    let name = name_of(project);
    for line in String::from_utf8_lossy(&bytes).lines().rev() {
        if let [time, place, message] = *line.split('\t').collect::<Vec<&str>>()
            && (place == name || place == NO_PROJECT)
        {
            return Ok(Some(LoggedError {
                time: time.to_owned(),
                message: message.to_owned(),
            }));
        }
    }
    Ok(None)
}

fn path() -> Result<PathBuf> {
    Ok(data_folder()?.join("errors.log"))
}

fn name_of(project: &Project) -> String {
    one_field(&project.root().to_string_lossy())
}

fn one_field(text: &str) -> String {
    visible(text).replace(['\t', '\n'], " ")
}
