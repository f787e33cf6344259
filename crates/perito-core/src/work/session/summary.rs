//! Sums up an intact chain.

use std::collections::{BTreeMap, BTreeSet};

use perito_encoding::text::{clip, list_some, plural};
use perito_encoding::time;
use perito_evidence::formats::testigo::statement::StatementHeader;
use perito_review::{ChangeStatus, ChangedPath, Citation, Conclusions, Condition, NotMet, Review};
use perito_session::testigo::payload::{self, Commit, TurnEnd};

use super::approvals::Approvals;
use super::chain::Chain;
use super::crosscheck::files::ReferencedFile;
use super::event_summary::EventKind;
use super::request::request_in;
use super::sealed;
use super::turns::Turns;
use crate::report::story::{Actor, Assurance};
use crate::report::{
    Check, CheckCode, Counts, Disclosed, EventRange, InstructionFile, Recorded, Rule,
};
use crate::seal::Seal;
use crate::work::summary::{RequirementResults, WorkSummary};

/// What the summary takes from the lines themselves, whatever the review concludes.
pub(crate) struct SummaryFacts<'a> {
    commits: Vec<String>,
    changed_files: BTreeMap<String, Citation>,
    referenced_files: &'a [ReferencedFile],
}

impl<'a> SummaryFacts<'a> {
    pub fn of(chain: &Chain, referenced_files: &'a [ReferencedFile]) -> Self {
        let describe = |commit: Commit<'_>| {
            format!(
                "{:.8} {}",
                commit.id().unwrap_or_default(),
                commit.subject()
            )
        };
        Self {
            commits: chain
                .readable(EventKind::Commit)
                .map(|position| chain.read_payload(position, |payload| describe(Commit(payload))))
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
    seal: Option<&Seal>,
) -> WorkSummary {
    let (counts, disclosed) = count(chain);
    let withheld = describe_withheld(chain);
    let complete = completeness(chain, header, withheld.clone(), &conclusions.review);
    let turns = grouping.count();
    let commits = facts.commits;
    let committed = if commits.is_empty() {
        String::new()
    } else {
        format!(", and {}", plural(commits.len(), "commit"))
    };
    let (content, runs) = match seal {
        Some(seal) => (
            Some(sealed::recorded_content(seal, conclusions.standing_runs)),
            Vec::new(),
        ),
        None => (None, conclusions.standing_runs),
    };
    let mut summary = WorkSummary {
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
        content,
        runs,
        review: conclusions.review,
        tests: Some(conclusions.tests),
        claims: conclusions.claims,
        changes: match seal.filter(|seal| seal.work.is_some()) {
            Some(seal) => sealed::changes(seal, conclusions.changes),
            None => all_changes(conclusions.changes, facts.changed_files),
        },
        requirements: RequirementResults {
            proven: explain_missing_claims(chain, conclusions.proven),
            checks: conclusions.checks,
            tested: conclusions.tested,
            approvals: approvals.all_by_a_human(),
            complete,
            continuous: Ok(()),
        },
        ..WorkSummary::default()
    };

    match header {
        Some(header) => summary.note("Case", describe_case(chain, header)),
        None => summary.note("Head", describe_head(chain)),
    }
    let work = seal.and_then(|seal| seal.work.as_ref());
    let asked: String = match (describe_requests(chain), work) {
        (request, Some(work)) if request.is_empty() || work.intent.is_some() => work.purpose(),
        (request, _) => request,
    };
    summary.note("Asked", asked);
    summary.note("Check runs", conclusions.runs);
    if approvals.allowed + approvals.denied > 0 {
        summary.note(
            "Approvals",
            format!(
                "{} allowed by a human, {} denied, {} with no approval",
                approvals.allowed, approvals.denied, approvals.unapproved
            ),
        );
    }
    summary.note(
        "Changed",
        list_some(summary.changes.iter().map(|file| &file.path)),
    );
    if let Some(files) = seal
        .and_then(|seal| seal.sealed.untracked.as_ref())
        .filter(|files| files.count > 0)
    {
        summary.note(
            "Untracked",
            format!(
                "{}, whose names are private",
                plural(files.count, "more file")
            ),
        );
    }
    summary.note("Commits", list_some(commits));
    summary.note("Recorded", describe_times(chain));
    note_process(chain, header, facts.referenced_files, &mut summary);
    summary.recorded = Some(Recorded {
        unapproved_actions: Some(approvals.unapproved),
        ..recorded(chain, header, facts.referenced_files)
    });
    summary
}

/// If no turn ends with any words, it is the producer that is silent, and not the agent.
fn explain_missing_claims(chain: &Chain, proven: Condition) -> Condition {
    let has_words = |position| !chain.words(position).is_empty();
    let turn_ends = || chain.readable(EventKind::TurnEnd);
    if matches!(proven, Err(NotMet::NoClaim))
        && turn_ends().next().is_some()
        && !turn_ends().any(has_words)
    {
        return Err(NotMet::ClaimsNotRecorded);
    }
    proven
}

pub(super) fn recorded(
    chain: &Chain,
    header: Option<&StatementHeader>,
    referenced_files: &[ReferencedFile],
) -> Recorded {
    let times = first_and_last_time(chain);
    let instructions = referenced_files.iter().filter(|file| file.is_instructions);
    Recorded {
        range: chain.events.len().checked_sub(1).map(|last| EventRange {
            from_seq: chain.first_seq,
            to_seq: chain.seq(last),
        }),
        case: header.and_then(|header| header.case.clone()),
        project: header
            .map(|header| header.project.clone())
            .filter(|project| !project.is_empty()),
        started_at: times.map(|(first, _)| first.to_string()),
        ended_at: times.map(|(_, last)| last.to_string()),
        exported_at: header
            .and_then(|header| time::from_millis(header.exported_at?))
            .map(|time| time.to_string()),
        models: models(chain, header).into_iter().collect(),
        instructions: instructions
            .map(|file| InstructionFile {
                name: file.name.clone(),
                sha256: file.digest,
            })
            .collect(),
        unapproved_actions: None,
    }
}

/// Whether nothing is left out. `withheld` describes the stubs and redactions, if there are any.
fn completeness(
    chain: &Chain,
    header: Option<&StatementHeader>,
    withheld: Option<String>,
    review: &Review,
) -> Condition {
    if let Some(withheld) = withheld {
        return Err(NotMet::Withheld(withheld));
    }
    if let Some(finding) = review
        .findings
        .iter()
        .find(|finding| finding.rule == Rule::EventsWithheld)
    {
        return Err(NotMet::PartOfLedger(finding.message.clone()));
    }
    if chain.first_seq > 0 && header.is_some_and(|header| header.case.is_none()) {
        let reason = format!(
            "This export of the whole ledger starts at #{}, without its earlier events",
            chain.first_seq
        );
        return Err(NotMet::PartOfLedger(reason));
    }
    Ok(())
}

fn describe_case(chain: &Chain, header: &StatementHeader) -> String {
    let case = match (&header.case, chain.first_seq) {
        (Some(case), _) => case.clone(),
        (None, 0) => "the whole ledger".into(),
        (None, first) => format!("the ledger from #{first} on, without its earlier events"),
    };
    if header.project.is_empty() {
        case
    } else {
        format!("{case}, in the project {}", header.project)
    }
}

fn describe_head(chain: &Chain) -> String {
    match chain.events.last().and_then(|event| event.links) {
        Some(links) => format!("{}:{}", chain.events.len() - 1, links.hash),
        None => String::new(),
    }
}

/// The first thing that a person asked for, and how many requests followed.
fn describe_requests(chain: &Chain) -> String {
    let is_by_a_human = |position: &usize| {
        chain
            .summary(*position)
            .is_some_and(|summary| summary.actor == Some(Actor::Human))
    };
    let mut prompts = chain.readable(EventKind::Prompt).filter(is_by_a_human);
    let Some(first) = prompts.next() else {
        return String::new();
    };
    let text = clip(&request_in(&chain.shown(&chain.words(first))), 240)
        .split_whitespace()
        .collect::<Vec<&str>>()
        .join(" ");
    match prompts.count() {
        0 => text,
        more => format!("{text} (and {})", plural(more, "later request")),
    }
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
        return format!("{events}, each matching its hash. None is edited or left out.");
    }
    let mut text = format!("{events}: {} checked by hash", counts.recomputed);
    if counts.redacted > 0 {
        text += &format!(", {} redacted (edited before signing)", counts.redacted);
    }
    if counts.stubs > 0 {
        text += &format!(", {} (content left out)", plural(counts.stubs, "stub"));
    }
    text.push('.');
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
            "Redacted, so their text cannot be checked",
        ),
        describe(Assurance::Stub, "Withheld as stubs"),
    ];
    parts
        .into_iter()
        .flatten()
        .reduce(|redacted, stubs| format!("{redacted} {stubs}"))
}

/// The files that snapshots and commits list, each with the last event that does.
fn changed_files(chain: &Chain) -> BTreeMap<String, Citation> {
    let mut files = BTreeMap::new();
    let last_seal = chain.readable(EventKind::Seal).last();
    for position in chain
        .readable(EventKind::TurnEnd)
        .chain(chain.readable(EventKind::Commit))
        .chain(last_seal)
    {
        chain.read_payload(position, |payload| {
            let at_turn_end = TurnEnd(payload)
                .changed_files()
                .flat_map(|file| file.paths());
            let sealed = payload::sealed_files(payload).map(String::from);
            let paths = at_turn_end
                .chain(Commit(payload).paths().unwrap_or_default())
                .chain(sealed);
            files.extend(paths.map(|path| (path, chain.cite(position))));
        });
    }
    files
}

fn all_changes(
    mut changes: Vec<ChangedPath>,
    mut listed: BTreeMap<String, Citation>,
) -> Vec<ChangedPath> {
    for file in &changes {
        listed.remove(&file.path);
    }
    changes.extend(
        listed
            .into_iter()
            .map(|(path, place)| ChangedPath::new(path, ChangeStatus::Modified, vec![place])),
    );
    changes.sort_by(|one, other| one.path.cmp(&other.path));
    changes
}

fn first_and_last_time(chain: &Chain) -> Option<(time::Timestamp, time::Timestamp)> {
    // Producers write 0 for a time that they do not know.
    let mut times = chain
        .events
        .iter()
        .filter_map(|event| event.time.filter(|time| *time > 0.0))
        .filter_map(time::from_millis);
    let first = times.next()?;
    Some((first, times.next_back().unwrap_or(first)))
}

fn describe_times(chain: &Chain) -> String {
    let Some((first, last)) = first_and_last_time(chain) else {
        return String::new();
    };
    format!(
        "{} to {}, by the producer's clock",
        time::readable(first),
        time::readable(last)
    )
}

fn models(chain: &Chain, header: Option<&StatementHeader>) -> BTreeSet<String> {
    let mut models: BTreeSet<_> = header
        .iter()
        .flat_map(|header| header.context.models.clone())
        .collect();
    for position in chain.readable(EventKind::Model) {
        models.extend(chain.model(position));
    }
    models
}

fn note_process(
    chain: &Chain,
    header: Option<&StatementHeader>,
    referenced_files: &[ReferencedFile],
    summary: &mut WorkSummary,
) {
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
    summary.note("Models", list_some(models(chain, header)));
    summary.note(
        "Owner",
        header
            .map(|header| clip(&header.context.owner, 100))
            .unwrap_or_default(),
    );
    summary.note("Instructions", names(true));
    summary.note("External", names(false));
    summary.note(
        "Producer",
        header
            .map(|header| clip(&header.generator, 100))
            .unwrap_or_default(),
    );
}
