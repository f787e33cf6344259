//! Commands that are joined by `&&` and `||`.

use super::Walk;
use super::exits::{keeps_failure, may_fail_silently, operand_may_exit_well};
use crate::shell::state::{Location, Shell};
use crate::shell::tree::{Node, Operator};
use crate::shell::visibility::{Chain, Reach, Visibility};

/// The ways in which the operands so far may have kept the later ones from running.
#[derive(Default)]
struct Stops {
    may_have_exited: bool,
    may_have_failed_silently: bool,
    /// Where the shell is left if a condition stops the chain, as in `[ -d api ] && cd api`.
    location: Option<Location>,
}

impl Stops {
    fn add(&mut self, operator: Operator, operand: &Node) {
        self.may_have_exited |= operand_may_exit_well(operator, operand);
        self.may_have_failed_silently |= may_fail_silently(operand);
    }

    fn apply_to(&self, mut visibility: Visibility) -> Visibility {
        if self.may_have_exited {
            return visibility.after_possible_stop();
        }
        if self.may_have_failed_silently && !visibility.decides_exit_code() {
            visibility.reach = visibility.reach.max(Reach::UnlessStopped);
        }
        visibility
    }

    /// Notes where the shell is before an operand, in case the chain stops there.
    fn note_location(&mut self, here: &Location) {
        if !self.may_have_failed_silently {
            return;
        }
        match &mut self.location {
            Some(location) => location.merge(here),
            None => self.location = Some(here.clone()),
        }
    }
}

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
        let mut stops = Stops::default();
        // Only the first operand surely runs. A later `set -e` holds only for what `&&` joins to it.
        let mut sure_options = shell.options;
        for (position, (operator, node)) in operands.iter().enumerate() {
            let mut own = visibility.clone();
            if last_rescue.is_some_and(|rescue| position <= rescue) {
                own = own.without_status();
            }
            own = stops.apply_to(own);
            if !visibility.decides_exit_code() {
                stops.note_location(&shell.location);
            }
            let mut location_if_skipped: Option<Location> = None;
            if *operator == Operator::Or {
                location_if_skipped = Some(shell.location.clone());
                if !keeps_failure(node) {
                    self.note_fallible_command(visibility);
                }
                own = own.possibly_skipped();
                self.chains += 1;
                chain = self.chains;
                shell.options = sure_options;
            }
            if position + 1 < operands.len() {
                own.status_echo = own
                    .status_echo
                    .and_then(|echo| echo.of_earlier_operand(node));
            }
            own.chain = match operator {
                Operator::And => Chain::Condition(chain),
                Operator::Or => Chain::Member(chain),
            };
            if *operator == Operator::And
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
            stops.add(*operator, node);
            if position == 0 {
                sure_options = shell.options;
            }
            sure_options = sure_options.shared_with(shell.options);
            if *operator == Operator::Or {
                shell.options = sure_options;
            }
        }
        shell.options = sure_options;
        if let Some(location) = &stops.location {
            shell.location.merge(location);
        }
    }
}
