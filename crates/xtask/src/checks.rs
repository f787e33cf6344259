//! Every check that a change must pass.

use anyhow::Result;

use crate::shell::{self, Run, command};
use crate::tools::{self, WASM};
use crate::{layers, page, scripts};

pub fn all() -> Result<()> {
    layers::check()?;

    // Set-up comes before the slow checks, so that a missing tool stops the run in its first minutes.
    tools::rust_components()?;
    tools::wasm_target()?;
    tools::peers()?;
    let chromium = tools::chromium()?;
    tools::firefox()?;
    tools::axe_core()?;
    tools::trunk()?;
    tools::wasm_bindgen()?;

    scripts::lint()?;
    command("cargo fmt --all --check").run()?;
    command("cargo fmt --check --manifest-path crates/perito-fuzz/Cargo.toml").run()?;
    command("cargo check --locked --workspace --all-targets --all-features").run()?;
    command("cargo clippy --locked --workspace --all-targets --all-features -- --deny warnings")
        .run()?;
    command("cargo clippy --locked --manifest-path crates/perito-fuzz/Cargo.toml --target-dir target -- --deny warnings")
        .run()?;
    let for_the_browser = format!(
        "--locked --target {WASM} --package perito-core --package perito-unpack --package perito-web"
    );
    command(&format!(
        "cargo clippy {for_the_browser} --all-targets -- --deny warnings"
    ))
    .run()?;
    command("cargo doc --locked --no-deps --package perito-core")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;

    command("cargo test --locked --workspace --")
        .args(corpus_tests())
        .run()?;
    command(&format!(
        "cargo test --locked --target {WASM} --package perito-core --test conformance"
    ))
    .envs(chromium)
    .env("WASM_BINDGEN_TEST_TIMEOUT", "300")
    .env("WASM_BINDGEN_TEST_WEBDRIVER_JSON", webdriver_settings()?)
    .env_remove("GECKODRIVER")
    .run()?;
    in_browsers(None)
}

pub fn in_browsers(filter: Option<&str>) -> Result<()> {
    let settings = [tools::chromium()?, tools::firefox()?, tools::axe_core()?].concat();
    page::build()?;
    // The page's reports are compared with those of the real command line.
    command("cargo build --locked --workspace --bin perito").run()?;
    let perito =
        shell::target_folder()?.join(format!("debug/perito{}", std::env::consts::EXE_SUFFIX));
    command("cargo test --locked --workspace --features perito-e2e/browsers --test page --")
        .args(corpus_tests())
        .args(filter)
        .envs(settings)
        .env("PERITO", perito)
        .run()
}

/// Tests on other people's files are ignored unless `PERITO_CORPUS` names the folder that holds them.
fn corpus_tests() -> Option<&'static str> {
    std::env::var_os("PERITO_CORPUS").map(|_| "--include-ignored")
}

/// Writes the settings with which `wasm-bindgen-test` starts Chromium. They are the browser tests' own.
fn webdriver_settings() -> Result<std::path::PathBuf> {
    let path = shell::tools_folder().join("webdriver.json");
    let browser = tools::chromium()?.remove(0).1;
    std::fs::write(
        &path,
        perito_testkit::json!({ "goog:chromeOptions": perito_e2e::chromium_options(&browser) })
            .to_string(),
    )?;
    Ok(path)
}
