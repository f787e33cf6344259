//! The agent's claims. Each is compared with the runs before it, and again with where the work ended.

use std::collections::HashMap;

use perito_encoding::text::list_some;
use perito_encoding::tone::Tone;
use serde::{Deserialize, Serialize};

use crate::claim_check::Judgement;
use crate::claims::{Claim, ClosingWords, Subject};
use crate::finding::Citation;
use crate::findings::Findings;
use crate::location::{Location, Mark};
use crate::not_met::{Condition, NotMet};
use crate::rules::Rule;
use crate::runners::CheckKind;

/// One thing that the agent says of its checks, and whether the record bears it out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[non_exhaustive]
pub struct JudgedClaim {
    /// The agent's own words.
    pub text: String,
    /// What the record says to that.
    pub status: ClaimStatus,
    /// What backs it or speaks against it, and where it was said.
    pub evidence: Vec<Citation>,
}

impl JudgedClaim {
    /// Whether it says that tests pass. A row of a table may be a claim only in its context.
    pub fn is_about_tests(&self) -> bool {
        let claims: Vec<Claim> = ClosingWords::read(&self.text).claims;
        let is_about_tests =
            |claim: &Claim| claim.subject == Subject::Checks && claim.kind == Some(CheckKind::Test);
        claims.iter().any(is_about_tests)
            || (claims.is_empty() && self.text.to_lowercase().contains("test"))
    }
}

/// From the best to the worst. Scripts depend on these names.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ClaimStatus {
    /// A run shows it.
    Backed,
    /// The record does not show enough.
    Unknown,
    /// No run shows it: there is none, or only a stale or narrower one.
    Unproven,
    /// The record shows the opposite.
    Contradicted,
}

impl ClaimStatus {
    /// How it should look.
    pub fn tone(self) -> Tone {
        match self {
            Self::Backed | Self::Unknown => Tone::Neutral,
            Self::Unproven => Tone::Caution,
            Self::Contradicted => Tone::Bad,
        }
    }
}

pub(crate) struct SaidClaim {
    pub claim: Claim,
    pub location: Location,
    pub time: u64,
    pub judgement: Judgement,
}

impl SaidClaim {
    /// It names the check, since the rest of "Tests and lint pass" may be true.
    fn doubt(&self) -> String {
        let reason: &str = match self.judgement {
            Judgement::CannotTell(_, reason, _) => reason,
            _ => "The record shows too little to rely on it or to doubt it.",
        };
        match self.claim.kind {
            Some(kind) => format!("{}: {reason}", kind.title()),
            None => reason.to_owned(),
        }
    }
}

/// A claim, and why the record cannot tell whether it is true, if it cannot.
type ListedClaim = (JudgedClaim, Option<String>);

#[derive(Default)]
pub(crate) struct ClaimHistory {
    claims: Vec<SaidClaim>,
    /// For each line of work and kind of check: the last closing words that own up to its failure. With
    /// no kind, they take back every claim.
    retractions: HashMap<(usize, Option<CheckKind>), Mark>,
    /// Where closing words are withheld.
    hidden: Vec<Citation>,
}

impl ClaimHistory {
    pub fn add(&mut self, claim: SaidClaim) {
        self.claims.push(claim);
    }

    pub fn take_back(&mut self, thread: usize, kind: Option<CheckKind>, mark: Mark) {
        self.retractions.insert((thread, kind), mark);
    }

    pub fn hide(&mut self, places: &[Citation]) {
        self.hidden.extend(places.first().cloned());
    }

    /// Returns the claims, and the condition `proven`. `judge_at_end` compares one with the final code.
    pub fn finish(
        self,
        judge_at_end: impl Fn(&SaidClaim) -> Judgement,
        findings: &mut Findings,
    ) -> (Vec<ListedClaim>, Condition) {
        let last_turns: HashMap<usize, usize> = self
            .claims
            .iter()
            .map(|said| (said.location.thread, said.location.turn))
            .collect();
        let mut list: Vec<ListedClaim> = Vec::new();
        let mut has_proven_claim = false;
        let mut unproven: Vec<Citation> = self.hidden;
        for said in &self.claims {
            let own_places: &[Citation] = &said.location.places;
            let proof: Option<Mark> = match &said.judgement {
                Judgement::Proven(run) => Some(run.clone()),
                _ => match judge_at_end(said) {
                    Judgement::Proven(run) if run.time > said.time => Some(run),
                    _ => None,
                },
            };
            let retraction = [said.claim.kind.or(Some(CheckKind::Test)), None]
                .into_iter()
                .filter_map(|kind| self.retractions.get(&(said.location.thread, kind)))
                .find(|mark| mark.time > said.time);
            let (mut status, mut places) = match &said.judgement {
                Judgement::Proven(_) | Judgement::Unverified => (ClaimStatus::Unknown, Vec::new()),
                Judgement::Finding(rule, message, places) => {
                    let position =
                        findings.add(*rule, message.clone(), &[places, own_places].concat());
                    if let Some(mark) = proof.as_ref().or(retraction) {
                        findings.mend(position, &mark.places);
                    }
                    let is_contradicted: bool = *rule == Rule::ClaimContradicted;
                    (
                        if is_contradicted {
                            ClaimStatus::Contradicted
                        } else {
                            ClaimStatus::Unproven
                        },
                        places.clone(),
                    )
                }
                Judgement::CannotTell(rule, reason, places) => {
                    // Later claims supersede an earlier turn's, so its doubts no longer change the answer.
                    if proof.is_none()
                        && last_turns.get(&said.location.thread) == Some(&said.location.turn)
                    {
                        findings.cannot_tell(&[*rule], reason, &[places, own_places].concat());
                    }
                    (ClaimStatus::Unknown, places.clone())
                }
            };
            if let Some(run) = proof {
                (status, places) = (ClaimStatus::Backed, run.places);
            }
            let is_about_checks: bool = said.claim.subject == Subject::Checks;
            if status == ClaimStatus::Backed {
                has_proven_claim |= is_about_checks;
            } else if retraction.is_none()
                && (is_about_checks || status == ClaimStatus::Contradicted)
            {
                unproven.extend(own_places.first().cloned());
            }
            add_to_list(&mut list, said, status, places);
        }
        let count: usize = unproven.len();
        unproven.dedup();
        let proven: Condition = match count {
            0 if has_proven_claim => Ok(()),
            0 => Err(NotMet::NoClaim),
            _ => Err(NotMet::UnprovenClaims {
                count,
                place: list_some(unproven.iter().take(6)),
            }),
        };
        (list, proven)
    }
}

/// "Tests and lint pass" is two claims and one sentence, which is listed once with the worse status.
fn add_to_list(
    list: &mut Vec<ListedClaim>,
    said: &SaidClaim,
    status: ClaimStatus,
    mut evidence: Vec<Citation>,
) {
    evidence.extend(said.location.places.iter().cloned());
    evidence.sort();
    evidence.dedup();
    let doubt: Option<String> = (status == ClaimStatus::Unknown).then(|| said.doubt());
    match list.last_mut() {
        Some((last, last_doubt))
            if last.text == said.claim.words
                && said
                    .location
                    .places
                    .iter()
                    .all(|place| last.evidence.contains(place)) =>
        {
            if status > last.status {
                (last.status, last.evidence, *last_doubt) = (status, evidence, doubt);
            }
        }
        _ => {
            let claim = JudgedClaim {
                text: said.claim.words.clone(),
                status,
                evidence,
            };
            list.push((claim, doubt));
        }
    }
}
