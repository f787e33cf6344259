//! The check runs and edits of one line of work, or of all the work together.

use std::collections::{BTreeMap, HashMap};

use perito_encoding::digest::Digest;

use crate::effect::EditKind;
use crate::languages::{ANY, Language};
use crate::location::Mark;
use crate::runs::Run;
use crate::standing_runs::StandingRuns;

/// An edit, or an action that may have been one.
#[derive(Clone)]
pub struct EditMark {
    pub mark: Mark,
    /// The file, or the command or tool, in quotes for a message.
    pub what: String,
}

#[derive(Default)]
pub(super) struct Timeline {
    pub runs: StandingRuns,
    /// The last change to source code. Only this makes a claim stale.
    pub last_code_edit: Option<EditMark>,
    /// The last change to any file but prose.
    pub last_edit: Option<EditMark>,
    /// The last action that may have changed a file, such as a merge or an unknown program.
    pub last_possible_edit: Option<EditMark>,
    /// The last run of a formatter or a fixer.
    pub last_rewrite: Option<Mark>,
    /// The last action that may have run checks which Perito cannot read.
    pub last_unread_run: Option<Mark>,
    /// The last git command whose hooks may have run checks.
    pub last_hooks: Option<Mark>,
    pub last_look_at_ci: Option<Mark>,
    pub last_push: Option<(Mark, Push)>,
    /// Whether an action is known to have changed any file but prose.
    pub has_own_edits: bool,
    /// The last few test runs on the code as it was before the work.
    pub runs_before_the_work: Vec<Run>,
    /// By the name of a language: the last change to its code.
    last_edits_by_language: BTreeMap<&'static str, EditMark>,
    last_sighting: Option<Sighting>,
    /// By its digest, earlier code that a check ran on.
    earlier_sightings: HashMap<Digest, Sighting>,
    /// Whether source code in the project's own folder was edited.
    pub has_edits_in_project: bool,
}

#[derive(Clone, Copy)]
pub enum Push {
    Accepted,
    Rejected,
    Unknown,
}

/// The code as the recorder last saw it, with the edits up to then.
struct Sighting {
    code: Digest,
    time: u64,
    code_edit: Option<EditMark>,
    edit: Option<EditMark>,
}

impl Timeline {
    pub fn record_edit(&mut self, kind: EditKind, language: &'static Language, edit: EditMark) {
        self.has_own_edits |= kind != EditKind::Prose;
        if kind == EditKind::Code {
            self.last_edits_by_language
                .insert(language.name, edit.clone());
            self.last_code_edit = Some(edit.clone());
        }
        if kind != EditKind::Prose {
            self.last_edit = Some(edit);
        }
    }

    /// Takes in the digest of the code, which outranks whatever was guessed from the commands since it
    /// was last seen.
    pub fn saw_code(&mut self, code: Digest, mark: &Mark) {
        let seen_at = self
            .last_sighting
            .as_ref()
            .map_or(0, |sighting| sighting.time);
        let mut known: Option<Sighting> = self.last_sighting.take();
        if let Some(last) = known.take_if(|last| last.code != code) {
            if self.runs.has_run_on(last.code) {
                self.earlier_sightings.insert(last.code, last);
            }
            known = self.earlier_sightings.remove(&code);
            if let Some(earlier) = &known {
                let edited_at: u64 = earlier.edit.as_ref().map_or(0, |edit| edit.mark.time);
                self.runs.return_to(code, edited_at);
            }
        }
        match known {
            Some(sighting) => {
                self.last_code_edit = sighting.code_edit;
                self.last_edit = sighting.edit;
            }
            None => {
                let what = match self.last_edit.take() {
                    Some(edit) if edit.mark.time > seen_at => edit.what,
                    _ => "The work tree".to_owned(),
                };
                // The change was seen now, but the action that may have made it is the place to look.
                let suspect = self
                    .last_possible_edit
                    .take()
                    .filter(|edit| edit.mark.time > seen_at);
                let places = suspect.map_or_else(|| mark.places.clone(), |edit| edit.mark.places);
                self.last_edit = Some(EditMark {
                    mark: Mark {
                        time: mark.time,
                        places,
                    },
                    what,
                });
            }
        }
        self.last_possible_edit = None;
        self.last_sighting = Some(Sighting {
            code,
            time: mark.time,
            code_edit: self.last_code_edit.clone(),
            edit: self.last_edit.clone(),
        });
    }

    /// The last change to code that a run checks. `cargo clippy` does not go stale on a Python script.
    pub fn last_edit_checked_by(&self, run: &Run) -> Option<&EditMark> {
        let last: &EditMark = self.last_code_edit.as_ref()?;
        if run.command.is_script || run.command.language.is_any() {
            return Some(last);
        }
        let own = [run.command.language.name, ANY.name]
            .into_iter()
            .filter_map(|name| self.last_edits_by_language.get(name));
        own.filter(|edit| edit.mark.time <= last.mark.time)
            .max_by_key(|edit| edit.mark.time)
    }

    /// Whether code in the run's own language was edited after it.
    pub fn is_edited_in_language_of(&self, run: &Run) -> bool {
        let edit: Option<&EditMark> = self.last_edits_by_language.get(run.command.language.name);
        edit.is_some_and(|edit| {
            edit.mark.time > run.mark.time && edit.mark.time <= self.code_edited_at()
        })
    }

    pub fn record_run(&mut self, run: Run) {
        let possible_edit: u64 = self
            .last_possible_edit
            .as_ref()
            .map_or(0, |edit| edit.mark.time);
        self.runs.record(run, self.edited_at().max(possible_edit));
    }

    pub fn record_run_before_the_work(&mut self, run: &Run) {
        const MOST: usize = 16;
        if self.runs_before_the_work.len() == MOST {
            self.runs_before_the_work.remove(0);
        }
        self.runs_before_the_work.push(run.clone());
    }

    /// Whether every test that failed in this run also failed before the work.
    pub fn already_failed(&self, run: &Run) -> bool {
        let failed_before = |test: &String| {
            let mut others = self
                .runs_before_the_work
                .iter()
                .filter(|before| before.mark.time != run.mark.time);
            others.any(|before| before.failed_tests.contains(test))
        };
        !run.failed_tests.is_empty() && run.failed_tests.iter().all(failed_before)
    }

    /// Whether a recorder says which code there was, so that nothing need be guessed about it.
    pub fn has_seen_code(&self) -> bool {
        self.last_sighting.is_some()
    }

    /// Whether the recorder saw a run on other code than it saw last.
    pub fn is_on_other_code(&self, run: &Run) -> bool {
        let last: Option<Digest> = self.last_sighting.as_ref().map(|last| last.code);
        run.code().zip(last).is_some_and(|(own, last)| own != last)
    }

    /// When source code last changed, or 0 if it never did.
    pub fn code_edited_at(&self) -> u64 {
        self.last_code_edit
            .as_ref()
            .map_or(0, |edit| edit.mark.time)
    }

    /// When any file but prose last changed, or 0.
    pub fn edited_at(&self) -> u64 {
        self.last_edit.as_ref().map_or(0, |edit| edit.mark.time)
    }

    /// A run that passed on the same code as this one and checks at least as much.
    pub fn has_covering_pass(&self, run: &Run) -> bool {
        let is_on_same_code =
            |pass: &Run| pass.mark.time > self.edited_at() || pass.mark.time > run.mark.time;
        self.runs
            .iter()
            .any(|pass| pass.has_passed() && is_on_same_code(pass) && pass.covers(run))
    }
}
