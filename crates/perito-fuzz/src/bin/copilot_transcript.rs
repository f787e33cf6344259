//! Any bytes as the lines of a Copilot CLI transcript.

#![no_main]

const START: &str = concat!(
    r#"{"type":"session.start","data":{"producer":"copilot-agent"}}"#,
    "\n"
);

libfuzzer_sys::fuzz_target!(|lines: &[u8]| {
    perito_fuzz::review(START, lines);
});
