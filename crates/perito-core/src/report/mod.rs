//! The report: all that a front end draws, and the JSON that scripts read.

mod finding;
mod words;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::finding::{CannotTell, Citation, Finding, Rule, Severity};
pub use self::words::{Answer, Answers, Tone};
use crate::digest::Digest;
use crate::timestamp::Timestamp;

/// Declares an enum whose cases have fixed names, in JSON, in flags and on screen.
macro_rules! named_enum {
    ($(#[$doc:meta])* pub enum $name:ident { $($(#[$case_doc:meta])* $case:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$case_doc])* #[serde(rename = $text)] $case,)+
        }

        impl $name {
            /// Every case, in order.
            pub const ALL: &[Self] = &[$(Self::$case),+];

            /// The fixed name.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$case => $text,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().find(|case| case.name() == name);
                found.copied().ok_or_else(|| format!("expected one of: {}", [$($text),+].join(", ")))
            }
        }
    };
}
pub(crate) use named_enum;

named_enum! {
    /// Whether the evidence is intact and who signed it, from the worst to the best.
    pub enum Verdict {
        /// Altered, malformed, or not evidence.
        Invalid = "invalid",
        /// Intact, but unsigned or signed by none of the named keys.
        Untrusted = "untrusted",
        /// Needs a key, or uses a version, algorithm or size that Perito does not handle.
        Unchecked = "unchecked",
        /// Intact, but no signer was named, so anyone could have made it.
        Unconfirmed = "unconfirmed",
        /// Intact, and signed by a named key.
        Verified = "verified",
    }
}

named_enum! {
    /// A kind of evidence. Its name is also its namespace in a signer list.
    pub enum Format {
        /// A Testigo proof packet, or its envelope alone.
        TestigoPacket = "testigo-packet",
        /// A raw Testigo ledger.
        TestigoLedger = "testigo-ledger",
        /// A Proctor Work Receipt.
        ProctorReceipt = "proctor-receipt",
        /// A Dunstan record.
        DunstanRecord = "dunstan-record",
        /// A DSSE envelope whose payload Perito does not interpret.
        DsseEnvelope = "dsse-envelope",
    }
}

impl Format {
    /// What people call it.
    pub fn title(self) -> &'static str {
        match self {
            Self::TestigoPacket => "Testigo proof packet",
            Self::TestigoLedger => "Testigo ledger",
            Self::ProctorReceipt => "Proctor receipt",
            Self::DunstanRecord => "Dunstan record",
            Self::DsseEnvelope => "DSSE envelope",
        }
    }
}

named_enum! {
    /// How one check ended.
    pub enum Status {
        /// It ran and holds.
        Pass = "pass",
        /// It ran and does not hold.
        Fail = "fail",
        /// Something the receiver should know, which does not change validity.
        Warn = "warn",
        /// It did not run to its end.
        Skipped = "skipped",
    }
}

named_enum! {
    /// The evidence's own verdict on the work, recomputed.
    pub enum Outcome {
        /// The work passes.
        Pass = "pass",
        /// The work fails.
        Fail = "fail",
        /// The evidence cannot settle it.
        Unverifiable = "unverifiable",
    }
}

/// One check, or one comparison with something outside the evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// A stable name for scripts.
    pub code: String,
    /// How it ended.
    pub status: Status,
    /// What was found, with the values compared. It may quote evidence.
    pub message: String,
    /// The event at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seq: Option<u64>,
    /// The member at fault, as in `/ledger/exitCode`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
}

impl Check {
    pub(crate) fn new(code: &str, status: Status, message: impl Into<String>) -> Self {
        Self {
            code: code.to_owned(),
            status,
            message: message.into(),
            seq: None,
            member: None,
        }
    }

    pub(crate) fn pass(code: &str, message: impl Into<String>) -> Self {
        Self::new(code, Status::Pass, message)
    }

    pub(crate) fn fail(code: &str, message: impl Into<String>) -> Self {
        Self::new(code, Status::Fail, message)
    }

    pub(crate) fn warn(code: &str, message: impl Into<String>) -> Self {
        Self::new(code, Status::Warn, message)
    }

    /// A check that did not run. `claim` is what passing would have shown.
    pub(crate) fn skipped(code: &str, claim: &str) -> Self {
        Self::new(code, Status::Skipped, format!("Not checked: {claim}"))
    }

    /// A failure that names the member at fault.
    pub(crate) fn fail_at(code: &str, member: &str, problem: impl fmt::Display) -> Self {
        Self::fail(
            code,
            format!("The member {} {problem}", crate::text::clip(member, 150)),
        )
        .at(member)
    }

    pub(crate) fn at(self, member: &str) -> Self {
        Self {
            member: Some(member.to_owned()),
            ..self
        }
    }

    pub(crate) fn judged(code: &str, outcome: Result<String, String>) -> Self {
        outcome.map_or_else(
            |reason| Self::fail(code, reason),
            |message| Self::pass(code, message),
        )
    }
}

/// How much of a Testigo chain could be recomputed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// All entries.
    pub entries: usize,
    /// Those whose content hash was recomputed.
    pub recomputed: usize,
    /// Those whose content rests on the signer's word.
    pub redacted: usize,
    /// Those that are only a link.
    pub stubs: usize,
}

/// How many withheld entries another file disclosed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disclosed {
    /// Redacted entries whose original is now known.
    pub redacted: usize,
    /// Stubs whose original is now known.
    pub stubs: usize,
}

/// The key under which a signature holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportedSigner {
    /// SHA-256 of the raw Ed25519 key.
    pub key_id: Digest,
    /// Its name in the receiver's own list; never a name that the evidence gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// Whether the work passes: its own outcome, and all that the receiver asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Gate {
    /// Whether nothing is unmet.
    pub met: bool,
    /// The reasons why not.
    pub unmet: Vec<Unmet>,
    /// Rules that could not be applied, because the evidence hides what they need.
    pub cannot_tell: Vec<CannotTell>,
}

/// One reason why the gate is not met.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unmet {
    /// A stable name for scripts.
    pub code: String,
    /// The reason in words.
    pub message: String,
}

/// One line of the summary.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    /// Our word for it.
    pub label: String,
    /// What the evidence says.
    pub value: String,
}

/// Everything known about one piece of evidence. Strings may hold text from it: pass them through
/// [`text::visible`](crate::text::visible) before showing them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Changes only when a member changes its meaning.
    pub report_version: u32,
    /// The file's name, as given.
    pub file: String,
    /// The line, in a file of envelopes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// SHA-256 of the file, where the host supplied it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<Digest>,
    /// Whether it is intact and who signed it.
    pub verdict: Verdict,
    /// What it was recognised as.
    pub format: Option<Format>,
    /// Whether the format's own checks pass, whoever signed. `None` where that could not be settled.
    pub valid: Option<bool>,
    /// The code of the first failing check.
    pub first_failure: Option<String>,
    /// The format's checks in order, then any warnings.
    pub checks: Vec<Check>,
    /// For an intact Testigo chain.
    pub counts: Option<Counts>,
    /// Present once another file has disclosed something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disclosed: Option<Disclosed>,
    /// `None` unless a signature holds.
    pub signer: Option<ReportedSigner>,
    /// What its timestamp proves.
    pub timestamp: Timestamp,
    /// For intact Proctor and Dunstan evidence.
    pub outcome: Option<Outcome>,
    /// Comparisons with other files, a head or a repository.
    pub cross_checks: Vec<Check>,
    /// Whether the work passes.
    pub gate: Gate,
    /// Perito's own reading of the work, the most severe first.
    pub findings: Vec<Finding>,
    /// The work in a few lines.
    pub summary: Vec<Fact>,
    /// The result in plain words.
    pub answers: Answers,
}

impl Report {
    /// The file's name, with the line where it holds several envelopes.
    pub fn place(&self) -> String {
        self.line
            .map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }

    /// Whether the evidence is intact but its work does not pass.
    pub fn work_fails(&self) -> bool {
        self.valid == Some(true) && !self.gate.met
    }

    /// The checks that ended in this way.
    pub fn checks_with(&self, status: Status) -> impl Iterator<Item = &Check> {
        self.checks
            .iter()
            .filter(move |check| check.status == status)
    }

    /// Adds comparisons with things outside the evidence. A failed one closes the gate.
    pub fn add_cross_checks(&mut self, checks: impl IntoIterator<Item = Check>) {
        for check in checks {
            if check.status == Status::Fail {
                self.add_unmet(&check.code, check.message.clone());
            }
            self.cross_checks.push(check);
        }
        self.answers = self.answers.concluded(self);
    }

    pub(crate) fn add_unmet(&mut self, code: &str, message: String) {
        self.gate.met = false;
        self.gate.unmet.push(Unmet {
            code: code.to_owned(),
            message,
        });
    }
}
