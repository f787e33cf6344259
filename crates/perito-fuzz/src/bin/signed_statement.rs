//! Signs whatever it is given, so that it gets past the signature.

#![no_main]

use perito_core::Input;
use perito_testkit::{Key, Packet};

const LEDGER: &[u8] = include_bytes!("../../../../conformance/ledger/valid.jsonl");

libfuzzer_sys::fuzz_target!(|statement: &[u8]| {
    let packet = Packet::wrap(statement, &Key::published()).to_string();
    let reports = perito_fuzz::examine(Input::new("packet", packet.into()), Some(LEDGER));
    assert_ne!(
        reports[0].first_failure.map(|code| code.name()),
        Some("signature")
    );
});
