//! The producer's own verdicts on the work, and whether an adverse one still stands at the end.

use std::collections::BTreeMap;

use perito_encoding::text::quote;
use perito_review::Findings;
use perito_session::testigo::payload::{Decision, ProducerVerdict};

use super::chain::Chain;
use super::event_summary::VerdictSource;
use crate::report::Rule;
use crate::report::story::Actor;

#[derive(Default)]
pub(super) struct ProducerVerdicts {
    /// For each line of work and source, the position of its adverse verdict.
    standing: BTreeMap<(usize, VerdictSource), usize>,
}

impl ProducerVerdicts {
    /// A later, favourable verdict from the same source takes an adverse one back.
    pub fn take_verdict(
        &mut self,
        chain: &Chain,
        position: usize,
        thread: usize,
        source: VerdictSource,
    ) {
        chain.read_payload(position, |payload| {
            let verdict = ProducerVerdict(payload);
            if verdict.is_adverse() {
                self.standing.insert((thread, source), position);
            } else if verdict.is_favourable() && chain.is_reliable(position) {
                self.standing.remove(&(thread, source));
            }
        });
    }

    /// So does a human who accepts the work.
    pub fn take_decision(
        &mut self,
        chain: &Chain,
        position: usize,
        thread: usize,
        source: VerdictSource,
    ) {
        let is_by_a_human = chain
            .summary(position)
            .is_some_and(|summary| summary.actor == Some(Actor::Human));
        if is_by_a_human
            && chain.is_reliable(position)
            && chain.read_payload(position, |payload| Decision(payload).accepts_the_work())
        {
            self.standing.remove(&(thread, source));
        }
    }

    pub fn report(&self, chain: &Chain, findings: &mut Findings) {
        for ((_, source), position) in &self.standing {
            let verdict =
                chain.read_payload(*position, |payload| quote(&ProducerVerdict(payload).name()));
            let judge = match source {
                VerdictSource::Review => "reviewer",
                VerdictSource::Verification => "check of the claims",
            };
            let message = format!(
                "The producer's own {judge} says {verdict}, and nothing later takes that back"
            );
            findings.add(Rule::ProducerFlagged, message, &[chain.cite(*position)]);
        }
    }
}
