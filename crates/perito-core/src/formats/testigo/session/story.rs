//! Writes a chain's events as a story: cases, then turns, then what happened in each.

use std::collections::{BTreeMap, HashMap};

use super::turns::{EntryKind, TimelineEntry, Turns};
use crate::encoding::json::Json;
use crate::encoding::text::{capitalised, clip, list_some, plural};
use crate::encoding::time;
use crate::formats::testigo::chain::Chain;
use crate::formats::testigo::event_summary::EventKind;
use crate::formats::testigo::payload::{self, EventFields, Output, ToolInput, plain};
use crate::report::story::{Assurance, Category, Item, Outline, Raw, RowOutline, Section};
use crate::report::{Citation, Tone};
use crate::review::{Effect, Exit};

pub(crate) fn outline(chain: Chain) -> Outline {
    let grouping = Turns::of(&chain);
    // For each case: its place in the order of first appearance, how many turns it has had, and its name.
    let mut cases = HashMap::new();
    let mut sections = Vec::new();
    for (index, turn) in grouping.turns.iter().enumerate() {
        let name = || {
            chain.read(turn.first, |line| {
                line.case.as_str().map(|case| clip(&case, 200).into_owned())
            })
        };
        let (_, turns, case) = cases.entry(turn.case).or_insert_with(|| (index, 0, name()));
        *turns += usize::from(turn.is_turn);
        let title = if turn.is_turn {
            format!("Turn {turns}")
        } else {
            "Outside a turn".to_owned()
        };
        sections.push(Section {
            index,
            case: case.clone(),
            title,
        });
    }
    let mut slots: Vec<_> = grouping
        .entries
        .iter()
        .map(|entry| slot(&chain, entry))
        .collect();
    let rank_of_case = |turn: usize| {
        grouping
            .turns
            .get(turn)
            .and_then(|turn| cases.get(&turn.case))
            .map(|(rank, ..)| *rank)
    };
    slots.sort_by_cached_key(|slot| (rank_of_case(slot.section), slot.section));

    let standings = (chain.first_seq..)
        .zip(chain.events.iter().map(|event| event.assurance))
        .collect();
    let write_row = Box::new(move |_, slot: &RowOutline| {
        let position = |place: &Citation| {
            if let Citation::Seq(seq) = place {
                chain.position(*seq)
            } else {
                None
            }
        };
        let positions: Vec<_> = slot.places.iter().filter_map(position).collect();
        if slot.categories == [Category::Withheld] && positions.len() > 1 {
            return vec![folded_stubs(&chain, &positions)];
        }
        let mut items: Vec<_> = positions
            .into_iter()
            .filter_map(|position| item(&chain, position))
            .collect();
        say_once(&mut items);
        items
    });
    Outline {
        sections,
        slots,
        chain: standings,
        write_row,
    }
}

fn slot(chain: &Chain, entry: &TimelineEntry) -> RowOutline {
    let (positions, categories) = match &entry.kind {
        EntryKind::Stubs(run) => (run.clone().collect(), vec![Category::Withheld]),
        EntryKind::Single(position) => {
            let categories = match chain.summary(*position).map(|summary| summary.kind) {
                Some(EventKind::Prompt) => vec![Category::Prompt],
                Some(EventKind::Commit) => vec![Category::Change],
                Some(EventKind::TurnEnd) => vec![Category::Claim, Category::Change],
                _ => vec![Category::Other],
            };
            (vec![*position], categories)
        }
        EntryKind::Action(action) => {
            let categories = [
                (action.runs_check(chain), Category::Check),
                (true, Category::Action),
                (
                    action.request.or(action.decision).is_some(),
                    Category::Approval,
                ),
                (
                    action.has_effect(chain, |effect| *effect == Effect::Edit),
                    Category::Change,
                ),
            ];
            (
                action.positions(),
                categories
                    .into_iter()
                    .filter_map(|(applies, category)| applies.then_some(category))
                    .collect(),
            )
        }
    };
    let actors = positions
        .iter()
        .filter_map(|position| chain.summary(*position)?.actor)
        .collect();
    RowOutline {
        section: entry.turn,
        categories,
        actors,
        places: positions.iter().map(|at| chain.cite(*at)).collect(),
    }
}

/// The events of one action repeat its command and input. Each raw line still has them.
fn say_once(items: &mut [Item]) {
    let Some((first, rest)) = items.split_first_mut() else {
        return;
    };
    for item in rest.iter_mut().filter(|item| item.code == first.code) {
        item.code.clear();
        if item.output == first.output {
            item.output.clear();
        }
    }
}

fn folded_stubs(chain: &Chain, positions: &[usize]) -> Item {
    let mut kinds = BTreeMap::new();
    for position in positions {
        *kinds
            .entry(chain.read(*position, |stub| {
                stub.kind.as_str().map_or("unstated".into(), String::from)
            }))
            .or_insert(0) += 1;
    }
    let [first, last] =
        [positions.first(), positions.last()].map(|position| position.map(|at| chain.cite(*at)));
    let kinds = list_some(kinds.iter().map(|(kind, count)| format!("{count} {kind}")));
    let notes = last
        .map(|last| format!("through {last}"))
        .into_iter()
        .chain([kinds])
        .collect();
    Item {
        place: first,
        notes,
        ..Item::new(plural(positions.len(), "event"), Assurance::Stub)
    }
}

fn item(chain: &Chain, position: usize) -> Option<Item> {
    let event = chain.events.get(position)?;
    let mut item = chain.read(position, |line| {
        let label = line.kind.as_str().map_or("Event".into(), |kind| {
            capitalised(&clip(&kind, 80).replace('_', " "))
        });
        let mut item = Item::new(label, event.assurance);
        if event.summary.is_blank {
            item.notes
                .push("The payload was removed before export.".into());
        } else {
            describe(event.summary.kind, &line, &mut item);
        }
        item.actor = line.actor.as_str().map(|actor| clip(&actor, 80).into());
        item.raw = Some(Raw {
            line: chain.line(position).into(),
            hash: line.hash.text().into(),
            prev_hash: line.previous.text().into(),
        });
        item
    });
    item.place = Some(chain.cite(position));
    item.time = event
        .summary
        .time
        .filter(|time| *time > 0.0)
        .and_then(time::from_millis)
        .map(time::readable);
    item.notes
        .extend(event.fault.iter().map(|fault| fault.to_string()));
    Some(item)
}

/// Fills in an item from a payload. One of an unknown kind or an odd shape is shown as it is.
fn describe(kind: EventKind, line: &EventFields<'_>, item: &mut Item) {
    let payload = line.payload;
    let text = |name| {
        Some(payload.get(name))
            .filter(|value| !value.is_absent_or_null())
            .map(plain)
            .unwrap_or_default()
            .into_owned()
    };
    let tool = clip(&text("tool"), 80).into_owned();
    match kind {
        _ if !payload.exists() => return,
        EventKind::Prompt => item.prose = text("prompt"),
        EventKind::ToolCall | EventKind::ApprovalRequest => {
            if !tool.is_empty() {
                item.label = if kind == EventKind::ToolCall {
                    tool.clone()
                } else {
                    format!("Asks to use {tool}")
                };
            }
            ToolInput::read(&tool, payload.get("input"), |input| {
                let diff = input.as_diff();
                (item.code, item.is_diff) = (input.target().into(), diff.is_some());
                item.output = diff.unwrap_or_else(|| input.details());
            });
        }
        EventKind::ApprovalDecision => {
            item.prose = text("reason");
            (item.label, item.tone) = match &*text("decision") {
                "allow" => ("Allowed".into(), Tone::Neutral),
                "deny" => ("Denied".into(), Tone::Caution),
                other => (format!("Decision: {}", clip(other, 80)), Tone::Neutral),
            };
        }
        EventKind::ToolResult => {
            let signals = payload::signals_of_result(payload);
            item.label = format!("{tool} result").trim_start().into();
            item.tone = if signals.exit == Exit::Failure {
                Tone::Bad
            } else {
                Tone::Neutral
            };
            (item.code, item.output) = (text("command"), Output::of(payload).text);
        }
        EventKind::CheckRun => {
            (item.label, item.code) = (
                format!("Check {}", clip(&text("status"), 80)),
                text("command"),
            );
            item.tone = match payload::signals_of_check(payload, Default::default()).exit {
                Exit::Zero | Exit::NoError => Tone::Good,
                Exit::Failure => Tone::Bad,
                Exit::Empty | Exit::Unknown => Tone::Caution,
            };
        }
        EventKind::Commit => {
            (item.code, item.prose) = (text("sha"), text("subject"));
            item.output = payload
                .get("files")
                .items()
                .map(plain)
                .collect::<Vec<_>>()
                .join("\n");
        }
        EventKind::TurnEnd => {
            item.prose = text("summary");
            item.output = payload::changed_files(payload)
                .map(|(status, path)| format!("{status} {path}"))
                .collect::<Vec<_>>()
                .join("\n");
        }
        EventKind::ExternalEvidence => (item.code, item.prose) = (text("uri"), text("note")),
        EventKind::Model | EventKind::AgentAction | EventKind::Other | EventKind::Unstated => {
            return show_as_it_is(payload, item);
        }
    }
    item.notes = notes(payload);
    let says_nothing = [&item.prose, &item.code, &item.output]
        .iter()
        .all(|text| text.is_empty());
    let may_be_silent = matches!(kind, EventKind::ApprovalDecision | EventKind::TurnEnd)
        || payload.get("excerpt").exists();
    if says_nothing && !may_be_silent {
        show_as_it_is(payload, item);
    }
}

fn show_as_it_is(payload: Json<'_>, item: &mut Item) {
    if payload.raw() != "{}" {
        item.output = payload.raw().into();
    }
}

fn notes(payload: Json<'_>) -> Vec<String> {
    let flags = [
        ("failed", "failed"),
        ("interrupted", "interrupted"),
        ("amend", "amends the last commit"),
        ("truncated", "cut short by the producer"),
        ("summaryTruncated", "cut short by the producer"),
        ("filesTruncated", "more files than listed"),
    ];
    let values = [
        ("exitCode", "exit code"),
        ("policy", "policy"),
        ("skill", "skill"),
        ("source", "source"),
        ("sha256", "SHA-256"),
        ("bytes", "bytes"),
    ];
    let flags = flags
        .into_iter()
        .filter(|(name, _)| payload.get(name).is_true())
        .map(|(_, note)| note.to_owned());
    let values = values
        .into_iter()
        .map(|(name, label)| (label, payload.get(name)))
        .filter(|(_, value)| !value.is_absent_or_null());
    flags
        .chain(values.map(|(label, value)| format!("{label} {}", clip(&plain(value), 100))))
        .collect()
}
