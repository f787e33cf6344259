//! Commands that are joined by `&&` and `||`.

use super::Walk;
use super::exits::{keeps_failure, may_exit_well, may_fail_silently};
use crate::review::commands::shell::{Location, Shell};
use crate::review::commands::tree::{Node, Operator};
use crate::review::visibility::Visibility;

impl Walk<'_> {
    pub(super) fn and_or(
        &mut self,
        operands: &[(Operator, Node)],
        shell: &mut Shell,
        visibility: &Visibility,
    ) {
        // `a || exit 1` fails whenever `a` does, so that kind of `||` hides nothing.
        let hides_failure =
            |(operator, node): &(Operator, Node)| *operator == Operator::Or && !keeps_failure(node);
        let last_rescue = operands.iter().rposition(hides_failure);
        self.chains += 1;
        let mut chain = self.chains;
        let was_in_condition = shell.is_in_condition;
        let mut may_have_exited = false;
        let mut may_have_failed_silently: bool = false;
        // Where the shell is left if a condition stops the chain, as in `[ -d api ] && cd api`.
        let mut location_if_stopped: Option<Location> = None;
        // Only the first operand surely runs. A later `set -e` holds only for what `&&` joins to it.
        let mut sure_options = shell.options;
        for (position, (operator, node)) in operands.iter().enumerate() {
            let mut own = visibility.clone();
            if last_rescue.is_some_and(|rescue| position <= rescue) {
                own = own.without_status();
            }
            if may_have_exited {
                own = own.after_possible_stop();
            }
            own.may_not_be_reached |= may_have_failed_silently && !own.success_shows;
            if may_have_failed_silently && !visibility.success_shows {
                match &mut location_if_stopped {
                    Some(location) => location.merge(&shell.location),
                    None => location_if_stopped = Some(shell.location.clone()),
                }
            }
            let mut location_if_skipped: Option<Location> = None;
            if *operator == Operator::Or {
                location_if_skipped = Some(shell.location.clone());
                if !keeps_failure(node) {
                    self.note_other_suspect(visibility);
                }
                own = Visibility {
                    may_be_skipped: true,
                    ..own.without_status()
                };
                self.chains += 1;
                chain = self.chains;
                shell.options = sure_options;
            }
            // `${PIPESTATUS[0]}` speaks of the last pipeline that ran, which may be a later one.
            if let Some(echo) = &own.status_echo
                && echo.is_of_first_in_pipeline
                && position + 1 < operands.len()
            {
                own.status_echo = matches!(node, Node::Simple(_)).then(|| echo.of_one_command());
            }
            own.chain = Some(chain);
            own.decides_chain = *operator == Operator::And;
            if own.decides_chain
                && let Some((Operator::And, Node::Simple(next))) = operands.get(position + 1)
            {
                own.success_marker = self
                    .printed_text(next)
                    .filter(|text| !text.trim().is_empty() && !text.contains('$'));
            }
            shell.is_in_condition = was_in_condition || position + 1 < operands.len();
            self.node(node, shell, &own);
            if let Some(location) = &location_if_skipped {
                shell.location.merge(location);
            }
            may_have_exited |=
                may_exit_well(node) && !(*operator == Operator::Or && keeps_failure(node));
            may_have_failed_silently |= may_fail_silently(node);
            if position == 0 {
                sure_options = shell.options;
            }
            sure_options = sure_options.shared_with(shell.options);
            if *operator == Operator::Or {
                shell.options = sure_options;
            }
        }
        shell.options = sure_options;
        if let Some(location) = &location_if_stopped {
            shell.location.merge(location);
        }
    }
}
