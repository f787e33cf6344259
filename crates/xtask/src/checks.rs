//! Every check that a change must pass.

use anyhow::Result;

use crate::shell::{self, Run, command};
use crate::tools::{self, WASM};
use crate::{library, page, scripts};

/// The parts that can run on separate machines.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Part {
    /// Formatting, the compiler's checks, lints and docs
    Lint,
    /// The native tests
    Native,
    /// The WebAssembly tests, and those of the page
    Browser,
}

pub fn run(part: Option<Part>) -> Result<()> {
    match part {
        Some(Part::Lint) => set_up_lint().and_then(|()| lint()),
        Some(Part::Native) => tools::peers().and_then(|()| native_tests()),
        Some(Part::Browser) => in_browsers(None).and_then(|()| wasm_tests()),
        None => all(),
    }
}

fn all() -> Result<()> {
    // System packages come first, so that a missing tool stops the run in its first minutes.
    set_up_lint()?;
    tools::peers()?;
    browser_settings()?;
    // Much of each half uses one core alone: optimising the page, and waiting for a browser.
    side_by_side(
        || lint().and_then(|()| native_tests()),
        || page::build().and_then(|_| library::build_module()),
    )?;
    side_by_side(|| page_tests(None), wasm_tests)
}

fn side_by_side(
    one: impl FnOnce() -> Result<()>,
    other: impl FnOnce() -> Result<()> + Send,
) -> Result<()> {
    std::thread::scope(|scope| {
        let other = scope.spawn(other);
        one()?;
        other
            .join()
            .map_err(|_| anyhow::anyhow!("a check panicked"))?
    })
}

fn set_up_lint() -> Result<()> {
    tools::rust_components()?;
    tools::wasm_target()?;
    tools::typescript()?;
    tools::linters()
}

/// Clippy runs the compiler's own checks first, types included.
fn lint() -> Result<()> {
    scripts::lint()?;
    command("cargo fmt --all --check").run()?;
    command("cargo fmt --check --manifest-path crates/perito-fuzz/Cargo.toml").run()?;
    command("cargo clippy --locked --workspace --all-targets --all-features -- --deny warnings")
        .run()?;
    command("cargo doc --locked --workspace --all-features --no-deps --lib")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;
    command("cargo clippy --locked --manifest-path crates/perito-fuzz/Cargo.toml --target-dir target -- --deny warnings")
        // Nothing is linked, so libFuzzer's C++ need not be compiled.
        .env("CUSTOM_LIBFUZZER_PATH", "target/libunused.a")
        .run()?;
    command(&format!("cargo clippy --locked --target {WASM} --package perito-core --package perito-unpack --package perito-web --all-targets -- --deny warnings")).run()?;
    command(&format!(
        "cargo clippy --locked --target {WASM} --package perito-js --lib -- --deny warnings"
    ))
    .run()
}

fn native_tests() -> Result<()> {
    command("cargo test --locked --workspace --")
        .args(corpus_tests())
        .run()?;
    library::check_schema()
}

fn wasm_tests() -> Result<()> {
    command(&format!(
        "cargo test --locked --target {WASM} --package perito-core --test conformance"
    ))
    .envs(tools::chromium()?)
    .env("WASM_BINDGEN_TEST_TIMEOUT", "300")
    .env("WASM_BINDGEN_TEST_WEBDRIVER_JSON", webdriver_settings()?)
    .env_remove("GECKODRIVER")
    .run()
}

fn browser_settings() -> Result<tools::Settings> {
    Ok([tools::chromium()?, tools::firefox()?, tools::axe_core()?].concat())
}

pub fn in_browsers(filter: Option<&str>) -> Result<()> {
    page::build()?;
    page_tests(filter)
}

fn page_tests(filter: Option<&str>) -> Result<()> {
    // The page's reports are compared with those of the real command line.
    command("cargo build --locked --workspace --bin perito").run()?;
    let perito =
        shell::target_folder()?.join(format!("debug/perito{}", std::env::consts::EXE_SUFFIX));
    command("cargo test --locked --workspace --features perito-e2e/browsers --test page --")
        .args(corpus_tests())
        .args(filter)
        .envs(browser_settings()?)
        .env("PERITO", perito)
        .env("PERITO_LIBRARY", library::build()?)
        .env("TSC", library::STRICT_TYPESCRIPT)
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
