//! Browsers compile a WebAssembly function when it is first called, and optimise it once it has been
//! called often. Checking a sample gets both done while the user is still choosing a file. The window
//! gains too, since it shares the workers' compiled code.

use std::hint::black_box;

use perito_core::story::Filter;

use super::host::Host;
use super::requests::Worker;
use crate::protocol::{FileRef, Job, Origin, Purpose, Reply, Request, Seek, Ticketed};
use crate::samples::TYPICAL_PACKET;

const ROUNDS: usize = 20;

pub fn warm_up() {
    let file = FileRef {
        id: 0,
        name: "sample".into(),
        size: TYPICAL_PACKET.len() as u64,
        origin: Origin::Loose,
    };
    let job = Job {
        files: vec![(file.clone(), Purpose::Evidence)],
        ..Job::default()
    };
    let requests = [
        Request::Classify(vec![file.clone()]),
        Request::Hash(vec![file]),
        Request::Verify(job),
        Request::Rows(Filter::default(), Seek::Offset(0)),
    ];
    let messages = requests
        .map(|message| serde_json::to_string(&Ticketed { ticket: 0, message }).unwrap_or_default());
    let mut worker = Worker::default();
    for _ in 0..ROUNDS {
        for json in &messages {
            if let Ok(request) = serde_json::from_str::<Ticketed<Request>>(json) {
                worker.handle(request.message, &SampleHost);
            }
        }
    }
}

/// Its only file is the sample. It reads each reply as the window would, and then drops it.
struct SampleHost;

impl Host for SampleHost {
    fn read(&self, _: usize, offset: u64, buffer: &mut [u8]) -> Option<()> {
        let rest = TYPICAL_PACKET.get(usize::try_from(offset).ok()?..)?;
        buffer.copy_from_slice(rest.get(..buffer.len())?);
        Some(())
    }

    fn now_millis(&self) -> i64 {
        0
    }

    fn reply(&self, message: Reply) {
        if let Ok(json) = serde_json::to_string(&Ticketed { ticket: 0, message }) {
            black_box(serde_json::from_str::<Ticketed<Reply>>(&json).is_ok());
        }
    }
}
