//! The messages at the top of the page.

use std::fmt;

use perito_core::text::plural;

use crate::protocol::WorkerError;
use crate::storage::StorageChange;

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    Cancelled,
    Crashed,
    CheckFailed(WorkerError),
    CheckNotStarted,
    FolderUnreadable,
    FileNotSaved,
    NoEvidence,
    NothingGiven,
    SampleClosed,
    AlreadyOnPage {
        file: String,
    },
    /// A file is not what it was given as. `reason` is the core's message.
    WrongFile {
        file: String,
        reason: String,
    },

    Trusted {
        file: String,
    },
    AlreadyTrusted {
        file: String,
    },
    /// Part of a signer list could not be used. `warning` is the core's message.
    ListWarning {
        file: String,
        warning: String,
    },
    LinesReplaced {
        count: usize,
    },
    TrustChangedElsewhere,
    NotStored,
    NotRemovedFromStorage,
}

impl Notice {
    /// What to say when the browser would not make this change.
    pub fn storage_refused(change: &StorageChange) -> Self {
        if change.removes_something() {
            Self::NotRemovedFromStorage
        } else {
            Self::NotStored
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancelled => f.write_str("Cancelled."),
            Self::Crashed => f.write_str(
                "The check stopped. The file may be too large for this browser; the command line \
                 needs less memory.",
            ),
            Self::CheckFailed(error) => write!(f, "{error}"),
            Self::CheckNotStarted => f.write_str("The check could not be started."),
            Self::FolderUnreadable => f.write_str(
                "This browser cannot read a dropped folder here. Use “Choose a folder”.",
            ),
            Self::FileNotSaved => f.write_str("The file could not be saved."),
            Self::NoEvidence => f.write_str(
                "There is no evidence among these files. A signature needs the record that it \
                 signs.",
            ),
            Self::NothingGiven => {
                f.write_str("There was nothing to check: the text or the folder is empty.")
            }
            Self::SampleClosed => f.write_str(
                "The sample was closed, so that its keys cannot vouch for your own files.",
            ),
            Self::AlreadyOnPage { file } => write!(f, "{file} is already on the page."),
            Self::WrongFile { file, reason } => write!(f, "{file} was not used. {reason}"),

            Self::Trusted { file } => write!(f, "{file} is now among what you trust."),
            Self::AlreadyTrusted { file } => write!(f, "You already trust all that is in {file}."),
            Self::ListWarning { file, warning } => write!(f, "{file}: {warning}"),
            Self::LinesReplaced { count } => write!(
                f,
                "The new list replaces {} for the same keys.",
                plural(*count, "earlier line")
            ),
            Self::TrustChangedElsewhere => {
                f.write_str("“Whom you trust” was changed in another tab, and now here too.")
            }
            Self::NotStored => f.write_str(
                "This was not remembered: the browser blocks storage, or its storage is full. It \
                 is trusted only until the page is closed. You can export your signers.",
            ),
            Self::NotRemovedFromStorage => f.write_str(
                "The browser refused to change its storage, so this change holds only in this \
                 tab. To forget what was remembered, clear the browser's data for this page.",
            ),
        }
    }
}
