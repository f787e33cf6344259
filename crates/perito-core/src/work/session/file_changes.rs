//! Puts a file's edits together, so that a reader sees where it ended and not each try.

use perito_review::{PatchedFile, TracedEdit, TracedEditKind, join_paths};
use perito_session::testigo::payload::ActionPart;
use perito_session::{Action, Before};

use super::chain::Chain;
use super::diffs::{EditKind, FileEdit, Texts, UNKNOWN_BEFORE, unified};
use crate::report::Citation;
use crate::report::story::{Assurance, Item};

/// How many of the latest parts an edit is looked for in, which keeps the work linear.
const PARTS_SEARCHED: usize = 64;

/// The file's diff, and then each step that changed it in a way that no diff shows.
pub(super) fn items(chain: &Chain, edits: &[&TracedEdit]) -> Vec<Item> {
    let mut sum = Sum::default();
    let mut assurance = Assurance::Recomputed;
    let mut last_place: Option<&Citation> = None;
    let mut others: Vec<Item> = Vec::new();
    for step in edits.chunk_by(|one, next| one.places == next.places) {
        let Some((edit, (position, action))) = step
            .first()
            .and_then(|edit| Some((edit, action_of(chain, edit)?)))
        else {
            continue;
        };
        let own_assurance: Assurance = chain
            .events
            .get(position)
            .map_or(Assurance::Stub, |it| it.assurance);
        let shown: Vec<FileEdit> = edits_of_file(&action, &edit.given_path);
        if shown.is_empty() {
            let label: &str = if edit.kind == TracedEditKind::Restore {
                "Restored by"
            } else {
                "Changed by"
            };
            others.push(Item {
                place: edit.places.first().cloned(),
                code: action.target().to_owned(),
                ..Item::new(label, own_assurance)
            });
            continue;
        }
        if let Some(text) = chain
            .entry(position)
            .and_then(|entry| entry.file_before.as_deref())
        {
            sum.saw(&chain.shown(text));
        }
        for edit in shown {
            sum.add(edit.kind, matches!(action, Action::Edit { .. }));
        }
        assurance = assurance.max(own_assurance);
        last_place = edit.places.first();
    }
    let mut diff = Item {
        place: last_place.cloned(),
        output: sum.diff(),
        is_diff: true,
        ..Item::new("Diff", assurance)
    };
    if sum.lacks_start {
        diff.notes.push(UNKNOWN_BEFORE.to_owned());
    }
    if sum.whole.is_some() && !sum.parts.is_empty() {
        diff.notes.push(
            "the hunks without line numbers are of edits that do not fit the rest".to_owned(),
        );
    }
    if !diff.output.is_empty() {
        others.insert(0, diff);
    }
    others
}

/// The event with the input of an edit's call, and what it says. Secrets in a transcript are masked.
fn action_of(chain: &Chain, edit: &TracedEdit) -> Option<(usize, Action)> {
    edit.places.iter().find_map(|place| {
        let Citation::Seq(seq) = place else {
            return None;
        };
        let position: usize = chain.position(*seq)?;
        chain.read(position, |line| {
            let part = ActionPart::of(line.payload);
            let (action, is_cut) = part.action();
            let action: Action = match action {
                _ if !part.has_input() => return None,
                action if is_cut => Action::Unknown {
                    command: Some(action.target().to_owned()),
                    path: None,
                    may_run_code: false,
                },
                action => action,
            };
            Some((position, action))
        })
    })
}

fn edits_of_file(action: &Action, given_path: &str) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = match action {
        // Codex also gives a patch to `apply_patch` in a here-document.
        Action::Shell { command, .. } if command.contains("*** Begin Patch") => {
            PatchedFile::all_in(command)
                .iter()
                .map(FileEdit::of_patch)
                .collect()
        }
        action => FileEdit::all_of(action),
    };
    if edits.len() > 1 || action.is_command() {
        edits.retain(|edit| {
            let folder: Option<&str> = given_path.strip_suffix(&join_paths("", &edit.path));
            folder.is_some_and(|folder| {
                folder.is_empty() || (action.is_command() && folder.ends_with('/'))
            })
        });
    }
    edits
}

/// The edits so far, as one.
#[derive(Default)]
struct Sum {
    /// The whole file, once the record has shown it.
    whole: Option<Texts>,
    /// The edits that could not be placed in that.
    parts: Vec<Texts>,
    /// Whether the file was overwritten before the record showed its text.
    lacks_start: bool,
}

impl Sum {
    /// Takes in the file's text now. That includes what a formatter or a script has done to it.
    fn saw(&mut self, text: &str) {
        let parts: Vec<Texts> = std::mem::take(&mut self.parts);
        if let Some(whole) = &mut self.whole {
            text.clone_into(&mut whole.new);
            return;
        }
        let mut old: String = text.to_owned();
        for part in parts.into_iter().rev() {
            if !part.new.is_empty() && old.contains(&part.new) {
                old = old.replacen(&part.new, &part.old, 1);
            } else {
                self.parts.insert(0, part);
            }
        }
        self.whole = Some(Texts {
            old,
            new: text.to_owned(),
        });
    }

    /// An editing tool refuses an old text that occurs twice, unless it was told to replace all. A patch takes the first.
    fn add(&mut self, edit: EditKind, replaces_all: bool) {
        match edit {
            EditKind::Parts(parts) => {
                for part in parts {
                    self.replace(part, if replaces_all { usize::MAX } else { 1 });
                }
            }
            EditKind::Whole { before, after } => {
                match &before {
                    Before::Text(text) => self.saw(text),
                    Before::Unknown => self.lacks_start |= self.whole.is_none(),
                    Before::NoFile => {}
                }
                if !matches!(before, Before::Text(_)) {
                    self.parts.clear();
                }
                self.whole.get_or_insert_default().new = after;
            }
            EditKind::Deleted => {
                self.parts.clear();
                if let Some(whole) = &mut self.whole {
                    whole.new.clear();
                }
            }
        }
    }

    fn replace(&mut self, edit: Texts, most: usize) {
        let recent = self.parts.iter_mut().rev().take(PARTS_SEARCHED);
        let mut earlier: Vec<&mut Texts> = self.whole.iter_mut().chain(recent).collect();
        if !edit.old.is_empty()
            && let Some(texts) = earlier.iter_mut().find(|it| it.new.contains(&edit.old))
        {
            texts.new = texts.new.replacen(&edit.old, &edit.new, most);
            return;
        }
        // A wider edit takes in an earlier one, unless that one's text is so short that it could be anywhere.
        let is_taken_in =
            |part: &&mut Texts| part.new.trim().len() > 12 && edit.old.contains(&part.new);
        match self
            .parts
            .iter_mut()
            .rev()
            .take(PARTS_SEARCHED)
            .find(is_taken_in)
        {
            Some(part) => {
                *part = Texts {
                    old: edit.old.replacen(&part.new, &part.old, 1),
                    new: edit.new,
                }
            }
            None => self.parts.push(edit),
        }
    }

    fn diff(&self) -> String {
        let whole = self
            .whole
            .iter()
            .map(|texts| unified(&texts.old, &texts.new, true));
        let parts = self
            .parts
            .iter()
            .map(|texts| unified(&texts.old, &texts.new, false));
        whole.chain(parts).collect()
    }
}
