//! The tree that a transcript's lines form. It shows which lines are copies, and where a person went back.

use foldhash::{HashMap, HashSet};
use perito_encoding::json::Json;

use crate::transcript::lines::key_of;

#[derive(Default)]
pub(super) struct Conversation {
    seen: HashSet<u64>,
    /// How many calls the main agent has made that a rewind can undo.
    edits: usize,
    /// By a line's id, how many of those lead up to it.
    edits_before: HashMap<u64, usize>,
    has_links: bool,
}

impl Conversation {
    /// After a compaction or a resumption, Claude Code may write earlier lines again, with their old ids.
    pub fn is_replayed(&mut self, line: Json<'_>) -> bool {
        let [id, message] = line.pick(["uuid", "message"]);
        // Where a message is split into its blocks, those can share its id.
        let block = message.get("content").items().next().unwrap_or_default();
        let [kind, call, answered] = block.pick(["type", "id", "tool_use_id"]);
        key_of(id, &[kind, call, answered]).is_some_and(|key| !self.seen.insert(key))
    }

    /// Whether this is the conversation's first line, and follows one that is in another file.
    pub fn starts_midway(&self, line: Json<'_>) -> bool {
        self.edits_before.is_empty()
            && line.get("uuid").is_string()
            && (line.get("logicalParentUuid").is_string() || line.get("isCompactSummary").is_true())
    }

    pub fn note_edit(&mut self) {
        self.edits += 1;
    }

    /// Takes in a line of the main conversation, once it has been read. Says whether the person wrote it
    /// after going back to before some edits.
    pub fn goes_back(&mut self, line: Json<'_>) -> bool {
        let [kind, id, parent, message, is_meta, is_summary] = line.pick([
            "type",
            "uuid",
            "parentUuid",
            "message",
            "isMeta",
            "isCompactSummary",
        ]);
        let Some(id) = key_of(id, &[]).filter(|_| parent.exists()) else {
            return false;
        };
        let is_result = |block: Json<'_>| block.get("type").is("tool_result");
        // Parallel calls branch too, so the agent's own lines always count as the latest.
        let is_work: bool = kind.is("assistant")
            || kind.is("progress")
            || message.get("content").items().any(is_result);
        let mut edits: usize = match key_of(parent, &[]) {
            _ if is_work || is_summary.is_true() => self.edits,
            Some(parent) => *self.edits_before.get(&parent).unwrap_or(&self.edits),
            // A compaction starts with a `system` line that has no parent.
            None if self.has_links && !parent.is_string() && !kind.is("system") => 0,
            None => self.edits,
        };
        self.has_links |= parent.is_string();
        let goes_back: bool = edits < self.edits && kind.is("user") && !is_meta.is_true();
        if goes_back {
            edits = self.edits;
        }
        self.edits_before.insert(id, edits);
        goes_back
    }
}
