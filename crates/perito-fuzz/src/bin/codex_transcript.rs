//! Any bytes as the lines of a Codex transcript.

#![no_main]

use perito_testkit::transcript::Codex;

libfuzzer_sys::fuzz_target!(|lines: &[u8]| {
    perito_fuzz::review(&Codex::started().text(), lines);
});
