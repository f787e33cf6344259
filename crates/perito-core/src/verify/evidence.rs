//! The way in: examine a file, hold it against other things, and report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::dispatch::{self, Found};
use super::policy::Policy;
use super::{file_kind, verdict};
use crate::crosscheck::file::{ComparedFile, Comparison};
use crate::crosscheck::repository::{Coverage, Repository, RepositoryError};
use crate::crypto::digest::Digest;
use crate::crypto::dsse::Payload;
use crate::crypto::timestamp;
use crate::encoding::text::plural;
use crate::encoding::time::Timestamp;
use crate::formats::result::{Examined, Work};
use crate::formats::testigo::Profile;
use crate::report::story::Story;
use crate::report::{Check, CheckCode, Format, Report, Status, UnmetCode, Verdict};
use crate::trust::Trust;

/// A file to examine.
pub struct Input {
    /// Its name, for the report.
    pub name: String,
    /// Its contents. The evidence keeps this memory and works inside it.
    pub bytes: Vec<u8>,
    /// The text of its detached signature, if it has one.
    pub signature: Option<String>,
    /// Whether the report should give the file's SHA-256, at the cost of one more pass over it.
    pub with_sha256: bool,
}

impl Input {
    /// A file with no detached signature.
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self {
            name: name.into(),
            bytes,
            signature: None,
            with_sha256: false,
        }
    }
}

/// Whoever receives the evidence: whom they trust, what they ask for, and when.
#[derive(Clone)]
pub struct Receiver {
    /// Signers and timestamp authorities.
    pub trust: Trust,
    /// Conditions on the work.
    pub policy: Policy,
    /// The Testigo profile to hold packets to, if not the usual one. A packet never picks its own.
    pub profile: Option<Profile>,
    /// The time at which keys are judged, where no timestamp is verified.
    pub now: Timestamp,
}

impl Receiver {
    /// A receiver who has named no signer and asks for nothing.
    pub fn at(now: Timestamp) -> Self {
        Self {
            trust: Trust::default(),
            policy: Policy::default(),
            profile: None,
            now,
        }
    }
}

/// A part of a piece of evidence that other tools can read.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Part {
    /// The signed statement or other payload.
    Statement,
    /// The event lines, each followed by a line feed. A stub has no line.
    Ledger,
    /// The 32 bytes of the key under which the signature holds.
    Key,
    /// The RFC 3161 token, in DER.
    Timestamp,
}

/// Checks a file and reports on each piece of evidence in it: one, except in a file of envelopes.
pub fn verify(input: Input, receiver: &Receiver) -> Vec<Report> {
    examine(input, receiver)
        .iter()
        .map(|evidence| evidence.report(receiver))
        .collect()
}

/// Runs the format's checks on each piece of evidence in a file. There is always at least one.
pub fn examine(input: Input, receiver: &Receiver) -> Vec<Evidence> {
    let (name, has_signature) = (input.name.clone(), input.signature.is_some());
    let sha256 = input.with_sha256.then(|| Digest::of(&input.bytes));
    let evidence = |Found {
                        line,
                        mut examined,
                        is_foreign,
                    }| {
        if has_signature
            && examined
                .format
                .is_some_and(|format| format != Format::DunstanRecord)
        {
            let message = "The detached signature was not checked: only Dunstan records have one.";
            examined
                .checks
                .push(Check::warn(CheckCode::DetachedSignature, message));
        }
        let is_foreign = is_foreign && !has_signature && !file_kind::is_named_like_evidence(&name);
        Evidence {
            name: name.clone(),
            line,
            sha256,
            examined,
            is_foreign,
            cross_checks: Vec::new(),
        }
    };
    dispatch::examine_file(input, receiver)
        .into_iter()
        .map(evidence)
        .collect()
}

/// One piece of evidence whose format's checks have run.
pub struct Evidence {
    name: String,
    line: Option<usize>,
    sha256: Option<Digest>,
    examined: Examined,
    is_foreign: bool,
    cross_checks: Vec<Check>,
}

impl Evidence {
    /// Stands for a file over [`limits::FILE_BYTES`](crate::limits::FILE_BYTES), which need not be read.
    pub fn too_large(name: &str) -> Self {
        let examined = dispatch::too_large();
        Self {
            name: name.to_owned(),
            line: None,
            sha256: None,
            examined,
            is_foreign: false,
            cross_checks: Vec::new(),
        }
    }

    /// Whether a folder's file may be passed over: it is well-formed JSON of no known format, is not
    /// named like evidence and has no signature beside it.
    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    /// Holds intact evidence against other files, and returns the indexes of those that bear on it.
    ///
    /// `prefixes` is asked for the digests of a companion's first so many bytes, where a growing
    /// transcript could match by its beginning; see [`PrefixHasher`](crate::PrefixHasher).
    pub fn hold_against(
        &mut self,
        companions: &[ComparedFile],
        prefixes: impl Fn(usize, Vec<u64>) -> BTreeMap<u64, Digest>,
    ) -> Vec<usize> {
        let is_intact = self.examined.is_intact();
        let Some(work) = self.examined.work.as_mut().filter(|_| is_intact) else {
            return Vec::new();
        };
        let (mut related, mut unrelated) = (Vec::new(), 0);
        // Chains go first: the events that they disclose may commit to the other files.
        let mut in_order: Vec<_> = companions.iter().enumerate().collect();
        in_order.sort_by_key(|(_, companion)| companion.chain.is_none());
        for (index, companion) in in_order {
            let relation = work.hold_against(companion, &|lengths| prefixes(index, lengths));
            related.extend((relation != Comparison::Unrelated).then_some(index));
            let (status, message) = match relation {
                Comparison::Agrees(message) => (Status::Pass, message),
                Comparison::Contradicts(message) => (Status::Fail, message),
                Comparison::Unrelated if companion.is_named => {
                    (Status::Fail, "It matches nothing in the evidence.".into())
                }
                Comparison::Unrelated => {
                    unrelated += 1;
                    continue;
                }
            };
            self.cross_checks.push(Check::new(
                CheckCode::With,
                status,
                format!("{}: {message}", companion.name),
            ));
        }
        if unrelated > 0 {
            let message = format!(
                "{} matched nothing in the evidence.",
                plural(unrelated, "other file")
            );
            self.cross_checks
                .push(Check::new(CheckCode::With, Status::Skipped, message));
        }
        related
    }

    /// The commits to ask git about. Each is 7 to 64 lower-case hex digits.
    pub fn commit_ids(&self) -> Vec<String> {
        self.intact_work()
            .map(|work| work.changes().commit_ids())
            .unwrap_or_default()
    }

    /// Holds intact evidence against what git said, and returns what it accounts for since the base.
    /// Evidence from a signer whom the receiver does not trust accounts for nothing.
    pub fn check_repository(
        &mut self,
        repository: &dyn Repository,
        receiver: &Receiver,
    ) -> Result<Coverage, RepositoryError> {
        let Some(changes) = self.intact_work().map(Work::changes) else {
            return Ok(Coverage::default());
        };
        let (checks, coverage) = changes.check(repository)?;
        self.cross_checks.extend(checks);
        if verdict::judge(&self.examined, receiver).verdict < Verdict::Unconfirmed {
            return Ok(Coverage::default());
        }
        Ok(coverage)
    }

    /// Judges the signer, reviews the work and applies the receiver's policy.
    pub fn report(&self, receiver: &Receiver) -> Report {
        let mut report = verdict::judge(&self.examined, receiver);
        (report.file, report.line, report.sha256) = (self.name.clone(), self.line, self.sha256);
        let Some(work) = self.intact_work() else {
            report.add_unmet(
                UnmetCode::Intact,
                "The evidence is not known to be intact, so its work was not judged.".into(),
            );
            report.conclude();
            return report;
        };
        let reading = work.read();
        (report.answers.intact.text, report.answers.work.text) =
            (reading.integrity_note, reading.synopsis);
        (report.counts, report.disclosed, report.outcome) =
            (reading.counts, reading.disclosed, reading.outcome);
        (report.findings, report.gate.cannot_tell) =
            (reading.review.findings, reading.review.cannot_tell);
        report.summary = reading.summary;
        report.checks.extend(reading.warnings);
        receiver.policy.apply(&mut report, &reading.requirements);
        let head = receiver
            .policy
            .head
            .map(|head| Check::judged(CheckCode::Head, work.hold_to_head(head)));
        report.add_cross_checks(self.cross_checks.iter().cloned().chain(head));
        report
    }

    /// The recorded work, with the findings of this evidence's report. `None` unless it is intact.
    pub fn into_story(self, report: &Report) -> Option<Story> {
        let is_intact = self.examined.is_intact();
        self.into_unverified_story(report).filter(|_| is_intact)
    }

    /// Whatever can be read of the work. Unless the evidence is intact, every item is marked unverified.
    pub fn into_unverified_story(self, report: &Report) -> Option<Story> {
        let is_intact = self.examined.is_intact();
        Some(Story::new(
            self.examined.work?.into_outline(),
            is_intact,
            &report.findings,
        ))
    }

    /// The exact bytes of a part, whether or not the evidence is intact.
    pub fn unverified_part(&self, part: Part) -> Option<Vec<u8>> {
        let Examined {
            work,
            signatures,
            stamp,
            payload,
            ..
        } = &self.examined;
        match part {
            Part::Statement => payload
                .as_ref()
                .map(Payload::bytes)
                .or_else(|| work.as_ref()?.statement())
                .map(<[u8]>::to_vec),
            Part::Ledger => work.as_ref()?.ledger().map(String::into_bytes),
            Part::Key => signatures
                .first()
                .map(|signed_by| signed_by.key().as_bytes().to_vec()),
            Part::Timestamp => stamp
                .as_ref()
                .map(|stamp| stamp.token.clone())
                .filter(|token| !token.is_empty()),
        }
    }

    /// The OpenSSL command that gives a second opinion on the token, once saved under this name.
    /// `ROOT.pem` in it stands for the authority's root certificate.
    pub fn openssl_command(&self, token_file: &str) -> Option<String> {
        let stamp = self.examined.stamp.as_ref()?;
        timestamp::openssl_command(&stamp.token, &stamp.stamped, token_file)
    }

    fn intact_work(&self) -> Option<&dyn Work> {
        self.examined
            .work
            .as_deref()
            .filter(|_| self.examined.is_intact())
    }
}
