//! The parts of a command line that end the shell, or always fail.

use crate::review::commands::tree::{Node, Operator};

/// Whether this is `false` or `exit 1`, or a group that ends in one.
pub(super) fn always_fails(node: &Node) -> bool {
    match node {
        Node::Simple(command) => match command.words.as_slice() {
            [program] => program == "false",
            [program, code] => program == "exit" && code.parse().is_ok_and(|code: u8| code != 0),
            _ => false,
        },
        Node::Group { body, .. } => body.last().is_some_and(always_fails),
        _ => false,
    }
}

/// Whether this is `a || exit 1`, which ends the whole line if `a` fails.
pub(super) fn exits_on_failure(node: &Node) -> bool {
    let Node::AndOr(operands) = node else {
        return false;
    };
    matches!(operands.last(), Some((Operator::Or, last)) if always_fails(last) && has_exit(last, |_| true))
}

/// Whether the node can end the shell with an exit code of 0.
pub(super) fn may_exit_well(node: &Node) -> bool {
    has_exit(node, |code| {
        code.is_none_or(|code| !code.parse().is_ok_and(|code: u8| code != 0))
    })
}

fn has_exit(node: &Node, with_code: fn(Option<&String>) -> bool) -> bool {
    match node {
        Node::Simple(command) => match command.words.first().map(String::as_str) {
            Some("exit") => with_code(command.words.get(1)),
            // The shell ends with the program that it becomes.
            Some("exec") => command.words.len() > 1 && with_code(None),
            // A trap can replace the exit code of whatever follows.
            Some("trap") => command.words.iter().any(|word| word.contains("exit")),
            _ => false,
        },
        Node::AndOr(operands) => operands.iter().any(|(_, node)| has_exit(node, with_code)),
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
