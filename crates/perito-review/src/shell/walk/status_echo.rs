//! Exit codes that a command line prints, as in `tsc; echo "exit: $?"`.

use super::Walk;
use crate::effect::Effect;
use crate::shell::tree::Node;
use crate::shell::visibility::StatusEcho;

const FIRST_IN_PIPELINE: &str = "${PIPESTATUS[0]}";

impl Walk<'_> {
    /// The line in which `next` prints the exit code of `node`.
    pub(super) fn status_echo(&self, node: &Node, next: &Node) -> Option<StatusEcho> {
        let Node::Simple(next) = next else {
            return None;
        };
        let text: String = self.printed_text(next)?;
        let outputs = &next.redirections.outputs;
        if outputs.iter().any(|output| !output.is_errors_only) {
            return None;
        }
        let last: &Node = match node {
            Node::AndOr(operands) => &operands.last()?.1,
            _ => node,
        };
        let is_of_first_in_pipeline: bool =
            matches!(last, Node::Pipeline(_)) && text.contains(FIRST_IN_PIPELINE);
        let variable: &str = if is_of_first_in_pipeline {
            FIRST_IN_PIPELINE
        } else {
            "$?"
        };
        let (before, after) = text.trim().split_once(variable)?;
        Some(StatusEcho {
            before: before.to_owned(),
            after: after.to_owned(),
            is_of_first_in_pipeline,
            may_be_anothers: false,
        })
    }

    /// Notes that several of the commands from `first_effect` on could have given the printed code.
    pub(super) fn note_shared_status_echo(&mut self, first_effect: usize) {
        let effects = self.effects.iter_mut().skip(first_effect);
        for visibility in effects.filter_map(Effect::visibility_mut) {
            if let Some(echo) = &mut visibility.status_echo {
                echo.may_be_anothers = true;
            }
        }
    }
}

impl StatusEcho {
    /// What it shows of an operand of `&&` that is not the last. `${PIPESTATUS[0]}` speaks of the last
    /// pipeline that ran, so it hides the failure of a pipeline's later commands.
    pub(super) fn of_earlier_operand(self, operand: &Node) -> Option<Self> {
        if !self.is_of_first_in_pipeline || matches!(operand, Node::Simple(_)) {
            Some(self.of_one_command())
        } else {
            None
        }
    }

    /// What `${PIPESTATUS[0]}` shows of a command whose own code it may be: the same as `$?`.
    pub(super) fn of_one_command(&self) -> Self {
        Self {
            is_of_first_in_pipeline: false,
            ..self.clone()
        }
    }
}
