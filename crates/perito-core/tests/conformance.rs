//! Every vector gives the result that its manifest states, natively and inside a browser.

use perito_core::{Certificate, Input, Receiver, Signer, Verdict};
use perito_testkit::vectors::{self, Suite, Vector};
use perito_testkit::{Key, json};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

fn check(suite: &Suite, vector: &Vector) {
    let mut receiver = Receiver::at("2026-12-01T00:00:00Z".parse().unwrap());
    receiver.profile = suite.profile.map(|profile| profile.parse().unwrap());
    receiver
        .trust
        .name_signers([Signer::from_key(&Key::published().base64()).unwrap()]);
    if let Some(root) = &suite.timestamp_root {
        receiver
            .trust
            .add_certificates(Certificate::read_all(root.as_bytes()).unwrap());
    }
    let input = Input {
        signature: vector.signature.clone(),
        ..Input::new(&vector.file, vector.bytes.clone())
    };
    let [report] = &perito_core::verify(input, &receiver)[..] else {
        panic!("not one report")
    };

    let found = json!(report);
    let name = format!(
        "{}/{}: {}",
        suite.name, vector.file, report.answers.intact.text
    );
    for (member, expected) in vector.expect.as_object().unwrap() {
        match member.as_str() {
            "timestamp" => assert_eq!(found["timestamp"]["status"], *expected, "{name}"),
            "warning" => assert!(
                report
                    .checks
                    .iter()
                    .any(|check| json!(check.code) == *expected && json!(check.status) == "warn"),
                "{name}"
            ),
            member => assert_eq!(found[member], *expected, "{name}"),
        }
    }
    let expected = match report.valid {
        Some(true) if report.signer.is_some() => Verdict::Verified,
        Some(true) => Verdict::Untrusted,
        Some(false) => Verdict::Invalid,
        None => vector.file.split('-').next().unwrap().parse().unwrap(),
    };
    assert_eq!(report.verdict, expected, "{name}");
}

#[test]
fn every_vector_gives_its_stated_result() {
    let suites = vectors::suites();
    assert_eq!(
        [suites[0].vectors.len(), suites[1].vectors.len()],
        [69, 47],
        "one for each of upstream's"
    );
    for suite in &suites {
        for vector in &suite.vectors {
            check(suite, vector);
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn regenerating_changes_no_byte() {
    let folder = std::path::Path::new("../../conformance");
    let files = vectors::files();
    for (name, bytes) in &files {
        assert!(
            std::fs::read(folder.join(name)).is_ok_and(|saved| saved == *bytes),
            "{name} differs; run `cargo xtask vectors`"
        );
    }
    let saved: usize = vectors::suites()
        .iter()
        .map(|suite| folder.join(suite.name).read_dir().unwrap().count())
        .sum();
    assert_eq!(
        saved,
        files.len(),
        "conformance/ holds a file that the kit does not make"
    );
}
