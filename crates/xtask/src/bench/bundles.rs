//! `perito verify` on a Sigstore bundle, against cosign.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;
use perito_testkit::pretty;
use perito_testkit::sigstore::{ISSUER, Signing, WORKFLOW};
use tempfile::TempDir;

use super::measure::{MORE_RUNS, heading, take_turns, upstream_cells};
use super::scratch;

/// With a trusted root of our own, neither program makes a request.
pub fn against_cosign(perito: &Path, cosign: Option<&Path>, runs: u8) -> Result<()> {
    let home = TempDir::new()?;
    scratch::create(home.path())?;
    let project = scratch::project(home.path());
    let signing = Signing::of_file(b"app");
    fs::write(project.join("app"), &signing.content)?;
    fs::write(project.join("bundle"), pretty(&signing.bundle()))?;
    fs::write(project.join("root"), pretty(&signing.trusted_root()))?;

    let verify = |program: &Path, arguments: &str| {
        let line = format!(
            "{arguments} --trusted-root root --certificate-identity {WORKFLOW} --certificate-oidc-issuer {ISSUER}"
        );
        let mut words = vec![OsString::from(program)];
        words.extend(line.split(' ').map(OsString::from));
        scratch::program(home.path(), words)
    };
    let mut subjects = vec![verify(perito, "verify app --sig bundle")];
    subjects.extend(cosign.map(|cosign| verify(cosign, "verify-blob app --bundle bundle")));
    let figures = take_turns(&subjects, runs.saturating_mul(MORE_RUNS))?;
    let ours = figures[0];
    heading(&[
        "Input",
        "Perito",
        "Peak memory",
        "cosign",
        "Its memory",
        "cosign / Perito",
    ]);
    println!(
        "| One bundle | {:.1} ms | {:.0} MiB | {} |",
        ours.millis,
        ours.mebibytes,
        upstream_cells(ours, figures.get(1))
    );
    Ok(())
}
