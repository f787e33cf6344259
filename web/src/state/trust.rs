//! Whom the user trusts. It grows only by a deliberate act.

use perito_core::{Signer, SignerList};

use super::Effect;
use crate::protocol::{FileRef, Origin, Purpose, Trusted};

/// How long something stays trusted, from the shortest to the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keeping {
    /// Until other evidence replaces the sample that it came with.
    WithSample,
    UntilClosed,
    Remembered,
}

#[derive(Clone, Default)]
pub struct TrustState {
    pub entries: Vec<(Trusted, Keeping)>,
    /// What arrived along with evidence, and waits for a click.
    pub offers: Vec<(Trusted, Keeping)>,
}

impl TrustState {
    pub(super) fn remembering(list: &str) -> Self {
        let signers = SignerList::parse(list).unwrap_or_default().signers;
        let entries = signers
            .iter()
            .map(|signer| (Trusted::Signer(signer.to_string()), Keeping::Remembered))
            .collect();
        Self {
            entries,
            offers: Vec::new(),
        }
    }

    /// The signers, as a file for `--allowed-signers`.
    pub(super) fn as_list(&self) -> String {
        let line = |(trusted, _): &(Trusted, _)| {
            if let Trusted::Signer(line) = trusted {
                format!("{line}\n")
            } else {
                String::new()
            }
        };
        self.entries.iter().map(line).collect()
    }

    pub(super) fn name_signer(&mut self, key: &str, name: &str, keeping: Keeping) -> Vec<Effect> {
        let signer =
            Signer::from_key(key).map(|signer| Trusted::Signer(signer.named(name).to_string()));
        signer
            .map(|signer| self.add(signer, keeping))
            .unwrap_or_default()
    }

    pub(super) fn add(&mut self, trusted: Trusted, keeping: Keeping) -> Vec<Effect> {
        let stored = Self::store(&trusted, true).filter(|_| keeping == Keeping::Remembered);
        match self.entries.iter_mut().find(|(known, _)| *known == trusted) {
            Some((_, kept)) => *kept = keeping.max(*kept),
            None => self.entries.push((trusted, keeping)),
        }
        stored.into_iter().collect()
    }

    pub(super) fn remove(&mut self, trusted: &Trusted) -> Vec<Effect> {
        let removed = self.entries.extract_if(.., |(known, _)| known == trusted);
        removed
            .filter(|(_, keeping)| *keeping == Keeping::Remembered)
            .filter_map(|_| Self::store(trusted, false))
            .collect()
    }

    pub(super) fn accept_offers(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.offers)
            .into_iter()
            .flat_map(|(trusted, keeping)| self.add(trusted, keeping))
            .collect()
    }

    /// Takes in keys, lists and certificates, and returns what the user should be told. They count at
    /// once only if the user brought them `alone`: whoever sent evidence could have sent a key with it.
    pub(super) fn take_in(
        &mut self,
        files: Vec<(FileRef, Purpose)>,
        alone: bool,
    ) -> Option<String> {
        let mut notices = Vec::new();
        for (file, purpose) in files {
            let Purpose::Trust(found, remarks) = purpose else {
                continue;
            };
            let keeping = if file.origin == Origin::Sample {
                Keeping::WithSample
            } else {
                Keeping::UntilClosed
            };
            let counts_at_once = alone && file.origin != Origin::Folder;
            notices.extend(
                (counts_at_once && !found.is_empty())
                    .then(|| format!("{} is now among what you trust.", file.name)),
            );
            notices.extend(
                remarks
                    .iter()
                    .take(3)
                    .map(|remark| format!("{}: {remark}", file.name)),
            );
            for trusted in found {
                if counts_at_once {
                    self.add(trusted, keeping);
                } else if self
                    .entries
                    .iter()
                    .chain(&self.offers)
                    .all(|(known, _)| *known != trusted)
                {
                    self.offers.push((trusted, keeping));
                }
            }
        }
        Some(notices.join(" ")).filter(|notice| !notice.is_empty())
    }

    /// Lets go of whatever belonged to the evidence that was on the page.
    pub(super) fn end_of_evidence(&mut self) {
        self.offers.clear();
        self.entries
            .retain(|(_, keeping)| *keeping != Keeping::WithSample);
    }

    fn store(trusted: &Trusted, is_kept: bool) -> Option<Effect> {
        if let Trusted::Signer(line) = trusted {
            Some(Effect::Store {
                line: line.clone(),
                is_kept,
            })
        } else {
            None
        }
    }
}
