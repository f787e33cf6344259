//! Any bytes as a Sigstore bundle, alone and as a file's signature, under the test kit's instance.

#![no_main]

use std::sync::LazyLock;

use perito_core::render::{Length, Markdown};
use perito_core::{Digest, Input, Part, Receiver, SigstoreRoot, TrustedIdentity, Verdict};
use perito_testkit::sigstore::{ISSUER, Signing, WORKFLOW};
use perito_testkit::{dsse, pretty};

static RECEIVER: LazyLock<Receiver> = LazyLock::new(|| {
    let mut receiver = Receiver::at("2026-12-01T00:00:00Z".parse().unwrap());
    let root = pretty(&Signing::of_file(b"").trusted_root());
    receiver
        .trust
        .add_sigstore_roots(SigstoreRoot::read_all(&root).unwrap());
    receiver
        .trust
        .name_identities([TrustedIdentity::new(WORKFLOW, ISSUER, None).unwrap()]);
    receiver
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The seeds sign only the file `app`, and one statement about it.
    let statement = dsse::provenance("app", b"app").to_string();
    for evidence in perito_core::examine(Input::new("file", bytes.to_vec()), &RECEIVER) {
        let report = evidence.report(&RECEIVER);
        drop(Markdown::new(Length::FitComment).report(&report));
        if report.verdict != Verdict::Verified {
            continue;
        }
        match evidence.unverified_part(Part::Statement, &RECEIVER) {
            Some(payload) => assert_eq!(payload, statement.as_bytes()),
            None => assert_eq!(
                report.summary[0].value,
                format!("sha256:{}", Digest::of("app"))
            ),
        }
    }
    let other_file = Input {
        bundle: Some(String::from_utf8_lossy(bytes).into()),
        ..Input::new("app", b"another file".to_vec())
    };
    for report in perito_core::verify(other_file, &RECEIVER) {
        assert!(!report.is_intact());
    }
    drop(SigstoreRoot::read_all(bytes));
});
