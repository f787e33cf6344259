//! Any bytes as the lines of a Claude Code transcript.

#![no_main]

use perito_testkit::transcript::ClaudeCode;

libfuzzer_sys::fuzz_target!(|lines: &[u8]| {
    perito_fuzz::review(&ClaudeCode::started().text(), lines);
});
