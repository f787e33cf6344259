//! Any text round a GitHub token, on a line of its own. The token may never stay in the masked text.

#![no_main]

use perito_encoding::secrets;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let random_part: &str = "Zx81Qw7LmN4pR2sT9vB6cD3fG5hJ0kYuAeIo";
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let with_token: String = format!("{before}\nghp_{random_part}\n{after}");
    drop(secrets::mask(text));
    if !text.contains(random_part) {
        assert!(!secrets::mask(&with_token).contains(random_part));
    }
});
