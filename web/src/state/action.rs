//! Everything that can happen to the page.

use perito_core::report::Citation;
use perito_core::story::Filter;
use perito_core::{Signer, TrustedIdentity};

use super::conditions::ConditionChange;
use super::download::Download;
use super::effect::Focus;
use super::notice::Notice;
use super::place::Place;
use super::table::Column;
use crate::protocol::{FileRef, Reply, Ticketed};
use crate::storage::StoredText;
use crate::trusted::Trusted;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Received(Vec<FileRef>),
    Replied(Ticketed<Reply>),
    /// A worker stopped by itself, as it does when memory runs out.
    Crashed,
    Cancel,
    StartOver,
    Notify(Notice),
    DismissNotices,

    NameSigner {
        signer: Box<Signer>,
        remember: bool,
    },
    NameIdentity {
        identity: TrustedIdentity,
        remember: bool,
    },
    AcceptOffers,
    DeclineOffers,
    /// Declines what the file of this name offers.
    DeclineOffer(String),
    /// Trusts the remembered entries that a page opened from disk has listed as waiting.
    AcceptWaiting,
    /// Remembers this entry, and any others with its key.
    Remember(Trusted),
    RememberAll,
    /// Stops trusting this entry, and any others with its key.
    Remove(Trusted),
    UndoRemove(Trusted),
    RemoveAll,
    /// The browser's storage now holds this, after a change by this tab or by another page.
    StorageChanged(StoredText),

    ChangeConditions(ConditionChange),
    /// Takes the files off the page that were picked to compare with the result being read.
    StopComparing,
    /// Takes the file with this id off the page.
    RemoveFile(usize),
    CheckAgain,
    /// Takes the files off the page that are not evidence and matched none.
    RemoveUnusedFiles,

    SortBy(Column),
    /// Whether the table has only the results that need attention.
    FilterTable(bool),
    /// The user went back or forward in the browser's history.
    Revisit(Place),
    /// Opens the result with this index.
    Open(usize),
    BackToTable,
    RevealUnverified,
    SetFilter(Filter),
    /// Shows the page of the story that holds the row at this offset.
    TurnTo(usize),
    /// Adds turns to the outline, from the one at this offset.
    ShowMoreTurns(usize),
    JumpTo(Citation),
    /// Moves the focus, and changes nothing else.
    Focus(Focus),
    Download(Download),
}

impl Action {
    /// Whether the second click of a double click could land on this action's button by accident,
    /// because the first click removed a row and moved the button under the pointer.
    pub fn is_in_a_shifting_list(&self) -> bool {
        matches!(
            self,
            Self::Remove(_) | Self::UndoRemove(_) | Self::RemoveFile(_) | Self::DeclineOffer(_)
        )
    }
}
