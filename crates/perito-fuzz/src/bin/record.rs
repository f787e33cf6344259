//! Any bytes as a file, starting from Dunstan records.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    perito_fuzz::file(bytes);
});
