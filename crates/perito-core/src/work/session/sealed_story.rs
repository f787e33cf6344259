//! Writes a packet of facts as a story. Its places are the numbers of events in the signer's ledger.

use std::collections::BTreeMap;

use perito_encoding::text::{capitalised, plural};
use perito_review::{CheckFact, JudgedClaim};

use crate::report::story::{Actor, Assurance, Category, Item, Outline, OutlineBuilder};
use crate::report::{Citation, Tone};
use crate::seal::{Seal, SealedWork};

pub(super) fn outline(seal: &Seal, work: &SealedWork) -> Outline {
    let mut steps: BTreeMap<Citation, (Category, Vec<Item>)> = BTreeMap::new();
    let mut add = |category: Category, items: Vec<Item>| {
        if let Some(place) = items.first().and_then(|item| item.place.clone()) {
            steps
                .entry(place)
                .or_insert((category, Vec::new()))
                .1
                .extend(items);
        }
    };
    let mut places: Vec<&Citation> = Vec::new();
    for check in &work.facts.checks {
        add(Category::Check, check_items(check));
        places.extend(&check.at);
    }
    for claim in &work.facts.claims {
        let place: Option<&Citation> = claim.evidence.iter().rfind(|place| !places.contains(place));
        add(
            Category::Claim,
            vec![claim_item(claim, place.or(claim.evidence.last()))],
        );
    }
    places.extend(work.facts.claims.iter().flat_map(|claim| &claim.evidence));
    for fact in &work.facts.findings {
        for place in fact
            .finding
            .evidence
            .iter()
            .filter(|place| !places.contains(place))
        {
            add(
                Category::Action,
                vec![Item {
                    prose: fact.finding.message.clone(),
                    ..stated("Step", Some(place))
                }],
            );
        }
    }

    let mut story = OutlineBuilder::default();
    let purpose: String = work.purpose();
    if !purpose.is_empty() {
        story.add(
            "The work",
            Category::Prompt,
            Actor::System,
            vec![Item {
                prose: purpose,
                ..stated("Intent", None)
            }],
        );
    }
    for (category, items) in steps.into_values() {
        story.add("The work", category, Actor::Agent, items);
    }
    let others: usize = work.process.actions.saturating_sub(work.facts.checks.len());
    let note = format!(
        "The prompts, the checks' output and {} are private. Their signer can disclose them.",
        plural(others, "other action")
    );
    story.add(
        "The work",
        Category::Other,
        Actor::System,
        vec![Item {
            prose: note,
            ..stated("Kept private", None)
        }],
    );
    for file in &seal.sealed.changes {
        let place = Citation::File(file.path.clone());
        let label: &str = if file.is_deletion() {
            "Deleted"
        } else if file.base_oid.is_empty() {
            "Added"
        } else {
            "Modified"
        };
        story.add(
            "Changed files",
            Category::Change,
            Actor::System,
            vec![Item {
                code: file.path.clone(),
                ..stated(label, Some(&place))
            }],
        );
    }
    story.finish()
}

fn stated(label: &str, place: Option<&Citation>) -> Item {
    Item {
        place: place.cloned(),
        ..Item::new(label, Assurance::Stated)
    }
}

fn check_items(check: &CheckFact) -> Vec<Item> {
    let mut command = Item {
        code: check.command.clone(),
        ..stated("Check", check.at.first())
    };
    if !check.folder.is_empty() {
        command.notes.push(format!("in {}", check.folder));
    }
    let result = Item {
        output: check.failed_tests.join("\n"),
        tone: match check.has_passed() {
            Some(true) => Tone::Good,
            Some(false) => Tone::Bad,
            None => Tone::Caution,
        },
        ..stated(&capitalised(&check.ending()), check.at.get(1))
    };
    vec![command, result]
}

fn claim_item(claim: &JudgedClaim, place: Option<&Citation>) -> Item {
    Item {
        prose: claim.text.clone(),
        tone: claim.status.tone(),
        notes: vec![claim.status.to_string()],
        ..stated("Claim", place)
    }
}
