//! Any text as a recorded command, its output, and the agent's closing words.

#![no_main]

use perito_testkit::Ledger;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let ledger = Ledger::started().bash(text).printed(text).says(text);
    assert_eq!(
        perito_fuzz::file(ledger.text().as_bytes())[0].valid,
        Some(true)
    );
});
