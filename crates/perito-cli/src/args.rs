//! The groups of flags that several commands share. Help, completions and the manual pages are made
//! from their doc comments.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use perito_core::VariantArray;
use perito_core::report::{Format, Severity};
use perito_core::{Head, Profile, Requirement, Timestamp, parse_time};

#[derive(Args)]
pub struct TrustArgs {
    /// A signer to trust: a full key id, a base64 or OpenSSH public key, or a file that holds one (PEM, DER and JWK too)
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
    /// A Sigstore signer to trust: a workflow's address or an email address, matched whole
    #[arg(long, value_name = "ID", help_heading = "Trust")]
    pub certificate_identity: Vec<String>,
    /// The OIDC issuer of every --certificate-identity, matched whole. For a certificate with none, give --trusted-root
    #[arg(
        long,
        value_name = "URL",
        requires = "certificate_identity",
        help_heading = "Trust"
    )]
    pub certificate_oidc_issuer: Option<String>,
    /// The repository that the signing workflow must have run for
    #[arg(
        long,
        value_name = "OWNER/REPO",
        requires = "certificate_identity",
        help_heading = "Trust"
    )]
    pub source_repo: Option<String>,
    /// A Sigstore trusted root to use in place of the built-in public one
    #[arg(long, value_name = "FILE", help_heading = "Trust")]
    pub trusted_root: Vec<PathBuf>,
    /// Check Testigo packets by a draft profile
    #[arg(long, value_parser = choice::<Profile>(Profile::VARIANTS), help_heading = "Evidence")]
    pub profile: Option<Profile>,
    /// A Sigstore bundle that signs the file, or a Dunstan record's SSH signature [default: <file>.sigstore.json and <file>.sig]
    #[arg(long, value_name = "FILE", help_heading = "Evidence")]
    pub sig: Option<PathBuf>,
}

impl TrustArgs {
    pub fn names_signers(&self) -> bool {
        !self.keys.is_empty()
            || !self.allowed_signers.is_empty()
            || !self.certificate_identity.is_empty()
    }
}

#[derive(Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    pub trust: TrustArgs,
    /// Let intact evidence exit 0 although no signer is named
    #[arg(long, conflicts_with_all = ["keys", "allowed_signers", "certificate_identity"], help_heading = "Trust")]
    pub allow_unconfirmed: bool,
    /// Certificates for timestamps, in PEM or DER. Self-signed ones become anchors
    #[arg(long, value_name = "FILE", help_heading = "Trust")]
    pub tsa_certs: Vec<PathBuf>,
    /// Judge keys as of this time, such as 2026-12-31T09:00:00Z, where no timestamp is verified [default: now]
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Trust")]
    pub at: Option<Timestamp>,
    /// A ledger, fuller packet, transcript, report or artifact to compare the evidence with, or a folder of them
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
    #[command(flatten)]
    pub gate: GateArgs,
}

impl VerifyArgs {
    /// The flags that name files or a repository to compare with, for an export to record.
    pub fn comparison_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        for path in &self.with {
            flags.push(format!("--with {}", path.display()));
        }
        if let Some(path) = &self.repo {
            flags.push(format!("--repo {}", path.display()));
        }
        if let Some(base) = &self.base {
            flags.push(format!("--base {base}"));
        }
        flags
    }

    /// Whether a flag asks for something that only evidence can give.
    pub fn needs_evidence(&self) -> bool {
        self.trust.names_signers()
            || !self.with.is_empty()
            || self.repo.is_some()
            || self.head.is_some()
    }
}

#[derive(Args)]
pub struct GateArgs {
    /// A condition that must be met
    #[arg(long, value_name = "WHAT", value_parser = requirement(), value_delimiter = ',', help_heading = "Gate")]
    pub require: Vec<Requirement>,
    /// Fail on a finding of this severity or above
    #[arg(long, value_name = "SEVERITY", value_parser = choice::<Severity>(Severity::VARIANTS), help_heading = "Gate")]
    pub fail_on: Option<Severity>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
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

impl OutputArgs {
    /// Hashing a file takes time, so only the output formats that people archive include its SHA-256.
    pub fn wants_sha256(&self) -> bool {
        !self.quiet && !matches!(self.format(), OutputFormat::Text | OutputFormat::Badge)
    }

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

/// A parser for one of the core's enums. It is given the names, so that help and completions list them.
pub fn choice<T>(names: impl IntoIterator<Item = impl ToString>) -> impl TypedValueParser<Value = T>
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
