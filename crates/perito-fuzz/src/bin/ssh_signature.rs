//! Any bytes as a record's detached signature, inside PEM and as the file itself.

#![no_main]

use perito_core::Input;
use perito_testkit::saved;

const RECORD: &[u8] = include_bytes!("../../../../conformance/dunstan/valid-signed.json");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let armoured = if bytes.starts_with(b"-") {
        String::from_utf8_lossy(bytes).into()
    } else {
        saved::pem("SSH SIGNATURE", bytes, 70)
    };
    perito_fuzz::examine(
        Input {
            signature: Some(armoured),
            ..Input::new("record", RECORD.to_vec())
        },
        None,
    );
});
