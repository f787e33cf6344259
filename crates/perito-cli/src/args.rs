//! The flags, as typed. Help, completions and the manual pages are made from them.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use perito_core::VariantArray;
use perito_core::report::{Format, Severity};
use perito_core::{Head, Part, Profile, Requirement};

const EXIT_CODES: &str = "\
Exit codes (where several apply, the first of 2, 1, 4, 3):
  0  verified: intact, and signed by a key that you named
  1  invalid, untrusted or unchecked
  2  wrong usage, an unreadable path, or nothing to check
  3  unconfirmed: intact, but you named no signer
  4  intact, but the work does not pass";

/// Verifies evidence of an AI agent's work, offline: Testigo proof packets and ledgers, Proctor
/// receipts, Dunstan records and DSSE envelopes.
#[derive(Parser)]
#[command(name = "perito", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check whether evidence is intact, who signed it, and what it shows
    #[command(after_help = EXIT_CODES)]
    Verify {
        /// Files, folders (searched for .json and .jsonl files), or - for standard input
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        checking: Checking,
        #[command(flatten)]
        display: Display,
    },
    /// Verify, then print the work: turns, commands, approvals and claims
    #[command(after_help = EXIT_CODES)]
    Show {
        /// A file, or - for standard input
        path: PathBuf,
        /// Print what can be read of a file that is not intact, marked as unverified
        #[arg(long)]
        unverified: bool,
        #[command(flatten)]
        checking: Checking,
        #[command(flatten)]
        display: Display,
    },
    /// Check one RFC 3161 timestamp
    #[command(after_help = "Exit codes: 0 verified, 3 declared, 2 wrong usage, otherwise 1.")]
    Timestamp(TimestampArgs),
    /// Write the exact bytes of one part of the evidence, for jq and openssl
    #[command(
        after_help = "Exit codes: 0 written, 1 the file is invalid or cannot be checked, 2 no such part. A part that can be read is always written."
    )]
    Extract {
        /// A file, or - for standard input
        path: PathBuf,
        /// The part to write
        #[arg(value_parser = choice::<Part>(Part::VARIANTS))]
        part: Part,
        #[command(flatten)]
        checking: Reading,
    },
    /// Print a script that completes perito's flags in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder
    Man {
        /// The folder, such as ~/.local/share/man/man1
        directory: PathBuf,
    },
}

/// What is needed to read evidence at all.
#[derive(Args)]
pub struct Reading {
    /// A signer to trust: a full key id, a base64 or OpenSSH public key, or a file that holds one (PEM too)
    #[arg(
        long = "key",
        value_name = "KEY",
        allow_hyphen_values = true,
        help_heading = "Trust"
    )]
    pub keys: Vec<OsString>,
    /// Signers to trust, in OpenSSH's allowed-signers format
    #[arg(long, value_name = "FILE", help_heading = "Trust")]
    pub allowed_signers: Vec<PathBuf>,
    /// Hold Testigo packets to a draft profile
    #[arg(long, value_parser = choice::<Profile>(Profile::VARIANTS), help_heading = "Evidence")]
    pub profile: Option<Profile>,
    /// A Dunstan record's detached SSH signature [default: <file>.sig, where that exists]
    #[arg(long, value_name = "FILE", help_heading = "Evidence")]
    pub sig: Option<PathBuf>,
}

#[derive(Args)]
pub struct Checking {
    #[command(flatten)]
    pub reading: Reading,
    /// Let intact evidence exit 0 although no signer is named
    #[arg(long, conflicts_with_all = ["keys", "allowed_signers"], help_heading = "Trust")]
    pub allow_unconfirmed: bool,
    /// Certificates for timestamps, in PEM or DER. Self-signed ones become anchors
    #[arg(long, value_name = "FILE", help_heading = "Trust")]
    pub tsa_certs: Vec<PathBuf>,
    /// A ledger, fuller packet, transcript, report or artifact to hold the evidence against, or a folder of them
    #[arg(long, value_name = "PATH", help_heading = "Cross-checks")]
    pub with: Vec<PathBuf>,
    /// A git repository that must hold the recorded commits. It is only read
    #[arg(long, value_name = "DIR", help_heading = "Cross-checks")]
    pub repo: Option<PathBuf>,
    /// The evidence must account for every file changed from this revision to HEAD
    #[arg(
        long,
        value_name = "REV",
        requires = "repo",
        help_heading = "Cross-checks"
    )]
    pub base: Option<String>,
    /// An event that the evidence must hold
    #[arg(long, value_name = "SEQ:HASH", help_heading = "Cross-checks")]
    pub head: Option<Head>,
    /// A condition that must be met
    #[arg(long, value_name = "WHAT", value_parser = requirement(), value_delimiter = ',', help_heading = "Gate")]
    pub require: Vec<Requirement>,
    /// Fail on a finding of this severity or above
    #[arg(long, value_name = "SEVERITY", value_parser = choice::<Severity>(Severity::VARIANTS), help_heading = "Gate")]
    pub fail_on: Option<Severity>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Display {
    /// The form of the report
    #[arg(long, value_enum, default_value_t = OutputFormat::Text)]
    format: OutputFormat,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print no report; the exit code gives the result
    #[arg(long, short)]
    pub quiet: bool,
    /// Print every check, and cut nothing short
    #[arg(long, short, conflicts_with = "quiet")]
    pub verbose: bool,
}

impl Display {
    pub fn format(&self) -> OutputFormat {
        if self.json {
            OutputFormat::Json
        } else {
            self.format
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Text,
    Json,
    Markdown,
    Csv,
    Badge,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("stamped").required(true))]
pub struct TimestampArgs {
    /// A TimeStampResp or a bare token, or - for standard input
    pub token: PathBuf,
    /// The digest that it should stamp
    #[arg(long, value_name = "HEX", group = "stamped")]
    pub digest: Option<String>,
    /// The file that it should stamp
    #[arg(long, value_name = "FILE", group = "stamped")]
    pub data: Option<PathBuf>,
    /// Certificates for timestamps, in PEM or DER. Self-signed ones become anchors
    #[arg(long, value_name = "FILE")]
    pub tsa_certs: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, value_parser = ["text", "json"], default_value = "text")]
    pub format: String,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
    /// Print no report; the exit code gives the result
    #[arg(long, short)]
    pub quiet: bool,
}

/// Offers the names of the core's own cases, so that help and completions list them.
fn choice<T>(names: impl IntoIterator<Item = impl ToString>) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names.into_iter().map(|name| name.to_string()))
        .try_map(|name| name.parse())
}

fn requirement() -> impl TypedValueParser<Value = Requirement> {
    let plain = Requirement::PLAIN.map(|requirement| requirement.name().to_owned());
    choice(
        plain.into_iter().chain(
            Format::VARIANTS
                .iter()
                .map(|format| format!("format={format}")),
        ),
    )
}
