//! The page is built from nothing that records, signs or makes requests.

use std::process::Command;

use crate::support::{Ran, checkout};

/// Each crate that goes into a package, as its name, its version and its features.
fn crates_of(package: &str, target: &str) -> Vec<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(checkout())
        .args([
            "tree",
            "--locked",
            "--edges=normal",
            "--prefix=none",
            "--format={p} {f}",
        ])
        .args(["--package", package, "--target", target]);
    let ran = Ran::of(&mut cargo).exits(0);
    ran.stdout.lines().map(str::to_owned).collect()
}

fn is_for_recording(line: &str) -> bool {
    matches!(
        line.split(' ').next(),
        Some("perito-record" | "perito-handback" | "perito-testkit" | "ureq" | "rustls")
    )
}

#[test]
fn the_page_is_built_without_the_recorder_or_any_writer() {
    let command = crates_of("perito-cli", "host-tuple");
    for name in ["perito-handback ", "perito-record ", "ureq "] {
        let is_caught = |line: &String| line.starts_with(name) && is_for_recording(line);
        assert!(command.iter().any(is_caught), "the command has {name}");
    }
    for line in crates_of("perito-web", "wasm32-unknown-unknown") {
        assert!(!is_for_recording(&line), "the page has {line}");
    }
}

#[test]
fn the_verifier_is_built_from_no_other_part_of_perito() {
    for line in crates_of("perito-evidence", "host-tuple") {
        let name = line.split(' ').next().unwrap();
        assert!(
            !name.starts_with("perito") || matches!(name, "perito-evidence" | "perito-encoding"),
            "the verifier has {line}"
        );
    }
}

/// The signature libraries can also sign, and only code that names a secret key links that part.
#[test]
fn the_pages_sources_name_no_secret_key() {
    for folder in [
        "crates/perito-core/src",
        "crates/perito-encoding/src",
        "crates/perito-evidence/src",
        "crates/perito-review/src",
        "crates/perito-session/src",
        "web/src",
    ] {
        for entry in walkdir::WalkDir::new(checkout().join(folder)) {
            let path = entry.unwrap().into_path();
            if path.extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let source = std::fs::read_to_string(&path).unwrap();
            let shipped = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
            for name in [
                "SigningKey",
                "SecretKey",
                "RsaPrivateKey",
                "ssh_key::PrivateKey",
            ] {
                assert!(!shipped.contains(name), "{} names {name}", path.display());
            }
        }
    }
}
