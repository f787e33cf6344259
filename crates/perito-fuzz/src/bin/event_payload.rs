//! Seals each line, a kind and a payload, into a chain, so that it gets past the hashes to the review.

#![no_main]

use perito_testkit::{Ledger, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let events = text.lines().filter_map(|line| line.split_once(' '));
    let ledger = events.fold(Ledger::started(), |ledger, (kind, payload)| {
        ledger.event_written_as(kind, "human", json!("@"), |line| {
            line.replacen("\"payload\":\"@\"", &format!("\"payload\":{payload}"), 1)
        })
    });
    perito_fuzz::file(ledger.text().as_bytes());
});
