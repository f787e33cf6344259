//! Finds or installs each tool. If a tool cannot be installed, the error gives the command to run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, command, find, tools_folder};

pub const WASM: &str = "wasm32-unknown-unknown";

const TRUNK_VERSION: &str = "0.21.14";
const ZIZMOR_VERSION: &str = "1.23.1";
const BIOME_VERSION: &str = "2.6.12";
const MATURIN_VERSION: &str = "1.17.3";
const TYPESCRIPT_VERSION: &str = "5.9.3";
const AXE_VERSION: &str = "4.14.1";

fn advice(what: &str, line: &str) -> String {
    format!(
        "{what} is needed and could not be installed. Run this, then try again:\n\n    {line}\n"
    )
}

fn with_rustup(what: &str, line: &str) -> Result<()> {
    command(line).run().with_context(|| advice(what, line))
}

pub fn rust_components() -> Result<()> {
    if command("cargo fmt --version")
        .read()
        .and(command("cargo clippy --version").read())
        .is_err()
    {
        with_rustup("rustfmt or clippy", "rustup component add rustfmt clippy")?;
    }
    Ok(())
}

pub fn wasm_target() -> Result<()> {
    if !Path::new(
        &command("rustc --print target-libdir --target")
            .arg(WASM)
            .read()?,
    )
    .exists()
    {
        with_rustup(
            "Rust's WebAssembly target",
            &format!("rustup target add {WASM}"),
        )?;
    }
    Ok(())
}

fn has_version(program: &str, version: &str) -> bool {
    command(program)
        .arg("--version")
        .read()
        .is_ok_and(|line| line.split_whitespace().any(|word| word == version))
}

fn with_cargo(package: &str) -> Result<()> {
    let line = format!("cargo install --locked {package}");
    // An optimised build of these tools takes minutes longer than it ever saves.
    let installed = command(&line)
        .args(["--debug", "--force", "--root"])
        .arg(tools_folder())
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .run();
    installed.with_context(|| advice(package, &line))
}

/// Takes a ready-built program from conda-forge, where micromamba is at hand.
fn with_conda(program: &str, package: &str) -> Result<()> {
    let environment = tools_folder().join(format!("conda-{program}"));
    find("micromamba").context("no micromamba")?;
    command("micromamba create --yes --quiet --override-channels --channel conda-forge --prefix")
        .arg(&environment)
        .arg(package)
        .run()?;
    std::fs::create_dir_all(tools_folder().join("bin"))?;
    #[cfg(unix)]
    std::os::unix::fs::symlink(
        environment.join("bin").join(program),
        tools_folder().join("bin").join(program),
    )?;
    command(program).arg("--version").read().map(drop)
}

/// The first of these programs that is installed, after installing Debian's package if none is.
fn with_apt(programs: &[&str], packages: &str) -> Result<PathBuf> {
    let found = || programs.iter().find_map(|program| find(program));
    if let Some(path) = found() {
        return Ok(path);
    }
    let install = || {
        find("apt-get").context("there is no apt-get here; use this system's own packages")?;
        // `-n` never asks for a password.
        let as_root = if command("id -u").read()? == "0" {
            ""
        } else {
            "sudo -n"
        };
        command(&format!("{as_root} apt-get update -qq")).run()?;
        command(&format!("{as_root} apt-get install -y -qq {packages}"))
            .env("DEBIAN_FRONTEND", "noninteractive")
            .run()?;
        found().context("it is still not on the path")
    };
    install().with_context(|| advice(programs[0], &format!("sudo apt-get install {packages}")))
}

/// Node.js 22.19 or later, which Pi needs. It is kept off the path, so that the other tasks use the system's.
pub fn recent_node() -> Result<PathBuf> {
    const IS_RECENT: &str = "const [major, minor] = process.versions.node.split('.'); \
                             process.exit(major > 22 || (major == 22 && minor >= 19) ? 0 : 1)";
    if command("node -e").arg(IS_RECENT).read().is_ok() {
        return find("node").context("node is not on the path");
    }
    let environment = tools_folder().join("conda-node-24");
    if !environment.exists() {
        command("micromamba create --yes --quiet --override-channels --channel conda-forge nodejs=24 --prefix")
            .arg(&environment)
            .run()
            .context("Pi needs Node.js 22.19 or later on the path")?;
    }
    Ok(environment.join("bin/node"))
}

pub fn trunk() -> Result<()> {
    if !has_version("trunk", TRUNK_VERSION) {
        with_conda("trunk", &format!("trunk={TRUNK_VERSION}"))
            .or_else(|_| with_cargo(&format!("trunk@{TRUNK_VERSION}")))?;
    }
    Ok(())
}

/// The `wasm-bindgen` program must have exactly the version of the crate in `Cargo.lock`.
pub fn wasm_bindgen() -> Result<()> {
    let id = command("cargo pkgid wasm-bindgen").read()?;
    let version = id.rsplit('@').next().unwrap_or_default();
    if !has_version("wasm-bindgen", version) || find("wasm-bindgen-test-runner").is_none() {
        with_cargo(&format!("wasm-bindgen-cli@{version}"))?;
    }
    Ok(())
}

/// Installs a cargo subcommand, such as `deny`.
pub fn cargo_plugin(name: &str) -> Result<()> {
    let program = format!("cargo-{name}");
    if find(&program).is_none() {
        with_cargo(&program)
    } else {
        Ok(())
    }
}

/// The linters for workflows, shell and JavaScript.
pub fn linters() -> Result<()> {
    with_apt(&["shellcheck"], "shellcheck")?;
    if find("actionlint").is_none() {
        let line = "go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7";
        with_conda("actionlint", "actionlint")
            .or_else(|_| command(line).env("GOBIN", tools_folder().join("bin")).run())
            .with_context(|| advice("actionlint", line))?;
    }
    if !has_version("zizmor", ZIZMOR_VERSION) {
        with_conda("zizmor", &format!("zizmor={ZIZMOR_VERSION}"))
            .or_else(|_| with_cargo(&format!("zizmor@{ZIZMOR_VERSION}")))?;
    }
    if !has_version("biome", BIOME_VERSION) {
        // A global install with this prefix puts the program in the folder of tools.
        with_npm(
            "--global",
            &tools_folder(),
            &format!("@biomejs/biome@{BIOME_VERSION}"),
        )?;
    }
    Ok(())
}

pub fn typescript() -> Result<()> {
    if !has_version("tsc", TYPESCRIPT_VERSION) {
        with_npm(
            "--global",
            &tools_folder(),
            &format!("typescript@{TYPESCRIPT_VERSION}"),
        )?;
    }
    Ok(())
}

/// Its makers publish it ready-built on PyPI, for every system that a release is built on.
pub fn maturin() -> Result<()> {
    if has_version("maturin", MATURIN_VERSION) {
        return Ok(());
    }
    let python: &str = if cfg!(windows) { "python" } else { "python3" };
    let folder: PathBuf = tools_folder().join("pip-maturin");
    let name: String = format!("bin/maturin{}", std::env::consts::EXE_SUFFIX);
    let installed = command(&format!(
        "{python} -m pip install --quiet --upgrade maturin=={MATURIN_VERSION} --target"
    ))
    .arg(&folder)
    .run();
    if installed.is_err() {
        return with_cargo(&format!("maturin@{MATURIN_VERSION}"));
    }
    std::fs::create_dir_all(tools_folder().join("bin"))?;
    std::fs::copy(folder.join(&name), tools_folder().join(name))?;
    Ok(())
}

fn with_npm(option: &str, folder: &Path, package: &str) -> Result<()> {
    with_apt(&["npm"], "npm")?;
    std::fs::create_dir_all(folder)?;
    let mut install = command("npm install --no-audit --no-fund --ignore-scripts");
    install.args([option, "--prefix"]).arg(folder).arg(package);
    install
        .run()
        .with_context(|| advice(package, &install.line()))
}

/// The programs that tests compare Perito with, or use to make real input.
pub fn peers() -> Result<()> {
    for (program, package) in [
        ("git", "git"),
        ("openssl", "openssl"),
        ("ssh-keygen", "openssh-client"),
        ("node", "nodejs"),
    ] {
        with_apt(&[program], package)?;
    }
    if cfg!(target_os = "linux") {
        with_apt(&["strace"], "strace")?;
    }
    Ok(())
}

pub fn iproute() -> Result<PathBuf> {
    with_apt(&["ip"], "iproute2")
}

pub fn gnu_time() -> Result<PathBuf> {
    with_apt(&["gtime", "time"], "time")
}

/// Environment variables that tell the browser tests where each program is.
pub type Settings = Vec<(&'static str, PathBuf)>;

pub fn chromium() -> Result<Settings> {
    const PACKAGES: &str = "chromium chromium-driver";
    let browser = match std::env::var_os("CHROMIUM") {
        Some(path) => path.into(),
        None => with_apt(&["google-chrome", "chromium", "chromium-browser"], PACKAGES)?,
    };
    Ok(vec![
        ("CHROMIUM", browser),
        ("CHROMEDRIVER", with_apt(&["chromedriver"], PACKAGES)?),
    ])
}

pub fn firefox() -> Result<Settings> {
    let browser = match std::env::var_os("FIREFOX") {
        Some(path) => path.into(),
        None => with_apt(&["firefox-esr", "firefox"], "firefox-esr")?,
    };
    if find("geckodriver").is_none() {
        with_conda("geckodriver", "geckodriver").or_else(|_| with_cargo("geckodriver"))?;
    }
    Ok(vec![
        ("FIREFOX", browser),
        (
            "GECKODRIVER",
            find("geckodriver").context("geckodriver is not on the path")?,
        ),
    ])
}

pub fn axe_core() -> Result<Settings> {
    let folder = tools_folder().join(format!("axe-{AXE_VERSION}"));
    let script = folder.join("node_modules/axe-core/axe.min.js");
    if !script.exists() {
        with_npm("--no-save", &folder, &format!("axe-core@{AXE_VERSION}"))?;
    }
    ensure!(script.exists(), "{} is missing", script.display());
    Ok(vec![("AXE_CORE", script)])
}
