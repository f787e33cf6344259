//! The check runs that stand at the end of the work, for a gate that compares content.

use perito_encoding::digest::Digest;

use super::conditions::{is_open, why_not_passed};
use super::paths;
use super::runners::CheckKind;
use super::timeline::Timeline;
use crate::report::Citation;

/// A run that no later run has replaced.
pub(crate) struct StandingCheck {
    pub text: String,
    pub declared_as: Option<String>,
    pub folder: String,
    pub is_test: bool,
    pub is_unfiltered: bool,
    pub folder_holds_all_tests: bool,
    /// Why it is no pass, if it is not.
    pub fault: Option<String>,
    /// Whether it stands against a pass on the same code.
    pub is_open: bool,
    /// The id of the work tree that it ran on.
    pub tree: Option<Digest>,
    pub places: Vec<Citation>,
}

pub(super) fn standing_checks(timeline: &Timeline) -> Vec<StandingCheck> {
    let runs_in_project = timeline
        .runs
        .iter()
        .filter(|run| paths::is_within(&run.folder, "") && !run.folder.starts_with(".."));
    runs_in_project
        .map(|run| StandingCheck {
            text: run.text.clone(),
            declared_as: run.declared_as.clone(),
            folder: run.folder.clone(),
            is_test: run.kind() == CheckKind::Test,
            is_unfiltered: run.is_unfiltered() && !run.is_test_by_policy_alone,
            folder_holds_all_tests: run.folder_holds_all_tests(),
            fault: if run.has_passed() {
                None
            } else {
                Some(why_not_passed(run).to_string())
            },
            is_open: is_open(timeline, run),
            tree: run.tree.as_ref().map(|tree| tree.id),
            places: run.mark.places.clone(),
        })
        .collect()
}
