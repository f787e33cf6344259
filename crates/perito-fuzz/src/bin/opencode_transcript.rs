//! Any bytes as the messages of an OpenCode export.

#![no_main]

/// An export, and a stream.
const STARTS: [&str; 2] = [
    "{\"info\":{\"id\":\"ses_1\",\"directory\":\"/shop\"},\n\"messages\":[",
    "{\"sessionID\":\"ses_1\",\"part\":{}}\n",
];

libfuzzer_sys::fuzz_target!(|rest: &[u8]| {
    for start in STARTS {
        perito_fuzz::review(start, rest);
    }
});
