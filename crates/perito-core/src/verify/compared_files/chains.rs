//! The Testigo chains among the compared files.

use std::collections::BTreeSet;

use perito_encoding::limits;
use perito_evidence::checklist::FormatResult;

use super::entry::{ChainState, Entry};
use crate::report::Format;
use crate::verify::evidence::{self, Evidence};
use crate::verify::files::{Files, GivenFile, ReadError};
use crate::verify::options::{Input, Receiver};
use crate::work::any::AnyWork;
use crate::work::session::Session;
use crate::work::session::chain::Chain;

#[derive(Default)]
pub(super) struct Chains {
    /// Pairs of the start of an event's hash and the number of a file that has it, sorted.
    events: Vec<(u64, usize)>,
    /// The chain that was read last, with its file's number. Most runs have only one.
    loaded: Option<(usize, Chain)>,
}

impl Chains {
    /// Checks each file that may hold a chain, and notes which events it has.
    pub fn index(
        entries: &mut [Entry],
        files: &dyn Files,
        receiver: &Receiver,
    ) -> Result<Self, ReadError> {
        let mut chains = Self::default();
        for (number, entry) in entries.iter_mut().enumerate() {
            if entry.chain != ChainState::Unknown {
                continue;
            }
            chains.loaded = None;
            entry.chain = match read_chain(&entry.given, files, receiver)? {
                Ok(chain) => {
                    chains
                        .events
                        .extend(chain.hash_prefixes().map(|hash| (hash, number)));
                    chains.loaded = Some((number, chain));
                    ChainState::Intact
                }
                Err(state) => state,
            };
        }
        chains.events.sort_unstable();
        Ok(chains)
    }

    /// The numbers of the files that may share an event with this chain.
    pub fn related_to(&self, session: &Session) -> BTreeSet<usize> {
        let mut related = BTreeSet::new();
        if self.events.is_empty() {
            return related;
        }
        for hash in session.hash_prefixes() {
            let start = self.events.partition_point(|(other, _)| *other < hash);
            let same = self
                .events
                .iter()
                .skip(start)
                .take_while(|(other, _)| *other == hash);
            related.extend(same.map(|(_, number)| *number));
        }
        related
    }

    /// The chain of a file that was intact when it was indexed.
    pub fn load(
        &mut self,
        number: usize,
        given: &GivenFile,
        files: &dyn Files,
        receiver: &Receiver,
    ) -> Result<&Chain, ReadError> {
        // Any other chain is dropped before this one is read.
        self.loaded.take_if(|(loaded, _)| *loaded != number);
        let loaded = match self.loaded.take() {
            Some(loaded) => loaded,
            None => match read_chain(given, files, receiver)? {
                Ok(chain) => (number, chain),
                Err(_) => {
                    return Err(ReadError::new(
                        &given.name,
                        "it changed while it was being read",
                    ));
                }
            },
        };
        Ok(&self.loaded.insert(loaded).1)
    }
}

/// The chain in a file, or else what the file is instead.
fn read_chain(
    given: &GivenFile,
    files: &dyn Files,
    receiver: &Receiver,
) -> Result<Result<Chain, ChainState>, ReadError> {
    let evidence = match files.read(given, limits::FILE_BYTES)? {
        Some(bytes) => evidence::examine(Input::new(&given.name, bytes), receiver).pop(),
        None => Some(Evidence::too_large(&given.name)),
    };
    let Some(checked) = evidence.map(Evidence::into_checked) else {
        return Ok(Err(ChainState::None));
    };
    if checked.format.is_some_and(Format::is_transcript) {
        return Ok(Err(ChainState::None));
    }
    let is_testigo = matches!(
        checked.format,
        Some(Format::TestigoPacket | Format::TestigoLedger)
    );
    let problem = match checked.result() {
        FormatResult::Invalid { failure, .. } if is_testigo => {
            ChainState::Broken(failure.message.clone())
        }
        FormatResult::Inconclusive { reason, .. } => ChainState::Unchecked(reason.to_string()),
        _ => ChainState::None,
    };
    // Who signed the other chain does not matter, nor whether its key is known: the evidence's own
    // hashes prove whatever it discloses.
    match checked.into_work_unless_faulty() {
        Some(AnyWork::Testigo(session)) => Ok(Ok(session.into_chain())),
        _ => Ok(Err(problem)),
    }
}
