//! Any bytes as a file, and as the ledger that a packet is compared with.

#![no_main]

use perito_core::Input;

const PACKET: &[u8] =
    include_bytes!("../../../../conformance/testigo/valid-redacted-stub.proofpack.json");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    perito_fuzz::file(bytes);
    perito_fuzz::examine(Input::new("packet", PACKET.to_vec()), Some(bytes));
});
