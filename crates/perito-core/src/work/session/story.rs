//! Writes a chain's events as a story: cases, then turns, then what happened in each.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use perito_encoding::json::Json;
use perito_encoding::text::{capitalised, clip, list_some, plural, without_terminal_escapes};
use perito_encoding::time;
use perito_review::{CallResult, Effect, Exit, Trace, TracedEdit};
use perito_session::testigo::payload::{
    self, ActionPart, CheckRun, Commit, Decision, FileReference, Prompt, ToolResult, TurnEnd,
};
use perito_session::transcript::Entry;
use perito_session::{Action, Before, Event, Excerpt};

use super::chain::{Chain, Source};
use super::diffs::FileEdit;
use super::event_summary::{EventKind, IdHash};
use super::file_changes;
use super::results::exit_of_check;
use super::turns::{EntryKind, TimelineEntry, Turns};
use crate::report::story::{Assurance, Category, Item, Outline, Raw, RowOutline, Section, Writer};
use crate::report::{Citation, Tone};

struct Case {
    /// The index of its first turn. Cases are shown in this order.
    first_turn: usize,
    turn_count: usize,
    name: Option<String>,
}

pub(crate) fn outline(chain: Chain) -> Outline {
    let grouping = Turns::of(&chain);
    let mut cases: HashMap<Option<IdHash>, Case> = HashMap::new();
    let mut sections = Vec::new();
    // For each turn, the first turn of its case.
    let mut case_order: Vec<usize> = Vec::new();
    for (index, turn) in grouping.turns.iter().enumerate() {
        let case = cases.entry(turn.case).or_insert_with(|| Case {
            first_turn: index,
            turn_count: 0,
            name: chain.read(turn.first, |line| {
                line.case.as_str().map(|case| clip(&case, 200).into_owned())
            }),
        });
        let title = if turn.is_turn {
            case.turn_count += 1;
            format!("Turn {}", case.turn_count)
        } else {
            "Outside a turn".to_owned()
        };
        case_order.push(case.first_turn);
        sections.push(Section {
            index,
            case: case.name.clone(),
            title,
        });
    }
    let mut rows: Vec<RowOutline> = grouping
        .entries
        .iter()
        .map(|entry| row_outline(&chain, entry))
        .collect();
    rows.sort_by_key(|row| (case_order.get(row.section).copied(), row.section));

    Outline {
        sections,
        rows,
        chain: match chain.source {
            Source::Testigo(_) => (chain.first_seq..)
                .zip(chain.events.iter().map(|event| event.assurance))
                .collect(),
            Source::Transcript(_) => Vec::new(),
        },
        writer: Box::new(chain),
        trace: Trace::default(),
    }
}

impl Writer for Chain {
    fn row(&self, _: usize, outline: &RowOutline) -> Vec<Item> {
        row_items(self, outline)
    }

    fn changes(&self, _: &str, edits: &[&TracedEdit]) -> Vec<Item> {
        file_changes::items(self, edits)
    }

    fn masked<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.shown(text)
    }
}

fn row_items(chain: &Chain, row: &RowOutline) -> Vec<Item> {
    let mut positions: Vec<usize> = Vec::new();
    for place in &row.places {
        if let Citation::Seq(seq) = place {
            positions.extend(chain.position(*seq));
        }
    }
    if row.categories == [Category::Withheld] && positions.len() > 1 {
        return vec![folded_stubs(chain, &positions)];
    }
    let mut items: Vec<Item> = positions
        .into_iter()
        .flat_map(|position| items_of(chain, position))
        .collect();
    drop_repeats(&mut items);
    items
}

fn row_outline(chain: &Chain, entry: &TimelineEntry) -> RowOutline {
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
            let mut categories = Vec::new();
            if action.runs_check(chain) {
                categories.push(Category::Check);
            }
            categories.push(Category::Action);
            if action.request.or(action.decision).is_some() {
                categories.push(Category::Approval);
            }
            if action.has_effect(chain, Effect::is_edit) {
                categories.push(Category::Change);
            }
            (action.positions(), categories)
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
fn drop_repeats(items: &mut [Item]) {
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

/// An event is one item, except that a patch has one for each of its files.
fn items_of(chain: &Chain, position: usize) -> Vec<Item> {
    let mut edits: Vec<FileEdit> = Vec::new();
    let Some(item) = item(chain, position, &mut edits) else {
        return Vec::new();
    };
    if edits.is_empty() {
        return vec![item];
    }
    let mut items: Vec<Item> = Vec::new();
    for edit in edits {
        let mut own: Item = if items.is_empty() {
            item.clone()
        } else {
            Item {
                place: item.place.clone(),
                ..Item::new(&item.label, item.assurance)
            }
        };
        own.output = edit.diff();
        own.is_diff = true;
        own.notes.splice(..0, edit.note().map(String::from));
        own.code = edit.path;
        items.push(own);
    }
    items
}

/// `edits` gets those that the event shows.
fn item(chain: &Chain, position: usize, edits: &mut Vec<FileEdit>) -> Option<Item> {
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
            describe(event.summary.kind, line.payload, &mut item, edits);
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
        .time
        .filter(|time| *time > 0.0)
        .and_then(time::from_millis)
        .map(time::readable);
    item.notes
        .extend(event.fault.iter().map(|fault| fault.to_string()));
    if let Some(Entry { place, event, .. }) = chain.entry(position) {
        show_uncut_output(chain, event, &mut item);
        // The event's line is Perito's own, so it is not shown as the record.
        item.raw = None;
        item.notes.push(match &place.file {
            Some(file) => format!("line {} of {file}", place.line),
            None => format!("transcript line {}", place.line),
        });
    }
    Some(item)
}

/// The review reads only the start and the end of a long output, but a transcript has the rest.
fn show_uncut_output(chain: &Chain, event: &Event, item: &mut Item) {
    let Some(uncut) = event.output().and_then(|(_, output)| output.uncut.as_ref()) else {
        return;
    };
    item.output = chain
        .shown(&without_terminal_escapes(uncut.text.trim_end()))
        .into_owned();
    if !uncut.lacks_start && !uncut.lacks_end {
        item.notes.retain(|note| note != payload::CUT_SHORT);
    }
}

/// Fills in an item from a payload. One of an unknown kind or an odd shape is shown as it is.
fn describe(kind: EventKind, payload: Json<'_>, item: &mut Item, edits: &mut Vec<FileEdit>) {
    match kind {
        _ if !payload.exists() => return,
        EventKind::Prompt => item.prose = Prompt(payload).text().into(),
        EventKind::Message => {
            item.label = "Says".into();
            item.prose = payload::words(payload).into();
        }
        EventKind::ToolCall | EventKind::ApprovalRequest => {
            *edits = describe_call(kind, &ActionPart::of(payload), item);
        }
        EventKind::ApprovalDecision => describe_decision(Decision(payload), item),
        EventKind::ToolResult | EventKind::BackgroundResult => {
            let part = ActionPart::of(payload);
            let result = ToolResult(payload).read();
            let result = CallResult::of(&result.ending, &with_cut_marked(result.output));
            if kind == EventKind::ToolResult {
                item.label = format!("{} result", clip(&part.tool, 80))
                    .trim_start()
                    .into();
            }
            if result.exit.is_failure() {
                item.tone = Tone::Bad;
            }
            item.code = part.command.unwrap_or_default().into();
            item.output = result.output;
        }
        EventKind::CheckRun => {
            let check = CheckRun(payload);
            item.label = format!("Check {}", clip(&check.status(), 80));
            item.code = ActionPart::of(payload).command.unwrap_or_default().into();
            item.tone = match exit_of_check(check, Exit::Unknown) {
                exit if exit.is_success() => Tone::Good,
                exit if exit.is_failure() => Tone::Bad,
                _ => Tone::Caution,
            };
        }
        EventKind::Commit => {
            let commit = Commit(payload);
            item.code = commit.id().unwrap_or_default().into();
            item.prose = commit.subject().into();
            item.output = commit.paths().unwrap_or_default().join("\n");
        }
        EventKind::TurnEnd => {
            let turn_end = TurnEnd(payload);
            let files: Vec<String> = turn_end
                .changed_files()
                .map(|file| format!("{} {}", file.status, file.paths().join(" → ")))
                .collect();
            item.prose = turn_end.closing_words().into();
            item.output = files.join("\n");
        }
        EventKind::ExternalEvidence => {
            item.code = FileReference(payload).name().into();
            item.prose = FileReference(payload).note().into();
        }
        EventKind::Model => {
            let names = [payload::engine(payload), payload::model(payload)];
            item.prose = names
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(", with the model ");
        }
        EventKind::LedgerStart => {
            item.label = "Recording began".into();
            return;
        }
        EventKind::Seal => {
            item.label = "Sealed the branch's changed files".into();
            item.output = payload::sealed_files(payload)
                .collect::<Vec<_>>()
                .join("\n");
            return;
        }
        EventKind::Gap => {
            item.prose = payload::gap_detail(payload).into();
            item.tone = Tone::Caution;
        }
        _ => return show_as_it_is(payload, item),
    }
    item.notes.extend(payload::notes(payload));
    let says_nothing = item.prose.is_empty() && item.code.is_empty() && item.output.is_empty();
    let may_be_silent = matches!(
        kind,
        EventKind::ApprovalDecision | EventKind::TurnEnd | EventKind::BackgroundResult
    ) || ToolResult(payload).has_output();
    if says_nothing && !may_be_silent {
        show_as_it_is(payload, item);
    }
}

fn with_cut_marked(mut output: Excerpt) -> Excerpt {
    if output.tail.is_some() {
        output.start += if output.start.is_empty() {
            "[the start is left out]"
        } else {
            "\n[some lines are left out]"
        };
    }
    output
}

/// Returns the edits that the call shows in full.
fn describe_call(kind: EventKind, call: &ActionPart<'_>, item: &mut Item) -> Vec<FileEdit> {
    let tool = clip(&call.tool, 80);
    if !tool.is_empty() {
        item.label = if kind == EventKind::ToolCall {
            tool.into()
        } else {
            format!("Asks to use {tool}")
        };
    }
    let (action, is_cut) = call.action();
    let edits: Vec<FileEdit> = if is_cut {
        Vec::new()
    } else {
        FileEdit::all_of(&action)
    };
    item.code = action.target().into();
    call.read_input(|input, _| {
        if edits.is_empty() {
            item.output = other_members(input, &[action.target()]).join("\n");
        } else {
            // A diff must hide no member, such as one that has the edit made everywhere in the file.
            let others = other_members(input, &texts_of(&action));
            let is_news = |line: &String| {
                !line.starts_with("edits: ")
                    && !line.starts_with("isNewFile: ")
                    && !line.ends_with(": false")
            };
            item.notes.extend(
                others
                    .into_iter()
                    .filter(is_news)
                    .map(|line| clip(&line, 200).into_owned()),
            );
        }
    });
    edits
}

fn texts_of(action: &Action) -> Vec<&str> {
    let mut texts: Vec<&str> = vec![action.target()];
    match action {
        Action::Edit { replacements, .. } => {
            texts.extend(
                replacements
                    .iter()
                    .flat_map(|it| [&it.old, &it.new])
                    .filter_map(Option::as_deref),
            );
        }
        Action::Write {
            content, before, ..
        } => {
            texts.extend(content.as_deref());
            if let Before::Text(text) = before {
                texts.push(text);
            }
        }
        _ => {}
    }
    texts
}

/// A line for each member of an input whose text is not shown already.
fn other_members(input: Json<'_>, shown: &[&str]) -> Vec<String> {
    if !input.is_object() {
        let text = input.plain_text();
        return if shown.contains(&&*text) {
            Vec::new()
        } else {
            vec![text.into_owned()]
        };
    }
    let others = input
        .members()
        .filter(|(_, value)| !shown.iter().any(|text| value.is(text)));
    others
        .map(|(name, value)| format!("{}: {}", name.text(), value.plain_text()))
        .collect()
}

fn describe_decision(decision: Decision<'_>, item: &mut Item) {
    item.prose = decision.reason().into();
    if decision.allows() {
        item.label = "Allowed".into();
    } else if decision.denies() {
        item.label = "Denied".into();
        item.tone = Tone::Caution;
    } else {
        item.label = format!("Decision: {}", clip(&decision.name(), 80));
    }
}

fn show_as_it_is(payload: Json<'_>, item: &mut Item) {
    if payload.get("salt").is_string() {
        // Perito's recorder salts every payload. The salt means nothing to a reader, and the raw
        // line still has it.
        let mut lines = Vec::new();
        for (name, value) in payload.members().filter(|(name, _)| !name.is("salt")) {
            let value = value.as_str().unwrap_or(value.raw().into());
            lines.push(format!("{}: {value}", name.text()));
        }
        item.output = lines.join("\n");
    } else if payload.raw() != "{}" {
        item.output = payload.raw().into();
    }
}
