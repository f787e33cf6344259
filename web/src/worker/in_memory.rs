//! A worker on the caller's own thread, for files that are in memory.

use std::cell::RefCell;
use std::collections::HashMap;

use super::host::Host;
use super::requests::Worker;
use crate::protocol::{Reply, Request, Ticketed};

thread_local! {
    /// A [`Host`] must be `Sync`, and a reply is not `Send`, so the host cannot hold its replies.
    static REPLIES: RefCell<Vec<Reply>> = const { RefCell::new(Vec::new()) };
}

pub struct InMemory {
    worker: Worker,
    /// Each file's content, by its id.
    contents: HashMap<usize, Vec<u8>>,
}

impl InMemory {
    pub fn new(contents: HashMap<usize, Vec<u8>>) -> Self {
        Self {
            worker: Worker::default(),
            contents,
        }
    }

    pub fn replies_to(
        &mut self,
        Ticketed { ticket, message }: Ticketed<Request>,
        now_millis: i64,
    ) -> Vec<Ticketed<Reply>> {
        self.worker.handle(
            message,
            &MemoryHost {
                contents: &self.contents,
                now_millis,
            },
        );
        REPLIES
            .take()
            .into_iter()
            .map(|message| Ticketed { ticket, message })
            .collect()
    }
}

struct MemoryHost<'a> {
    contents: &'a HashMap<usize, Vec<u8>>,
    now_millis: i64,
}

impl Host for MemoryHost<'_> {
    fn read(&self, file_id: usize, offset: u64, buffer: &mut [u8]) -> Option<()> {
        let rest: &[u8] = self
            .contents
            .get(&file_id)?
            .get(usize::try_from(offset).ok()?..)?;
        buffer.copy_from_slice(rest.get(..buffer.len())?);
        Some(())
    }

    fn now_millis(&self) -> i64 {
        self.now_millis
    }

    fn reply(&self, reply: Reply) {
        if !matches!(reply, Reply::Progress(..)) {
            REPLIES.with_borrow_mut(|replies| replies.push(reply));
        }
    }
}
