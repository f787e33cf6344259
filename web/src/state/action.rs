//! Everything that can happen to the page.

use perito_core::{Signer, TrustedIdentity};

use super::conditions::ConditionChange;
use super::download::Download;
use super::effect::Focus;
use super::navigation::Move;
use super::notice::Notice;
use super::table::{Column, TableFilter};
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
    /// Accepts one of the offered keys or certificates, with any other offered lines for that key.
    AcceptOffered(Trusted),
    DeclineOffered(Trusted),
    /// Takes the conditions of the policy in the file with this id.
    AcceptPolicy(usize),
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
    FilterTable(TableFilter),
    Move(Move),
    /// Moves the focus, and opens the drawer if it is there.
    Focus(Focus),
    CloseDrawer,
    Download(Download),
}

impl Action {
    /// Whether the second click of a double click could land on this action's button by accident,
    /// because the first click removed a row and moved the button under the pointer.
    pub fn is_in_a_shifting_list(&self) -> bool {
        matches!(
            self,
            Self::Remove(_)
                | Self::UndoRemove(_)
                | Self::RemoveFile(_)
                | Self::AcceptOffered(_)
                | Self::DeclineOffered(_)
        )
    }
}

impl From<Move> for Action {
    fn from(action: Move) -> Self {
        Self::Move(action)
    }
}
