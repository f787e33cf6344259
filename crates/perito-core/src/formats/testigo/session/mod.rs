//! The work that a packet or a ledger records.

mod approvals;
mod results;
mod review;
mod story;
mod summary;
mod turns;

use std::sync::OnceLock;

use self::turns::Turns;
use super::chain::Chain;
use super::crosscheck::files::ReferencedFiles;
use super::crosscheck::{commits, ledger};
use super::statement::StatementHeader;
use crate::crosscheck::file::{ComparedFile, Comparison, PrefixDigests};
use crate::crosscheck::head::Head;
use crate::crosscheck::repository::RecordedChanges;
use crate::formats::result::{Work, WorkSummary};
use crate::report::story::{Assurance, Outline};

pub(crate) struct Session {
    /// `None` for a raw ledger.
    pub header: Option<StatementHeader>,
    pub chain: Chain,
    referenced_files: OnceLock<ReferencedFiles>,
}

impl Session {
    pub fn new(header: Option<StatementHeader>, chain: Chain) -> Self {
        Self {
            header,
            chain,
            referenced_files: OnceLock::new(),
        }
    }

    pub fn referenced_files(&self) -> &ReferencedFiles {
        self.referenced_files
            .get_or_init(|| ReferencedFiles::of(&self.chain, self.header.as_ref()))
    }
}

impl Work for Session {
    fn read(&self) -> WorkSummary {
        let judge = || {
            let grouping = Turns::of(&self.chain);
            (review::review(self, &grouping), grouping)
        };
        let (((conclusions, approvals), grouping), facts) =
            rayon::join(judge, || summary::SummaryFacts::of(self));
        summary::sum_up(self, &grouping, facts, conclusions, approvals)
    }

    fn into_outline(self: Box<Self>) -> Outline {
        story::outline(self.chain)
    }

    fn changes(&self) -> RecordedChanges {
        let subject = self
            .header
            .as_ref()
            .and_then(|header| header.git_commit.as_deref());
        commits::recorded_changes(&self.chain, subject)
    }

    fn hold_against(
        &mut self,
        companion: &ComparedFile,
        prefixes: PrefixDigests<'_>,
    ) -> Comparison {
        let as_chain = match &companion.chain {
            Some(Ok(other)) => {
                let head = self
                    .header
                    .as_ref()
                    .and_then(|header| header.ledger_head.zip(header.ledger_head_hash));
                let disclosed = self.chain.disclosed.len();
                let relation = ledger::compare(
                    &mut self.chain,
                    head.map(|(seq, hash)| Head { seq, hash }),
                    other,
                );
                // What it discloses may commit to further files.
                if self.chain.disclosed.len() > disclosed {
                    self.referenced_files.take();
                }
                relation
            }
            Some(Err(reason)) if companion.is_named => {
                Comparison::Contradicts(format!("It is not intact itself. {reason}"))
            }
            _ => Comparison::Unrelated,
        };
        match as_chain {
            Comparison::Unrelated => self.referenced_files().compare(companion, prefixes),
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
            .positions(|event| event.assurance != Assurance::Stub);
        Some(
            lines
                .map(|position| self.chain.line(position) + "\n")
                .collect(),
        )
    }
}
