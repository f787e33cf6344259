//! The files' SHA-256 digests, which a second worker computes while the first verifies.

use std::collections::HashMap;
use std::rc::Rc;

use perito_core::Digest;

use crate::protocol::{Reply, Results, Ticketed};

#[derive(Clone, Default)]
pub(super) struct Digests {
    by_file: HashMap<usize, Digest>,
    /// How many requests for digests are unanswered.
    awaited: usize,
    /// Results that arrived before the digests. They are held back, so that no report is shown or
    /// saved without the digest of its file.
    held: Vec<Ticketed<Reply>>,
}

impl Digests {
    pub fn await_more(&mut self) {
        self.awaited += 1;
    }

    /// Takes any reply from a worker, and returns the replies that the page can now act on.
    pub fn admit(&mut self, reply: Ticketed<Reply>) -> Vec<Ticketed<Reply>> {
        match reply.message {
            Reply::Hashed(digests) => {
                self.by_file.extend(digests);
                self.awaited = self.awaited.saturating_sub(1);
            }
            Reply::Verified(_) | Reply::Opened(_) | Reply::Failed(_) => self.held.push(reply),
            _ => return vec![reply],
        }
        if self.awaited == 0 {
            std::mem::take(&mut self.held)
        } else {
            Vec::new()
        }
    }

    /// Forgets the requests that are unanswered, because the workers were stopped.
    pub fn stop_waiting(&mut self) {
        self.awaited = 0;
        self.held.clear();
    }

    pub fn of(&self, file_id: usize) -> Option<Digest> {
        self.by_file.get(&file_id).copied()
    }

    pub fn add_to(&self, results: &mut Results) {
        for (address, report) in &mut results.reports {
            Rc::make_mut(report).sha256 = self.by_file.get(&address.file).copied();
        }
    }
}
