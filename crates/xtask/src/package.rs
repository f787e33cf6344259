//! Builds what a release publishes into `dist/packages`, and installs each package once to try it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use perito_testkit::sha256;
use serde_json::{Value, json};

use crate::shell::{self, Run, command, root};
use crate::{library, tools};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PACKAGES: &str = "dist/packages";
const DESCRIPTION: &str = "Verifies evidence of an AI agent's work, offline";

/// The start and the system in a Rust target's name, with Node's names for the same.
const PLATFORMS: [(&str, &str, &str, &str); 4] = [
    ("x86_64", "linux", "x64", "linux"),
    ("aarch64", "linux", "arm64", "linux"),
    ("aarch64", "darwin", "arm64", "darwin"),
    ("x86_64", "windows", "x64", "win32"),
];

#[derive(clap::Args)]
pub struct Options {
    /// Build only this part [default: the command and the library]
    #[arg(value_enum)]
    part: Option<Part>,
    /// The Rust target to build the command for. It must run here [default: this machine's]
    #[arg(long)]
    target: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    /// The command as a wheel, as npm packages and as an archive
    Command,
    /// The npm library
    Library,
    /// The shell installer and the Homebrew formula, for the archives that are in dist/packages
    Installers,
}

pub fn run(options: &Options) -> Result<()> {
    fs::create_dir_all(PACKAGES)?;
    match options.part {
        Some(Part::Command) => pack_command(options.target.as_deref()),
        Some(Part::Library) => pack_library(),
        Some(Part::Installers) => write_installers(),
        None => pack_command(options.target.as_deref()).and_then(|()| pack_library()),
    }
}

fn pack_command(target: Option<&str>) -> Result<()> {
    tools::maturin()?;
    let wheels: PathBuf = fresh_folder("wheel")?;
    let mut build: Command = command("maturin build --release --out");
    build
        .arg(&wheels)
        .args(target.iter().flat_map(|target| ["--target", target]));
    // A static binary runs with any C library, so one wheel serves them all.
    if target.is_some_and(|target| target.ends_with("musl")) {
        build.args(["--compatibility", "manylinux_2_17", "musllinux_1_1"]);
    }
    build.run()?;
    let built: PathBuf = fs::read_dir(&wheels)?
        .next()
        .context("maturin wrote no wheel")??
        .path();
    let wheel: PathBuf = root()
        .join(PACKAGES)
        .join(built.file_name().unwrap_or_default());
    fs::copy(built, &wheel)?;

    let name: String = format!("perito{}", std::env::consts::EXE_SUFFIX);
    let binary: PathBuf = shell::target_folder()?
        .join(target.unwrap_or_default())
        .join("release")
        .join(&name);
    let host: String = command("rustc --print host-tuple").read()?;
    let target: &str = target.unwrap_or(&host);
    pack_archive(&binary, target)?;
    let tarballs: [PathBuf; 2] = [pack_launcher()?, pack_binary(&binary, target)?];

    let scratch = tempfile::tempdir()?;
    let python: &str = if cfg!(windows) { "python" } else { "python3" };
    command(python)
        .args(["-m", "pip", "install", "--quiet", "--no-index", "--target"])
        .arg(scratch.path())
        .arg(wheel)
        .run()?;
    verify_example(&mut Command::new(scratch.path().join("bin").join(name)))?;
    install_with_npm(&tarballs, scratch.path())?;
    verify_example(command("npx --no-install perito").current_dir(scratch.path()))
}

fn verify_example(perito: &mut Command) -> Result<()> {
    let examples: PathBuf = root().join("examples");
    perito
        .args(["verify", "--quiet", "--key"])
        .args(["signer.pub", "refund-fix.proofpack.json"].map(|name| examples.join(name)))
        .run()
}

/// The archive that the Action, the installer, Homebrew and `cargo binstall` download.
fn pack_archive(binary: &Path, target: &str) -> Result<()> {
    let name: String = archive_name(target);
    let folder: PathBuf = fresh_folder(&name)?;
    for part in ["bin", "completions"] {
        fs::create_dir(folder.join(part))?;
    }
    fs::copy(
        binary,
        folder
            .join("bin")
            .join(binary.file_name().unwrap_or_default()),
    )?;
    Command::new(binary)
        .arg("man")
        .arg(folder.join("man/man1"))
        .run()?;
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script: String = Command::new(binary).args(["completions", shell]).read()?;
        fs::write(
            folder.join(format!("completions/perito.{shell}")),
            script + "\n",
        )?;
    }
    for file in ["LICENSE", "README.md"] {
        fs::copy(file, folder.join(file))?;
    }
    command(&format!("tar -czf {PACKAGES}/{name}.tar.gz -C"))
        .arg(folder.join(".."))
        .arg(name)
        .run()
}

fn archive_name(target: &str) -> String {
    format!("perito-v{VERSION}-{target}")
}

/// npm installs only the one optional dependency that fits the machine, so no script has to run.
fn pack_launcher() -> Result<PathBuf> {
    let folder: PathBuf = fresh_folder("perito")?;
    fs::copy("packaging/launcher.js", folder.join("launcher.js"))?;
    let binaries = PLATFORMS.map(|(.., cpu, os)| (format!("perito-{os}-{cpu}"), json!(VERSION)));
    write_manifest(
        &folder,
        json!({
            "name": "perito",
            "description": DESCRIPTION,
            "type": "module",
            "bin": { "perito": "launcher.js" },
            "engines": { "node": ">=18" },
            "optionalDependencies": Value::from_iter(binaries),
        }),
    )?;
    pack(&folder)
}

fn pack_binary(binary: &Path, target: &str) -> Result<PathBuf> {
    let mut platforms = PLATFORMS.into_iter();
    let (.., cpu, os) = platforms
        .find(|(start, system, ..)| target.starts_with(start) && target.contains(system))
        .with_context(|| format!("there is no npm package for {target}"))?;
    let name: String = format!("perito-{os}-{cpu}");
    let folder: PathBuf = fresh_folder(&name)?;
    fs::copy(binary, folder.join(binary.file_name().unwrap_or_default()))?;
    let description: String = format!("The binary of the package perito, for {os} on {cpu}");
    write_manifest(
        &folder,
        json!({ "name": name, "description": description, "os": [os], "cpu": [cpu], "preferUnplugged": true }),
    )?;
    pack(&folder)
}

fn pack_library() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    install_with_npm(&[pack(&library::build()?)?], scratch.path())?;
    let script = "import { verify } from 'perito-verify'; import { readFileSync as read } from 'node:fs'; \
        const [report] = await verify(read(process.argv[1]), { keys: [read(process.argv[2])] }); \
        process.exit(report.verdict == 'verified' ? 0 : 1)";
    command("node --input-type=module --eval")
        .arg(script)
        .args(
            ["refund-fix.proofpack.json", "signer.pub"]
                .map(|name| root().join("examples").join(name)),
        )
        .current_dir(scratch.path())
        .run()
}

/// With `--offline`, nothing of the same name can come from a registry.
fn install_with_npm(tarballs: &[PathBuf], folder: &Path) -> Result<()> {
    fs::write(folder.join("package.json"), "{}")?;
    command("npm install --offline --silent --no-audit --no-fund --ignore-scripts")
        .args(tarballs)
        .current_dir(folder)
        .run()
}

fn pack(folder: &Path) -> Result<PathBuf> {
    let packages: PathBuf = root().join(PACKAGES);
    let name: String = command("npm pack --silent --pack-destination")
        .arg(&packages)
        .current_dir(folder)
        .read()?;
    Ok(packages.join(name))
}

/// Writes `package.json` with the members that all packages share, and the licence and the README.
pub fn write_manifest(folder: &Path, mut manifest: Value) -> Result<()> {
    manifest["version"] = json!(VERSION);
    manifest["license"] = json!("MIT");
    if let Some(repository) = repository() {
        manifest["repository"] = json!({ "type": "git", "url": format!("git+{repository}.git") });
    }
    for file in ["LICENSE", "README.md"] {
        fs::copy(file, folder.join(file))?;
    }
    Ok(fs::write(
        folder.join("package.json"),
        format!("{manifest:#}\n"),
    )?)
}

/// The repository's address, as GitHub Actions gives it.
fn repository() -> Option<String> {
    let [server, name] = ["GITHUB_SERVER_URL", "GITHUB_REPOSITORY"].map(std::env::var);
    Some(format!("{}/{}", server.ok()?, name.ok()?))
}

fn write_installers() -> Result<()> {
    let repository: String =
        repository().context("GITHUB_SERVER_URL and GITHUB_REPOSITORY must name the repository")?;
    for name in ["install.sh", "perito.rb"] {
        let mut text: String = fs::read_to_string(format!("packaging/{name}"))?
            .replace(
                "%downloads%",
                &format!("{repository}/releases/download/v{VERSION}"),
            )
            .replace("%repository%", &repository)
            .replace("%version%", VERSION);
        for target in [
            "x86_64-unknown-linux-musl",
            "aarch64-unknown-linux-musl",
            "aarch64-apple-darwin",
        ] {
            let archive: PathBuf = Path::new(PACKAGES).join(archive_name(target) + ".tar.gz");
            ensure!(archive.exists(), "{} is missing", archive.display());
            text = text
                .replace(&format!("%{target}%"), &archive_name(target))
                .replace(&format!("%{target}.sha256%"), &sha256(fs::read(archive)?));
        }
        fs::write(Path::new(PACKAGES).join(name), text)?;
    }
    Ok(())
}

pub fn fresh_folder(name: &str) -> Result<PathBuf> {
    let folder: PathBuf = shell::target_folder()?.join("packages").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}
