//! Measures the command line and the page. Each figure is the median of several runs.

mod audit;
mod bundles;
mod command_line;
mod gate;
mod hooks;
mod inputs;
mod library;
mod load;
mod measure;
mod page;
mod receipts;
mod repository;
mod scaling;
mod scratch;
mod sessions;
mod small;
mod transcripts;

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::shell::{self, Run, command};

#[derive(clap::Args)]
pub struct Options {
    /// A checkout of github.com/cyl-castillo/testigo
    #[arg(long, value_name = "DIR")]
    testigo: Option<PathBuf>,
    /// A built checkout of github.com/GenRamzi/Proctor
    #[arg(long, value_name = "DIR")]
    proctor: Option<PathBuf>,
    /// The cosign program
    #[arg(long, value_name = "FILE")]
    cosign: Option<PathBuf>,
    /// The program of the npm package @jinhyuk9714/red-handed
    #[arg(long, value_name = "FILE", requires = "transcripts")]
    red_handed: Option<PathBuf>,
    /// The program of the PyPI package proof-of-done
    #[arg(long, value_name = "FILE", requires = "transcripts")]
    proof_of_done: Option<PathBuf>,
    /// A folder that holds only real transcripts. The two programs above read those of Claude Code
    #[arg(long, value_name = "DIR")]
    transcripts: Option<PathBuf>,
    /// How many runs each figure is the median of
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Measure only this part
    #[arg(long, value_enum)]
    only: Option<Part>,
    /// Measure this build of the command, instead of making a release build
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// The command on packets of several sizes
    Cli,
    /// Each command on a small input, against `perito --version`
    Small,
    /// `perito verify` on a Sigstore bundle, against cosign
    Bundles,
    /// The command on each format, at 10 MB and at 100 MB
    Scaling,
    /// The command on many commits, packets, certificates or signers, and on extreme inputs
    Load,
    /// `perito review` on transcripts, against jq
    Transcripts,
    /// `perito review` on real sessions, against red-handed and proof-of-done, and the plugin's hook
    Sessions,
    /// `perito hook`, against Testigo's hook and `git status`
    Hooks,
    /// `gate`, `status`, `seal` and `handback template` on a large repository, against `git diff`
    Gate,
    /// `perito audit` on 1,000 merges, against `git log -p`
    Audit,
    /// `perito run --receipt` on 5,000 files, against Proctor
    Receipts,
    /// The JavaScript library on packets, against Testigo's verifier
    Library,
    /// The page on packets of several sizes
    Page,
}

pub fn run(options: &Options) -> Result<()> {
    let testigo = absolute(&options.testigo)?;
    let proctor = absolute(&options.proctor)?;
    let wanted = |part| options.only.is_none_or(|only| only == part);
    if !matches!(options.only, Some(Part::Library | Part::Page)) {
        let perito = match absolute(&options.binary)? {
            Some(path) => path,
            None => build_release()?,
        };
        if wanted(Part::Cli) {
            command_line::against_upstream(&perito, testigo.as_deref(), options.runs)?;
        }
        if wanted(Part::Small) {
            small::against_version(&perito, options.runs)?;
        }
        if wanted(Part::Bundles) {
            bundles::against_cosign(&perito, absolute(&options.cosign)?.as_deref(), options.runs)?;
        }
        if wanted(Part::Scaling) {
            scaling::run(&perito, options.runs)?;
        }
        if wanted(Part::Transcripts) {
            transcripts::against_jq(&perito, options.transcripts.as_deref(), options.runs)?;
        }
        if wanted(Part::Sessions) {
            let red_handed = absolute(&options.red_handed)?;
            let proof_of_done = absolute(&options.proof_of_done)?;
            let mut peers: Vec<sessions::Peer<'_>> = Vec::new();
            if let Some(program) = &red_handed {
                peers.push(("red-handed", program, "stats --no-cache"));
            }
            if let Some(program) = &proof_of_done {
                peers.push(("proof-of-done", program, "audit --claude-projects"));
            }
            if let Some(folder) = options.transcripts.as_deref().filter(|_| !peers.is_empty()) {
                sessions::against_peers(&perito, folder, &peers, options.runs)?;
            }
            sessions::stop_hook(&perito, options.runs)?;
        }
        if wanted(Part::Hooks) {
            hooks::run(&perito, testigo.as_deref(), options.runs)?;
        }
        if wanted(Part::Gate) {
            gate::against_git_diff(&perito, options.runs)?;
        }
        if wanted(Part::Audit) {
            audit::against_git_log(&perito, options.runs)?;
        }
        if wanted(Part::Receipts) {
            receipts::against_upstream(&perito, proctor.as_deref(), options.runs)?;
        }
        if wanted(Part::Load) {
            load::run(&perito, options.runs)?;
        }
    }
    if wanted(Part::Library) {
        library::against_upstream(testigo.as_deref(), options.runs)?;
    }
    if wanted(Part::Page) {
        page::against_upstream(testigo.as_deref(), options.runs)?;
    }
    Ok(())
}

fn absolute(path: &Option<PathBuf>) -> Result<Option<PathBuf>> {
    let Some(path) = path else {
        return Ok(None);
    };
    let absolute = path
        .canonicalize()
        .with_context(|| path.display().to_string())?;
    Ok(Some(absolute))
}

fn build_release() -> Result<PathBuf> {
    command("cargo build --locked --release --package perito-cli").run()?;
    let name = format!("release/perito{}", std::env::consts::EXE_SUFFIX);
    Ok(shell::target_folder()?.join(name))
}
