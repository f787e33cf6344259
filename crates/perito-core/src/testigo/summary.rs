//! Sums up an intact chain.

use std::collections::BTreeSet;

use super::approvals::Approvals;
use super::chain::Chain;
use super::commitments::Commitment;
use super::gist::EventKind;
use super::grouping::Grouping;
use super::payload;
use super::recording::Recording;
use crate::json::Json;
use crate::report::{Check, Counts, Disclosed, Rule};
use crate::review::Conclusions;
use crate::story::Standing;
use crate::text::{clip, list_some, plural};
use crate::time;
use crate::work::{Assurances, Reading};

/// What the summary takes from the lines themselves, whatever the review concludes.
pub(super) struct Background<'a> {
    commits: Vec<String>,
    changed_files: BTreeSet<String>,
    commitments: &'a [Commitment],
}

impl<'a> Background<'a> {
    pub fn of(recording: &'a Recording) -> Self {
        let chain = &recording.chain;
        let describe = |commit: Json<'_>| {
            format!(
                "{:.8} {}",
                commit.get("sha").text(),
                commit.get("subject").text()
            )
        };
        Self {
            commits: chain
                .readable(EventKind::Commit)
                .map(|at| chain.read_payload(at, describe))
                .collect(),
            changed_files: changed_files(chain),
            commitments: &recording.commitments().all,
        }
    }
}

pub(super) fn sum_up(
    recording: &Recording,
    grouping: &Grouping,
    background: Background<'_>,
    conclusions: Conclusions,
    approvals: Approvals,
) -> Reading {
    let chain = &recording.chain;
    let (counts, disclosed) = count(chain);
    let withheld = describe_withheld(chain);
    let stops_early = conclusions
        .review
        .findings
        .iter()
        .find(|finding| finding.rule == Rule::EventsWithheld);
    let complete = withheld
        .clone()
        .or(stops_early.map(|finding| format!("{}.", finding.message)))
        .map_or(Ok(()), Err);
    let turns = grouping.turns.iter().filter(|turn| turn.is_turn).count();
    let commits = background.commits;
    let committed = if commits.is_empty() {
        String::new()
    } else {
        format!(", and {}", plural(commits.len(), "commit"))
    };
    let mut reading = Reading {
        established: establish(recording, counts, disclosed),
        synopsis: format!(
            "{} in {}{committed}.",
            plural(grouping.actions().count(), "action"),
            plural(turns, "turn")
        ),
        warnings: withheld
            .map(|message| Check::warn("withheld", message))
            .into_iter()
            .collect(),
        counts: Some(counts),
        disclosed: Some(disclosed).filter(|_| !chain.disclosed.is_empty()),
        review: conclusions.review,
        assurances: Assurances {
            proven: conclusions.claims_proven,
            checks: conclusions.checks_pass,
            approvals: approvals.all_by_a_human(),
            complete,
        },
        ..Reading::default()
    };

    match &recording.header {
        Some(header) => {
            let case = header
                .case
                .clone()
                .unwrap_or_else(|| match chain.first_seq {
                    0 => "the whole ledger".into(),
                    first => format!("the ledger from #{first} on, without its earlier events"),
                });
            let project = Some(header.project.as_str()).filter(|project| !project.is_empty());
            reading.note(
                "Case",
                project.map_or(case.clone(), |project| {
                    format!("{case}, in the project {project}")
                }),
            );
        }
        None => {
            let head = chain
                .events
                .last()
                .and_then(|event| event.links)
                .map(|links| links.hash);
            reading.note(
                "Head",
                head.map(|hash| format!("{}:{hash}", chain.events.len() - 1))
                    .unwrap_or_default(),
            );
        }
    }
    reading.note("Check runs", conclusions.runs);
    if approvals.allowed + approvals.denied > 0 {
        reading.note(
            "Approvals",
            format!(
                "{} allowed by a human, {} denied",
                approvals.allowed, approvals.denied
            ),
        );
    }
    reading.note("Changed", list_some(background.changed_files));
    reading.note("Commits", list_some(commits));
    reading.note("Recorded", describe_times(chain));
    note_process(recording, background.commitments, &mut reading);
    reading
}

/// What the evidence itself gave, and how much of that other files have since disclosed.
fn count(chain: &Chain) -> (Counts, Disclosed) {
    let now = |standing| chain.positions(|event| event.standing == standing).count();
    let once = |standing| {
        chain
            .disclosed
            .values()
            .filter(|(_, was)| *was == standing)
            .count()
    };
    let disclosed = Disclosed {
        redacted: once(Standing::Redacted),
        stubs: once(Standing::Stub),
    };
    let counts = Counts {
        entries: chain.events.len(),
        recomputed: now(Standing::Recomputed),
        redacted: now(Standing::Redacted) + disclosed.redacted,
        stubs: now(Standing::Stub) + disclosed.stubs,
    };
    (counts, disclosed)
}

fn establish(recording: &Recording, counts: Counts, disclosed: Disclosed) -> String {
    let events = plural(counts.entries, "event");
    if recording.header.is_none() {
        return format!(
            "A chain of {events}. An unsigned ledger can be rewritten or cut short unnoticed."
        );
    }
    if counts.recomputed == counts.entries {
        return format!(
            "{events}, all recomputed from their content. None is redacted or withheld."
        );
    }
    let mut text = format!(
        "{events}: {} recomputed, {} redacted, {}.",
        counts.recomputed,
        counts.redacted,
        plural(counts.stubs, "stub")
    );
    if disclosed != Disclosed::default() {
        text += &format!(
            " Disclosed: {} redacted, {}.",
            disclosed.redacted,
            plural(disclosed.stubs, "stub")
        );
    }
    text
}

fn describe_withheld(chain: &Chain) -> Option<String> {
    let describe = |standing, what: &str| {
        let places = list_some(
            chain
                .positions(|event| event.standing == standing)
                .map(|position| chain.cite(position)),
        );
        (!places.is_empty()).then(|| format!("{what}: {places}."))
    };
    let parts = [
        describe(
            Standing::Redacted,
            "Redacted, and so the signer's word only",
        ),
        describe(Standing::Stub, "Withheld as stubs"),
    ];
    parts
        .into_iter()
        .flatten()
        .reduce(|redacted, stubs| format!("{redacted} {stubs}"))
}

fn changed_files(chain: &Chain) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    for position in chain
        .readable(EventKind::TurnEnd)
        .chain(chain.readable(EventKind::Commit))
    {
        chain.read_payload(position, |event| {
            let committed = event.get("files").items().filter_map(|file| file.as_str());
            files.extend(
                payload::changed_files(event)
                    .map(|(_, path)| path)
                    .chain(committed)
                    .map(String::from),
            );
        });
    }
    files
}

fn describe_times(chain: &Chain) -> String {
    // Producers write 0 for a time that they do not know.
    let mut times = chain
        .events
        .iter()
        .filter_map(|event| event.gist.time.filter(|time| *time > 0.0))
        .filter_map(time::from_millis);
    let Some(first) = times.next() else {
        return String::new();
    };
    format!(
        "{} to {}, by the producer's clock",
        time::readable(first),
        time::readable(times.next_back().unwrap_or(first))
    )
}

fn note_process(recording: &Recording, commitments: &[Commitment], reading: &mut Reading) {
    let (chain, header) = (&recording.chain, recording.header.as_ref());
    let mut models: BTreeSet<_> = header
        .iter()
        .flat_map(|header| header.context.models.clone())
        .collect();
    models.extend(chain.readable(EventKind::Model).filter_map(|at| {
        chain.read_payload(at, |event| {
            event
                .get("model")
                .or(event.get("to"))
                .as_str()
                .map(String::from)
        })
    }));
    let names = |instructions| {
        let chosen = commitments
            .iter()
            .filter(|commitment| commitment.is_instructions == instructions);
        list_some(
            chosen
                .map(|commitment| &commitment.name)
                .collect::<BTreeSet<_>>(),
        )
    };
    reading.note("Models", list_some(models));
    reading.note(
        "Owner",
        header
            .map(|header| clip(&header.context.owner, 100))
            .unwrap_or_default(),
    );
    reading.note("Instructions", names(true));
    reading.note("External", names(false));
    reading.note(
        "Producer",
        header
            .map(|header| clip(&header.generator, 100))
            .unwrap_or_default(),
    );
}
