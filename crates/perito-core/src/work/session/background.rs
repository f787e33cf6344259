//! The recorded ends of commands that ran in the background.

use std::collections::HashMap;

use perito_review::{CallResult, Exit};
use perito_session::testigo::payload::ToolResult;

use super::chain::Chain;
use super::event_summary::{EventKind, IdHash};

/// A command's exit code and its output may be recorded apart, in two events.
#[derive(Clone, Copy)]
pub(super) struct BackgroundEnd {
    /// The first event that says how it ended, or else the last event.
    pub position: usize,
    last_output: Option<usize>,
}

/// By the id of the call that started each command.
pub(super) fn ends(chain: &Chain) -> HashMap<IdHash, BackgroundEnd> {
    let mut ends: HashMap<IdHash, BackgroundEnd> = HashMap::new();
    for position in chain.readable(EventKind::BackgroundResult) {
        let Some(call) = chain
            .summary(position)
            .and_then(|summary| summary.keys.tool_use)
        else {
            continue;
        };
        let end = ends.entry(call).or_insert(BackgroundEnd {
            position,
            last_output: None,
        });
        if end.exit(chain) == Exit::Unknown {
            end.position = position;
        }
        if chain
            .summary(position)
            .is_some_and(|summary| summary.has_output)
        {
            end.last_output = Some(position);
        }
    }
    ends
}

impl BackgroundEnd {
    pub fn result(self, chain: &Chain) -> CallResult {
        let mut result = match self.last_output {
            Some(position) => chain.result(position),
            None => CallResult {
                is_cut: true,
                lacks_end: true,
                ..CallResult::default()
            },
        };
        result.exit = self.exit(chain);
        result.ends_background_run = true;
        result.is_tree_in_doubt = chain.read_payload(self.position, |payload| {
            ToolResult(payload).is_tree_in_doubt()
        });
        result.is_unverified = !chain.is_reliable(self.position)
            || !chain.is_reliable(self.last_output.unwrap_or(self.position));
        result
    }

    fn exit(self, chain: &Chain) -> Exit {
        chain
            .summary(self.position)
            .map_or(Exit::Unknown, |summary| summary.exit)
    }
}
