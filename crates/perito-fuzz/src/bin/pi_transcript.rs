//! Any bytes as the lines of a Pi transcript.

#![no_main]

const START: &str = concat!(r#"{"type":"session","id":"1","cwd":"/shop"}"#, "\n");

libfuzzer_sys::fuzz_target!(|lines: &[u8]| {
    perito_fuzz::review(START, lines);
});
