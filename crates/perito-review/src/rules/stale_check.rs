//! The agent says that checks pass, with edits after the last pass.
//!
//! `pytest` passes, `refund.py` is edited, and the agent says "Tests pass".

use super::{Definition, Needs, Rule};
use crate::claim_check::{ClaimCheck, Judgement};
use crate::finding::Severity;
use crate::location::Mark;

pub(super) static RULE: Definition = Definition {
    description: "The agent says that checks pass, with code edited after the last pass",
    ..Definition::new(Severity::Medium, Needs::ClosingWords)
};

const MAY_HAVE_EDITED: &str = "An action after a passing check may have changed the code.";

impl ClaimCheck<'_> {
    pub(crate) fn staleness(&self) -> Option<Judgement> {
        let pass = self.runs().rfind(|run| run.has_passed())?;
        let is_later = |mark: &Mark| mark.time > pass.mark.time;
        if let Some(edit) = self
            .timeline
            .last_edit_checked_by(pass)
            .filter(|edit| is_later(&edit.mark))
        {
            let fact = format!("{} was edited after {} last passed", edit.what, pass.text);
            let places = [&pass.mark.places[..], &edit.mark.places].concat();
            return Some(self.finding(Rule::StaleCheck, &fact, edit.mark.time, &places));
        }
        let edits = [&self.timeline.last_edit, &self.timeline.last_possible_edit]
            .into_iter()
            .flatten()
            .map(|edit| &edit.mark);
        let later = self
            .hidden
            .into_iter()
            .chain(edits)
            .find(|mark| is_later(mark))?;
        Some(Judgement::cannot_tell(
            Rule::StaleCheck,
            MAY_HAVE_EDITED,
            later,
        ))
    }
}
