//! The parts of a command line that end the shell, or whose exit code is known from their words.

use perito_encoding::text::is_listed;

use crate::shell::programs::is_infallible;
use crate::shell::tree::{Node, Operator};

/// Whether the right side of `||` fails in its turn. A bare `exit` there hands the left side's code on.
pub(super) fn keeps_failure(node: &Node) -> bool {
    match node {
        Node::Simple(command) if command.words == ["exit"] || command.words == ["exit", "$?"] => {
            true
        }
        _ => always_fails(node),
    }
}

/// Whether this is `false` or `exit 1`, or a group that ends in one.
fn always_fails(node: &Node) -> bool {
    match node {
        Node::Simple(command) => match command.words.as_slice() {
            [program] => program == "false",
            [program, code] => program == "exit" && is_failure(code),
            _ => false,
        },
        Node::Group { body, .. } => body.last().is_some_and(always_fails),
        _ => false,
    }
}

/// Whether it may fail with nothing in the output, as `test -f x` and `make >log` do.
pub(super) fn may_fail_silently(node: &Node) -> bool {
    match node {
        Node::Simple(command) => {
            let program: &str = command.words.first().map_or("", String::as_str);
            is_listed("test [ [[ false grep rg which command cmp sh bash", program)
                || (!command.redirections.outputs.is_empty() && !is_infallible(program))
        }
        Node::Pipeline(nodes) => nodes.last().is_some_and(may_fail_silently),
        Node::AndOr(operands) => operands.iter().any(|(_, node)| may_fail_silently(node)),
        Node::Group { body, .. } | Node::Conditional(body) => body.iter().any(may_fail_silently),
        Node::Not(_) => true,
        Node::Background(_) => false,
    }
}

/// `set -e` does not stop the shell for the left side of `&&`, for a negated command, or for a group in
/// braces that ends in one of those.
pub(super) fn is_exempt_from_set_e(node: &Node) -> bool {
    match node {
        Node::AndOr(_) | Node::Not(_) => true,
        Node::Group {
            body,
            is_subshell: false,
            ..
        } => body.last().is_some_and(is_exempt_from_set_e),
        _ => false,
    }
}

/// Whether this is `a || exit 1`, which ends the whole line if `a` fails.
pub(super) fn exits_on_failure(node: &Node) -> bool {
    let Node::AndOr(operands) = node else {
        return false;
    };
    matches!(operands.last(), Some((Operator::Or, last)) if keeps_failure(last) && may_exit(last))
}

/// Whether the shell can fail here although the node's own exit code is hidden, as with
/// `if …; then exit 1; fi`, or with `a && b` under `set -e`.
pub(super) fn may_fail_the_shell(node: &Node, exits_on_error: bool) -> bool {
    (may_exit(node) && !exits_on_failure(node)) || (exits_on_error && is_exempt_from_set_e(node))
}

/// Whether the node can end the shell.
fn may_exit(node: &Node) -> bool {
    has_exit(node, |_| true)
}

/// Whether the node can end the shell with an exit code of 0.
pub(super) fn may_exit_well(node: &Node) -> bool {
    has_exit(node, may_be_success)
}

/// The same for one operand of `&&` or `||`.
pub(super) fn operand_may_exit_well(operator: Operator, operand: &Node) -> bool {
    operand_has_exit(operator, operand, may_be_success)
}

fn may_be_success(code: Option<&str>) -> bool {
    !code.is_some_and(is_failure)
}

fn is_failure(code: &str) -> bool {
    code.parse().is_ok_and(|code: u8| code != 0)
}

/// `with_code` chooses among the exits, by their code where that is written out.
fn has_exit(node: &Node, with_code: fn(Option<&str>) -> bool) -> bool {
    match node {
        Node::Simple(command) => match command.words.first().map(String::as_str) {
            Some("exit") => with_code(command.words.get(1).map(String::as_str)),
            // The shell ends with the program that it becomes.
            Some("exec") => command.words.len() > 1 && with_code(None),
            // A trap can replace the exit code of whatever follows.
            Some("trap" | "eval") => command
                .words
                .iter()
                .any(|word| word.contains("exit") || word.contains("exec")),
            _ => false,
        },
        Node::AndOr(operands) => operands
            .iter()
            .any(|(operator, node)| operand_has_exit(*operator, node, with_code)),
        Node::Group {
            body,
            is_subshell: false,
            ..
        }
        | Node::Conditional(body) => body.iter().any(|node| has_exit(node, with_code)),
        Node::Not(node) => has_exit(node, with_code),
        Node::Group { .. } | Node::Pipeline(_) | Node::Background(_) => false,
    }
}

/// A bare `exit` after `||` counts as `exit 1`, since it runs only after a failure.
fn operand_has_exit(
    operator: Operator,
    operand: &Node,
    with_code: fn(Option<&str>) -> bool,
) -> bool {
    if operator == Operator::Or && matches!(operand, Node::Simple(_)) && keeps_failure(operand) {
        may_exit(operand) && with_code(Some("1"))
    } else {
        has_exit(operand, with_code)
    }
}
