//! The work that a packet or a ledger records.

use std::sync::OnceLock;

use super::chain::Chain;
use super::commitments::Commitments;
use super::grouping::Grouping;
use super::statement::Header;
use super::{commits, disclosure, narrate, review, summary};
use crate::companion::{Companion, PrefixDigests, Relation};
use crate::policy::Head;
use crate::repository::RecordedChanges;
use crate::story::{Outline, Standing};
use crate::work::{Reading, Work};

pub(super) struct Recording {
    /// `None` for a raw ledger.
    pub header: Option<Header>,
    pub chain: Chain,
    commitments: OnceLock<Commitments>,
}

impl Recording {
    pub fn new(header: Option<Header>, chain: Chain) -> Self {
        Self {
            header,
            chain,
            commitments: OnceLock::new(),
        }
    }

    pub fn commitments(&self) -> &Commitments {
        self.commitments
            .get_or_init(|| Commitments::of(&self.chain, self.header.as_ref()))
    }
}

impl Work for Recording {
    fn read(&self) -> Reading {
        let judge = || {
            let grouping = Grouping::of(&self.chain);
            (review::review(self, &grouping), grouping)
        };
        let (((conclusions, approvals), grouping), background) =
            rayon::join(judge, || summary::Background::of(self));
        summary::sum_up(self, &grouping, background, conclusions, approvals)
    }

    fn into_outline(self: Box<Self>) -> Outline {
        narrate::outline(self.chain)
    }

    fn changes(&self) -> RecordedChanges {
        let commits = commits::of(
            &self.chain,
            self.header
                .as_ref()
                .and_then(|header| header.git_commit.as_deref()),
        );
        let hashes = (self.chain.first_seq..)
            .zip(&self.chain.events)
            .filter_map(|(seq, event)| Some((seq, event.links?.hash)));
        RecordedChanges {
            commits,
            chain: hashes.collect(),
        }
    }

    fn hold_against(&mut self, companion: &Companion, prefixes: PrefixDigests<'_>) -> Relation {
        let as_chain = match &companion.chain {
            Some(Ok(other)) => {
                let head = self
                    .header
                    .as_ref()
                    .and_then(|header| header.ledger_head.zip(header.ledger_head_hash));
                let disclosed = self.chain.disclosed.len();
                let relation = disclosure::compare(
                    &mut self.chain,
                    head.map(|(seq, hash)| Head { seq, hash }),
                    other,
                );
                // What it discloses may commit to further files.
                if self.chain.disclosed.len() > disclosed {
                    self.commitments.take();
                }
                relation
            }
            Some(Err(reason)) if companion.is_named => {
                Relation::Contradicts(format!("It is not intact itself. {reason}"))
            }
            _ => Relation::Unrelated,
        };
        match as_chain {
            Relation::Unrelated => self.commitments().compare(companion, prefixes),
            related => related,
        }
    }

    fn hold_to_head(&self, Head { seq, hash }: Head) -> Result<String, String> {
        let chain = &self.chain;
        let found = chain
            .position(seq)
            .and_then(|position| Some((position, chain.events.get(position)?)));
        let (position, event) =
            found.ok_or_else(|| format!("The evidence does not hold event #{seq}."))?;
        if let Some(links) = event.links.filter(|links| links.hash != hash) {
            return Err(format!(
                "Event #{seq} has the hash {}, not {}",
                links.hash.short(),
                hash.short()
            ));
        }
        if !event.is_proven() {
            return Err(format!(
                "Event #{seq} is withheld, and a stub or a redacted line can claim any hash."
            ));
        }
        let reach = match chain
            .positions(|event| !event.is_proven())
            .rfind(|withheld| *withheld < position)
        {
            Some(withheld) => format!(
                "only to the nearest withheld event, #{}",
                chain.seq(withheld)
            ),
            None => format!("to the first event here, #{}", chain.first_seq),
        };
        Ok(format!(
            "Event #{seq} has that hash. This binds the chain back {reach}, and nothing after #{seq}."
        ))
    }

    fn statement(&self) -> Option<&[u8]> {
        self.header.as_ref().map(|_| self.chain.source.bytes())
    }

    fn into_chain(self: Box<Self>) -> Option<Chain> {
        Some(self.chain)
    }

    fn ledger(&self) -> Option<String> {
        let lines = self
            .chain
            .positions(|event| event.standing != Standing::Stub);
        Some(
            lines
                .map(|position| self.chain.line(position) + "\n")
                .collect(),
        )
    }
}
