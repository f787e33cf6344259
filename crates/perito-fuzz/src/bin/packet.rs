//! Any bytes as a file, starting from Testigo packets.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    perito_fuzz::file(bytes);
});
