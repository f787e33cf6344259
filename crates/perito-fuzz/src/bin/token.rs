//! Any bytes as an RFC 3161 token. Only the one time that the authority signed may verify.

#![no_main]

use perito_core::{Imprint, TimestampReport, TimestampStatus};

libfuzzer_sys::fuzz_target!(|token: &[u8]| {
    let outcome =
        TimestampReport::check_file(token, Imprint::Data(b"data"), &perito_fuzz::RECEIVER.trust);
    assert!(
        outcome.status != TimestampStatus::Verified
            || outcome.time.unwrap().to_string() == "2026-11-03T10:12:05Z"
    );
});
