//! Any bytes as the lines of a Gemini CLI transcript.

#![no_main]

/// A session, one of an early version, and a stream.
const STARTS: [&str; 3] = [
    "{\"sessionId\":\"1\",\"projectHash\":\"0\"}\n",
    "{\"sessionId\":\"1\",\"projectHash\":\"0\",\n\"messages\":[",
    "{\"type\":\"init\",\"session_id\":\"1\",\"model\":\"m\"}\n",
];

libfuzzer_sys::fuzz_target!(|rest: &[u8]| {
    for start in STARTS {
        perito_fuzz::review(start, rest);
    }
});
