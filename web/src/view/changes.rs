//! The changed files, each of which opens as a diff.

use std::cmp::Reverse;

use perito_core::Report;
use perito_core::report::{ChangeStatus, ChangedPath, Citation, Format};
use perito_core::story::{Assurance, Item, Role, role};
use perito_core::text::plural;
use yew::prelude::*;

use super::context::{Shared, StateProps, use_controls};
use super::controls::ShowMore;
use super::folded::{Cited, Folded, Style};
use super::icon::icon;
use super::sections::{citation, finding_note};
use super::text::text;
use crate::protocol::FileChanges;
use crate::state::{Action, Focus, Move, State};

const FILES_SHOWN_AT_FIRST: usize = 200;
const DIFF_LINES_AT_FIRST: usize = 120;
const STEPS_SHOWN: usize = 20;

/// As in "12 files, +340 −25". Lines are counted only where the record shows every edit of a file.
pub fn size_of_change(report: &Report) -> (String, String) {
    let files: &[ChangedPath] = &report.changes;
    let sum = |count: fn(&ChangedPath) -> Option<u64>| {
        files.iter().filter_map(count).fold(0, u64::saturating_add)
    };
    let lines: String = format!(
        "+{} −{} lines",
        sum(|file| file.added),
        sum(|file| file.removed)
    );
    let counted: usize = files.iter().filter(|file| file.added.is_some()).count();
    let lines: String = match counted {
        0 => String::new(),
        _ if counted == files.len() => lines,
        _ => format!("{lines} in {counted} of them"),
    };
    (plural(files.len(), "file"), lines)
}

pub fn largest_first(report: &Report) -> Vec<&ChangedPath> {
    let mut files: Vec<&ChangedPath> = report.changes.iter().collect();
    files.sort_by_key(|file| {
        Reverse(
            file.added
                .unwrap_or(0)
                .saturating_add(file.removed.unwrap_or(0)),
        )
    });
    files
}

/// A transcript has no snapshots, so it lacks what a formatter, a script or an install changed.
pub fn is_from_edits_alone(report: &Report) -> bool {
    report.reviewed && report.format != Some(Format::TestigoLedger)
}

/// A file's line in a list: its path, what it is for, its findings and its counts.
pub fn file_line(file: &ChangedPath, state: &State) -> Html {
    let (folder, name): (&str, &str) = file
        .path
        .split_at(file.path.rfind('/').map_or(0, |slash| slash + 1));
    let findings: Vec<usize> = findings_about(file, state);
    let worst = state
        .report()
        .zip(findings.first())
        .and_then(|(report, index)| report.findings.get(*index));
    html! {
        <>
            <span class="path"><span class="folder">{text(folder)}</span>{text(name)}</span>
            if file.status != ChangeStatus::Modified { <span class="tag">{file.status.to_string()}</span> }
            {match role(&file.path) {
                Role::Test => html! { <span class="tag role">{"test"}</span> },
                Role::Configuration => html! { <span class="tag role">{"configuration"}</span> },
                Role::Product => Html::default(),
            }}
            if let Some(finding) = worst {
                <span class="count">{icon(finding.severity.tone())}{plural(findings.len(), "finding")}</span>
            }
            if let (Some(added), Some(removed)) = (file.added, file.removed) {
                <span class="lines">
                    <span class="added">{format!("+{added}")}</span>{" "}<span class="removed">{format!("−{removed}")}</span>
                </span>
            }
        </>
    }
}

/// The indexes of the open findings that rest on a file's lines, or that name it.
fn findings_about(file: &ChangedPath, state: &State) -> Vec<usize> {
    let details = state
        .reader
        .as_ref()
        .and_then(|reader| reader.details.as_ref());
    let mut indexes: Vec<usize> = details
        .and_then(|it| it.findings_by_file.get(&file.path))
        .cloned()
        .unwrap_or_default();
    let quoted: String = format!("“{}”", file.path);
    for (index, finding) in state
        .report()
        .iter()
        .flat_map(|report| report.open_findings())
        .enumerate()
    {
        let is_cited =
            |place: &Citation| matches!(place, Citation::File(path) if *path == file.path);
        if finding.message.contains(&quoted) || finding.evidence.iter().any(is_cited) {
            indexes.push(index);
        }
    }
    indexes.sort_unstable();
    indexes.dedup();
    indexes
}

#[component]
pub fn Changes(StateProps { state }: &StateProps) -> Html {
    let shown = use_state(|| FILES_SHOWN_AT_FIRST);
    let act = use_controls().act;
    let (Some(report), Some(reader)) = (state.report(), &state.reader) else {
        return Html::default();
    };
    let (files, lines) = size_of_change(report);
    let entry = |(index, file): (usize, &ChangedPath)| {
        let is_open: bool = state.is_file_open(&file.path);
        let path: String = file.path.clone();
        let onclick = act.reform(move |_| Action::Move(Move::ToggleFile(path.clone())));
        html! {
            <li key={index} class="changed-file">
                <button type="button" class="file-line" id={Focus::File(index).id()} aria-expanded={is_open.to_string()} {onclick}>
                    {file_line(file, state)}
                </button>
                if let (true, Some(changes)) = (is_open, reader.changes.get(&file.path)) {
                    <FileBody changes={Shared(changes.clone())} report={Shared(report.clone())} {index}
                        findings={findings_about(file, state)} />
                }
            </li>
        }
    };
    html! {
        <section class="changes" aria-labelledby="changes">
            <h2 id="changes">{format!("{files} changed")}{" "}<span class="quiet">{lines}</span></h2>
            <ul class="card">{for report.changes.iter().enumerate().take(*shown).map(entry)}</ul>
            <ShowMore {shown} total={report.changes.len()} />
            if is_from_edits_alone(report) {
                <p class="quiet">{"A transcript shows only the agent's own edits. What a formatter, a script or an install changed is missing."}</p>
            }
            if report.changes.iter().any(|file| file.added.is_none() && file.status != ChangeStatus::Deleted) {
                <p class="quiet">{"A file has no counts if the record does not show all of its edits, as after a command changed it."}</p>
            }
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct FileBodyProps {
    changes: Shared<FileChanges>,
    report: Shared<Report>,
    /// The file's index among the report's changes.
    index: usize,
    findings: Vec<usize>,
}

#[component]
fn FileBody(
    FileBodyProps {
        changes,
        report,
        index,
        findings,
    }: &FileBodyProps,
) -> Html {
    let cited_lines = &changes.annotations.cited_lines;
    let note = |finding: usize| {
        report
            .findings
            .get(finding)
            .map(|finding| finding_note(finding, ""))
    };
    let without_line = findings
        .iter()
        .filter(|index| cited_lines.iter().all(|it| it.finding != **index));
    let cited_in = |item: usize| -> Vec<Cited> {
        let own = || cited_lines.iter().filter(move |it| it.item == item);
        // A finding's words stand once, under the first run of its lines.
        let end_of_first_run = |finding: usize| {
            let mut lines = own().filter(|it| it.finding == finding).map(|it| it.line);
            let first: usize = lines.next()?;
            Some(
                first
                    + lines
                        .zip(first + 1..)
                        .take_while(|(line, next)| line == next)
                        .count(),
            )
        };
        let mut ends: std::collections::HashMap<usize, Option<usize>> =
            std::collections::HashMap::new();
        own()
            .map(|it| {
                let is_end: bool = *ends
                    .entry(it.finding)
                    .or_insert_with(|| end_of_first_run(it.finding))
                    == Some(it.line);
                Cited {
                    line: it.line,
                    note: is_end.then(|| note(it.finding)).flatten(),
                }
            })
            .collect()
    };
    let places = report
        .changes
        .get(*index)
        .into_iter()
        .flat_map(|file| &file.evidence);
    let places: Vec<&Citation> = places
        .filter(|place| matches!(place, Citation::Seq(_)) && !report.steps_private)
        .collect();
    html! {
        <div class="file-body">
            for finding in without_line { {note(*finding)} }
            for (position, item) in changes.items.iter().enumerate().take(STEPS_SHOWN) { {part(item, cited_in(position))} }
            if changes.items.len() > STEPS_SHOWN {
                <p class="quiet">{format!("And {}.", plural(changes.items.len() - STEPS_SHOWN, "more step"))}</p>
            }
            if changes.items.is_empty() {
                <p class="quiet">
                    {if report.steps_private {
                        "The packet names this file and its content, and keeps the edits private. Its diff is in the repository."
                    } else {
                        "The record lists this file, and does not show a difference in its text."
                    }}
                </p>
            }
            if !places.is_empty() {
                <p class="quiet">{"Changed in "}for place in places { {citation(place, None)} }</p>
            }
        </div>
    }
}

fn part(item: &Item, cited: Vec<Cited>) -> Html {
    html! {
        <div class="item">
            if item.assurance > Assurance::Transcript { <p class="quiet">{item.assurance.explanation()}</p> }
            if item.is_diff {
                <Folded style={Style::Diff} content={item.output.clone()} lines_at_first={DIFF_LINES_AT_FIRST} {cited} />
            } else {
                <p class="quiet">{&item.label}{" "}{item.place.as_ref().map(|place| citation(place, None))}</p>
                <Folded content={item.code.clone()} lines_at_first=12 />
            }
            if !item.notes.is_empty() { <p class="quiet">{text(&item.notes.join(" · "))}</p> }
        </div>
    }
}
