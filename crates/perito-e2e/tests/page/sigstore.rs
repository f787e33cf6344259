//! Sigstore identities, roots and bundles on the page.

use perito_testkit::pretty;
use perito_testkit::sigstore::{COMMIT, ISSUER, Signing, WORKFLOW};
use serde_json::Value;

use crate::command::{self, parse_reports};
use crate::support::*;

fn name_identity(page: &Page, name: &str, issuer: &str, repository: &str) {
    page.fill("Workflow address", name)
        .fill("OIDC issuer", issuer)
        .fill("Source repository", repository)
        .click("Trust this identity");
}

#[test]
fn an_identity_and_its_root_are_named_remembered_and_kept_apart_from_stored_keys() {
    let page = Page::new();
    let stored_keys = format!("# mine\nana {}\n", example_key());
    page.run(&format!(
        "localStorage.setItem('perito.allowed-signers', {})",
        Value::from(&*stored_keys)
    ));
    let packet = std::fs::read(example(PACKET)).unwrap();
    let signing = Signing::of_file(&packet);
    let files = [
        page.write("work.json", &packet),
        page.write("work.json.sigstore.json", pretty(&signing.bundle())),
        page.write("trusted_root.json", pretty(&signing.trusted_root())),
    ];
    page.give(&files)
        .shows("unchecked")
        .sees("can vouch for any identity");
    page.click("Trust them")
        .shows("unconfirmed")
        .sees(WORKFLOW)
        .sees(COMMIT);
    name_identity(&page, WORKFLOW, ISSUER, "shop/fork");
    page.shows("untrusted");
    name_identity(&page, WORKFLOW, ISSUER, "shop/app");
    page.shows("verified")
        .drawer()
        .click("Remember all")
        .sees("Remembered");

    let stored = |key: &str| page.wait(&format!("localStorage.getItem('{key}')"));
    assert_eq!(stored("perito.allowed-signers"), stored_keys);
    assert_eq!(
        stored("perito.sigstore-identities"),
        format!("{WORKFLOW} {ISSUER} shop/fork\n{WORKFLOW} {ISSUER} shop/app\n")
    );
    page.reload();
    page.give(&files[..2])
        .shows("unchecked")
        .sees("3 signers and 1 Sigstore root");
    page.drawer()
        .click("Trust this list")
        .shows("verified")
        .sees(COMMIT)
        .assert_quiet();
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn the_conformance_suite_gives_the_commands_results() {
    let folder = setting("PERITO_CORPUS").join("sigstore");
    let manifest: Value = std::fs::read_to_string(folder.join("manifest.json"))
        .unwrap()
        .parse()
        .unwrap();
    let cases = manifest["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 70);
    let page = Page::new();
    for case in cases {
        let text = |member: &str| case[member].as_str().unwrap();
        let read = |member: &str| std::fs::read(folder.join(text(member))).unwrap();
        let name = text("name");
        let both = ["bundle", "artifact"].map(|it| folder.join(text(it)));
        page.reload();
        let mut arguments = vec![text("bundle"), "--with", text("artifact")];
        if case["trustedRoot"] != manifest["defaultTrustedRoot"]["file"] {
            page.load("root.json", read("trustedRoot"));
            if name.contains("missing-validity-start") {
                page.sees("not a usable Sigstore trusted root");
                assert!(!page.give(&both).is_green(), "{name}");
                continue;
            }
            page.sees("root.json is now");
            arguments.extend(["--trusted-root", text("trustedRoot")]);
        }
        if let Some(key) = case["key"].as_str() {
            page.load("key.pub", read("key"));
            if name.contains("wrong-key") {
                page.sees("key.pub").sees("Nobody yet");
                assert!(!page.give(&both).is_green(), "{name}");
                continue;
            }
            page.sees("key.pub is now");
            arguments.extend(["--key", key]);
        } else {
            page.click("Name a Sigstore identity");
            name_identity(&page, text("identity"), text("issuer"), "");
            arguments.extend([
                "--certificate-identity",
                text("identity"),
                "--certificate-oidc-issuer",
                text("issuer"),
            ]);
        }
        let expected = command::verify(&folder, &arguments).remove(0);

        page.give(&[folder.join(text("bundle"))])
            .shows(expected["verdict"].as_str().unwrap());
        if expected["valid"] == true {
            page.pick("Compare with a file", &[folder.join(text("artifact"))]);
            page.sees(if expected["gate"]["met"] == true {
                "It is the subject"
            } else {
                "matches nothing"
            });
        }
        let report = parse_reports(&page.download("Download JSON", "perito-report")).remove(0);
        assert_eq!(report["checks"], expected["checks"], "{name}");
        let passes = report["verdict"] == "verified" && report["gate"]["met"] == true;
        assert_eq!(passes, case["expected"] != "fail", "{name}");

        // The same two files, given together under their own names.
        assert_eq!(
            page.afresh().give(&both).is_green(),
            case["expected"] != "fail",
            "{name}"
        );
    }
    page.assert_quiet();
}

#[test]
fn a_changed_artifact_is_not_green_under_any_name() {
    let page = Page::new();
    let signing = Signing::of_file(b"app");
    page.load("root.json", pretty(&signing.trusted_root()))
        .sees("root.json is now");
    page.click("Name a Sigstore identity");
    name_identity(&page, WORKFLOW, ISSUER, "");
    for (bundle, artifact) in [
        ("bundle.sigstore.json", "a.txt"),
        ("a.txt.sigstore.json", "a.txt"),
        ("a.txt.sigstore.json", "a (1).txt"),
        ("a.txt.sigstore", "a.txt"),
        ("bundle.sigstore.json", "a.tar.gz"),
    ] {
        let bundle = page.write(bundle, pretty(&signing.bundle()));
        for (content, is_signed) in [("app", true), ("\u{1f}changed", false)] {
            page.afresh()
                .give(&[bundle.clone(), page.write(artifact, content)]);
            assert_eq!(page.is_green(), is_signed, "{bundle:?} with {artifact}");
            assert!(!page.text("body").contains("not JSON"));
        }
        page.afresh()
            .give(&[bundle])
            .sees("Verified, but no file was compared");
    }
}
