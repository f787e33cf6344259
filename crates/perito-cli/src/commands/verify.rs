//! `perito verify`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use perito_core::Purpose;
use perito_core::file_set::{FileSet, Source};
use perito_core::repository::Repository;

use crate::args::{OutputArgs, VerifyArgs};
use crate::database;
use crate::exit::Exit;
use crate::files::{self, DiskFiles};
use crate::options;
use crate::output::{Output, StoryMode};

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders to search for evidence, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    verify: VerifyArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    check(&args.paths, &args.verify, &args.output, StoryMode::Never)
}

/// Checks every path and prints the results in the order given.
pub fn check(
    paths: &[PathBuf],
    args: &VerifyArgs,
    output_args: &OutputArgs,
    story_mode: StoryMode,
) -> Result<Exit> {
    let is_batch = paths.len() > 1 || paths.iter().any(|path| path.is_dir());
    ensure!(
        paths.iter().filter(|path| files::is_stdin(path)).count() <= 1,
        "standard input can be read only once"
    );
    ensure!(
        !is_batch || args.trust.sig.is_none(),
        "--sig goes with one file; others are found as <file>.sig"
    );
    let mut receiver = options::receiver_with_policy(args)?;
    // Whoever names a signer expects exit code 0 to mean that they signed, so a transcript must not get it.
    if story_mode != StoryMode::Never && !args.needs_evidence() {
        receiver.purpose = Purpose::VerifyOrReview;
        receiver.known_secrets = options::known_secrets();
    }
    let mut repository = args.repo.as_deref().map(options::repository).transpose()?;
    if let (Some(repository), Some(base)) = (&mut repository, &args.base) {
        repository
            .set_base(base)
            .with_context(|| format!("--base {base}"))?;
    }

    // Of a database, `show` takes one session.
    let is_one_session: bool = matches!(paths, [path] if database::session_at(path).is_some());
    let mut files = match receiver.purpose {
        Purpose::VerifyOrReview if is_one_session => DiskFiles::for_review(),
        _ => DiskFiles::default(),
    };
    let set = FileSet {
        compared: args
            .with
            .iter()
            .map(|path| files.add_compared(path))
            .collect::<Result<_>>()?,
        repository: repository
            .as_ref()
            .map(|repository| repository as &dyn Repository),
        with_sha256: output_args.wants_sha256(),
        keep_evidence: story_mode != StoryMode::Never,
        ..files.evidence_set(paths, args.trust.sig.as_deref())
    };
    let file_count = set.evidence.iter().map(count_files).sum();
    let mut settings = receiver.settings();
    settings.conditions.extend(args.comparison_flags());
    let output = Output::new(
        output_args,
        is_batch,
        file_count,
        story_mode,
        args.allow_unconfirmed,
        settings,
    );
    output.run(set, &files, &receiver)
}

pub fn count_files(source: &Source) -> usize {
    match source {
        Source::File(_) => 1,
        Source::Folder { entries, .. } => entries.len(),
    }
}
