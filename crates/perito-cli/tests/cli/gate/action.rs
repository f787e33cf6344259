//! The GitHub Action's scripts.

use perito_testkit::sigstore::{ISSUER, REPOSITORY, Signing, WORKFLOW};

use super::flow::COMMIT;
use crate::recording::workplace::Workplace;
use crate::support::{Ran, checkout};

fn script(name: &str, variables: &str) -> String {
    let path = checkout().join("action").join(name);
    format!(
        "rm -f ~/summary ~/path; GITHUB_STEP_SUMMARY=~/summary GITHUB_PATH=~/path {variables} bash '{}'",
        path.display()
    )
}

#[test]
fn the_action_runs_the_gate_and_always_writes_a_summary() {
    let place = Workplace::shipped();
    let run = |variables: &str, code: i32, words: &str| -> Ran {
        let ran = place.in_clone(&script("verify.sh", variables)).exits(code);
        let summary = place.read("../summary");
        assert!(summary.contains(words), "{variables}: {summary}");
        ran
    };
    run("GITHUB_BASE_REF=main", 0, "The gate passes");
    run("PERITO_BASE=main", 0, "The gate passes");
    run(
        "PERITO_PATHS=.perito/evidence PERITO_CHANGED_ONLY=true PERITO_REPO=. PERITO_BASE=main",
        3,
        "Unconfirmed",
    );
    run("PERITO_BASE=nowhere", 2, "the base nowhere");
    run("PERITO_REQUIRE=timestamp", 2, "go with paths");
    run(
        "PERITO_PATHS=.perito PERITO_CHANGED_ONLY=true PERITO_BASE=nowhere",
        2,
        "fetch-depth: 0",
    );

    place
        .does("git reset -q --hard main; echo '# more' >> .perito/policy.toml")
        .does(COMMIT);
    run("", 4, "The gate fails")
        .says("\n::error file=.perito/policy.toml,title=Perito policy-changed::");
    run("PERITO_WAIVE=policy-changed", 0, "with a waiver");
    run(
        "PERITO_WAIVE=$'\\ntest-deleted\\npolicy-changed\\n'",
        0,
        "with a waiver",
    );
}

#[test]
fn the_action_takes_a_sigstore_identity() {
    let place = Workplace::bare();
    let signing = Signing::of_file(b"app");
    place.write("app", "app");
    place.write("app.sigstore.json", &signing.bundle().to_string());
    place.write("root.json", &signing.trusted_root().to_string());
    for (repository, code) in [(REPOSITORY, 0), ("other/app", 1)] {
        let variables = format!(
            "PERITO_PATHS=app PERITO_TRUSTED_ROOT=root.json PERITO_CERTIFICATE_IDENTITY={WORKFLOW} \
             PERITO_CERTIFICATE_OIDC_ISSUER={ISSUER} PERITO_SOURCE_REPO={repository}"
        );
        place.sh(&script("verify.sh", &variables)).exits(code);
    }
}

#[test]
fn a_released_binary_is_checked_and_a_build_is_made_only_without_one() {
    let place = Workplace::bare();
    // This `curl` serves the files of a folder, and this `cargo` only says that it was called.
    place.write(
        "../bin/curl",
        "#!/bin/sh\nwhile [ $1 != --output ]; do shift; done\ncp ~/release/$2 $2 2>/dev/null && printf 200 || printf 404\n",
    );
    place.write("../bin/cargo", "#!/bin/sh\necho cargo $1\n");
    place.write("../release/top/bin/perito", "released");
    let archive = "perito-v1.2.3-aarch64-apple-darwin.tar.gz";
    place.does(&format!(
        "chmod +x ~/bin/*; cd ~/release; tar -czf {archive} top"
    ));
    let digest =
        perito_testkit::sha256(std::fs::read(place.home().join("release").join(archive)).unwrap());
    let install = |version: &str| {
        let variables = format!(
            "PATH=~/bin:$PATH RUNNER_TEMP=~/temp RUNNER_OS=macOS RUNNER_ARCH=ARM64 GITHUB_SERVER_URL=$HOME ACTION_REPOSITORY=shop ACTION_REF={version}"
        );
        place.sh(&format!(
            "rm -rf ~/temp; {}",
            script("install.sh", &variables)
        ))
    };

    install("v1.2.3").exits(2).says("no SHA256SUMS");
    place.write(
        "../release/SHA256SUMS",
        &format!("{}  {archive}\n", "0".repeat(64)),
    );
    install("v1.2.3").exits(2);
    assert!(
        place
            .read("../summary")
            .contains("does not match its checksum")
    );

    place.write("../release/SHA256SUMS", &format!("{digest}  {archive}\n"));
    place.does("git tag -a -m Release v1.2.3");
    for version in ["v1.2.3", "$(git rev-parse HEAD)"] {
        install(version).exits(0);
        assert_eq!(
            place.read("../temp/perito/bin/perito"),
            "released",
            "{version}"
        );
    }
    for version in ["v9.0.0", "main"] {
        install(version).exits(0).says("cargo install");
    }
}
