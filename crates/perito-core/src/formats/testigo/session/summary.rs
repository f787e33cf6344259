//! Sums up an intact chain.

use std::collections::BTreeSet;

use super::approvals::Approvals;
use super::turns::Turns;
use crate::encoding::json::Json;
use crate::encoding::text::{clip, list_some, plural};
use crate::encoding::time;
use crate::formats::testigo::chain::Chain;
use crate::formats::testigo::crosscheck::files::ReferencedFile;
use crate::formats::testigo::event_summary::EventKind;
use crate::formats::testigo::payload;
use crate::formats::testigo::statement::StatementHeader;
use crate::formats::work::{RequirementResults, WorkSummary};
use crate::report::story::Assurance;
use crate::report::{Check, CheckCode, Counts, Disclosed, Rule};
use crate::review::Conclusions;

/// What the summary takes from the lines themselves, whatever the review concludes.
pub(crate) struct SummaryFacts<'a> {
    commits: Vec<String>,
    changed_files: BTreeSet<String>,
    referenced_files: &'a [ReferencedFile],
}

impl<'a> SummaryFacts<'a> {
    pub fn of(chain: &Chain, referenced_files: &'a [ReferencedFile]) -> Self {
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
            referenced_files,
        }
    }
}

pub(crate) fn sum_up(
    chain: &Chain,
    header: Option<&StatementHeader>,
    grouping: &Turns,
    facts: SummaryFacts<'_>,
    conclusions: Conclusions,
    approvals: Approvals,
) -> WorkSummary {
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
    let commits = facts.commits;
    let committed = if commits.is_empty() {
        String::new()
    } else {
        format!(", and {}", plural(commits.len(), "commit"))
    };
    let mut reading = WorkSummary {
        integrity_note: integrity_note(header, counts, disclosed),
        synopsis: format!(
            "{} in {}{committed}.",
            plural(grouping.actions().count(), "action"),
            plural(turns, "turn")
        ),
        warnings: withheld
            .map(|message| Check::warn(CheckCode::Withheld, message))
            .into_iter()
            .collect(),
        counts: Some(counts),
        disclosed: Some(disclosed).filter(|_| !chain.disclosed.is_empty()),
        review: conclusions.review,
        requirements: RequirementResults {
            proven: conclusions.claims_proven,
            checks: conclusions.checks_pass,
            approvals: approvals.all_by_a_human(),
            complete,
        },
        ..WorkSummary::default()
    };

    match header {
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
    reading.note("Changed", list_some(facts.changed_files));
    reading.note("Commits", list_some(commits));
    reading.note("Recorded", describe_times(chain));
    note_process(chain, header, facts.referenced_files, &mut reading);
    reading
}

/// What the evidence itself gave, and how much of that other files have since disclosed.
fn count(chain: &Chain) -> (Counts, Disclosed) {
    let now = |assurance| {
        chain
            .positions(|event| event.assurance == assurance)
            .count()
    };
    let once = |assurance| {
        chain
            .disclosed
            .values()
            .filter(|(_, was)| *was == assurance)
            .count()
    };
    let disclosed = Disclosed {
        redacted: once(Assurance::Redacted),
        stubs: once(Assurance::Stub),
    };
    let counts = Counts {
        entries: chain.events.len(),
        recomputed: now(Assurance::Recomputed),
        redacted: now(Assurance::Redacted) + disclosed.redacted,
        stubs: now(Assurance::Stub) + disclosed.stubs,
    };
    (counts, disclosed)
}

fn integrity_note(
    header: Option<&StatementHeader>,
    counts: Counts,
    disclosed: Disclosed,
) -> String {
    let events = plural(counts.entries, "event");
    if header.is_none() {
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
    let describe = |assurance, what: &str| {
        let places = list_some(
            chain
                .positions(|event| event.assurance == assurance)
                .map(|position| chain.cite(position)),
        );
        (!places.is_empty()).then(|| format!("{what}: {places}."))
    };
    let parts = [
        describe(
            Assurance::Redacted,
            "Redacted, and so the signer's word only",
        ),
        describe(Assurance::Stub, "Withheld as stubs"),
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
        .filter_map(|event| event.summary.time.filter(|time| *time > 0.0))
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

fn note_process(
    chain: &Chain,
    header: Option<&StatementHeader>,
    referenced_files: &[ReferencedFile],
    reading: &mut WorkSummary,
) {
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
        let chosen = referenced_files
            .iter()
            .filter(|referenced| referenced.is_instructions == instructions);
        list_some(
            chosen
                .map(|referenced| &referenced.name)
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
