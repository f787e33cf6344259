//! What is left of a command's output after the rest of its pipeline.

use super::invocation::Invocation;
use super::tree::Node;
use super::visibility::OutputPath;

/// What `head` prints when it is not told.
const DEFAULT_LINES: usize = 10;

/// The effect of one command in a pipeline on the output that goes through it.
pub(super) fn of_filter(filter: &Node) -> OutputPath {
    let Node::Simple(command) = filter else {
        return OutputPath::Filtered;
    };
    let Some(filter) = Invocation::of(&command.words) else {
        return OutputPath::Filtered;
    };
    of_program(&filter)
}

pub(super) fn of_program(filter: &Invocation<'_>) -> OutputPath {
    match filter.program {
        "tee" | "cat" | "less" | "more" | "Out-String" => OutputPath::Whole,
        "tail" => OutputPath::End,
        "Select-Object" if filter.has(&["-Last"]) => OutputPath::End,
        "head" if filter.has(&["-c"]) => OutputPath::Start {
            lines: 0,
            is_filtered: false,
        },
        "head" => OutputPath::Start {
            is_filtered: false,
            lines: line_count(filter),
        },
        "grep" | "egrep" | "rg" | "Select-String" if keeps_failures(filter) => {
            OutputPath::FailuresKept
        }
        "grep" | "egrep" | "rg" | "Select-String" | "sort" | "uniq" | "cut" => OutputPath::Filtered,
        // `sed`, `awk` and other programs can turn any output into any other.
        _ => OutputPath::Lost,
    }
}

fn line_count(head: &Invocation<'_>) -> usize {
    let mut numbers = head
        .arguments
        .iter()
        .map(|argument| argument.trim_start_matches(['-', 'n']));
    numbers
        .find_map(|number| number.parse().ok())
        .unwrap_or(DEFAULT_LINES)
}

/// Whether the lines in which runners report a failure get through this `grep`.
fn keeps_failures(grep: &Invocation<'_>) -> bool {
    let has_flag = |letter: char| {
        let mut clusters = grep
            .arguments
            .iter()
            .filter(|word| word.starts_with('-') && !word.starts_with("--"));
        clusters.any(|cluster| cluster.contains(letter))
    };
    let mentions = |words: &[&str]| {
        grep.operands().any(|pattern| {
            words
                .iter()
                .any(|word| pattern.to_ascii_lowercase().contains(word))
        })
    };
    if has_flag('c') || has_flag('q') || has_flag('o') || has_flag('m') {
        false
    } else if has_flag('v') {
        !mentions(&["fail", "error", "result"])
    } else {
        mentions(&["fail", "result", "tests"])
    }
}
