//! Any bytes as a key, a signer list or certificates. A signer must read back from its own line.

#![no_main]

use perito_core::{Certificate, FileKind, Signer, SignerList, TrustFile, text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = text::decode(bytes);
    let listed = SignerList::parse(&text).unwrap_or_default().signers;
    for signer in listed.into_iter().chain(Signer::from_key(&text)) {
        assert_eq!(
            SignerList::parse(&signer.to_string()).unwrap().signers,
            [signer]
        );
    }
    for certificate in Certificate::read_all(bytes).unwrap_or_default() {
        certificate.name();
    }
    drop(TrustFile::read(bytes));
    FileKind::of("file", bytes);
});
