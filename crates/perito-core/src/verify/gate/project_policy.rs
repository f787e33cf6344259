//! A project's policy file, `.perito/policy.toml`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use perito_encoding::limits;
use perito_encoding::text::{self, file_name, quote};
use perito_evidence::trust::{TrustError, TrustedIdentity};
use perito_review::{instructs_an_agent, is_among_tests, is_text_among_tests};
use perito_session::DeclaredCheck;
use serde::Deserialize;
use serde::de::IgnoredAny;
use strum::VariantArray;

use super::checks::PolicyCheck;
use crate::report::{Rule, Severity};
use crate::verify::policy::{Policy, Requirement, UnknownRequirement};

/// The version of the file's format that this release reads.
const VERSION: i64 = 1;
const DEFAULT_REQUIREMENT: Requirement = Requirement::Tested;
const DEFAULT_FAIL_ON: Severity = Severity::High;
const DEFAULT_EXEMPT: &str = "**/*.md";

/// What a project asks of every change.
#[derive(Clone, Debug)]
pub struct ProjectPolicy {
    /// Whether a branch must bring evidence.
    pub evidence: EvidencePolicy,
    /// Each must be met.
    pub require: Vec<Requirement>,
    /// No finding may be this severe, or more. `None` lets every finding pass.
    pub fail_on: Option<Severity>,
    /// Commands that must have passed on the final code, by name.
    pub checks: BTreeMap<String, PolicyCheck>,
    /// Another severity for a rule's findings. `None` turns the rule off.
    pub rules: BTreeMap<Rule, Option<Severity>>,
    /// Who may sign a waiver, by their names in the signer list.
    pub waivers: Vec<String>,
    /// Sigstore signers to trust, beside the keys of the signer list.
    pub identities: Vec<TrustedIdentity>,
    exempt: GlobSet,
    /// Those of the patterns that also exempt Markdown and text among the tests.
    exempt_among_tests: GlobSet,
}

/// Whether a branch must bring evidence. What it does bring must pass either way.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum EvidencePolicy {
    /// A branch with none fails.
    #[default]
    Required,
    /// A branch with none is judged by its diff alone.
    Optional,
}

/// Why a policy file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum PolicyError {
    #[error("it is larger than {} bytes", limits::POLICY_BYTES)]
    TooLarge,
    #[error("line {line}: {message}")]
    Malformed { line: usize, message: String },
    #[error("it has version {0}, and this Perito reads version {VERSION}. Upgrade Perito")]
    LaterVersion(i64),
    #[error("there is no version {0}. Write `version = {VERSION}`")]
    UnknownVersion(i64),
    #[error("`require` has the unknown condition {}: {UnknownRequirement}", quote(.0))]
    UnknownRequirement(String),
    #[error("`{key}` has the unknown severity {}: expected low, medium, high, critical or off", quote(.value))]
    UnknownSeverity { key: String, value: String },
    #[error("[rules] has the unknown rule {}: expected one of: {}", quote(.0), rule_names())]
    UnknownRule(String),
    #[error("`exempt` has a pattern that cannot be used: {0}")]
    BadPattern(String),
    #[error("[checks] gives no command for {}", quote(.0))]
    EmptyCheck(String),
    #[error("the `paths` of the check {} cannot be used: {reason}", quote(.name))]
    BadCheckPaths { name: String, reason: String },
    #[error("[[identities]] has an entry that cannot be used: {0}")]
    BadIdentity(TrustError),
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct ConditionsOnly {
    require: Option<Vec<String>>,
    fail_on: Option<String>,
}

#[derive(Deserialize)]
struct VersionOnly {
    version: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct PolicyFile {
    #[serde(rename = "version")]
    _version: Option<i64>,
    #[serde(default)]
    evidence: EvidencePolicy,
    #[serde(rename = "require")]
    _require: Option<IgnoredAny>,
    #[serde(rename = "fail-on")]
    _fail_on: Option<IgnoredAny>,
    exempt: Option<Vec<String>>,
    #[serde(default)]
    checks: BTreeMap<String, DeclaredCheck>,
    #[serde(default)]
    rules: BTreeMap<String, String>,
    #[serde(default)]
    waivers: Vec<String>,
    #[serde(default)]
    identities: Vec<IdentityEntry>,
}

/// The keys have the names of the flags.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct IdentityEntry {
    certificate_identity: String,
    certificate_oidc_issuer: String,
    source_repo: Option<String>,
}

impl Default for ProjectPolicy {
    fn default() -> Self {
        Self {
            evidence: EvidencePolicy::Required,
            require: vec![DEFAULT_REQUIREMENT],
            fail_on: Some(DEFAULT_FAIL_ON),
            checks: BTreeMap::new(),
            rules: BTreeMap::new(),
            waivers: Vec::new(),
            identities: Vec::new(),
            exempt: glob_set(&[DEFAULT_EXEMPT.to_owned()]).unwrap_or_default(),
            exempt_among_tests: GlobSet::empty(),
        }
    }
}

impl ProjectPolicy {
    /// Where the policy is, from the top of the work tree.
    pub const PATH: &str = ".perito/policy.toml";
    /// Where the signer list is, from the top of the work tree.
    pub const SIGNERS_PATH: &str = crate::crosscheck::repository::SIGNERS_PATH;

    /// Where git's attributes for Perito's own files are, from the top of the work tree.
    pub const ATTRIBUTES_PATH: &str = ".perito/.gitattributes";
    /// The default policy, as a file with comments.
    pub const DEFAULT_TEXT: &str = r#"# What `perito gate` asks of a branch. The gate reads this file from the base, never from the branch.
version = 1

# Conditions that the evidence must meet, as for `perito verify --require`.
require = ["tested"]

# A finding of this severity or above fails the gate: low, medium, high, critical or off.
fail-on = "high"

# These paths need no evidence, and changing them makes no test run stale.
# That leaves out Markdown among the tests, anything that instructs an agent, the signer list and this file.
exempt = ["**/*.md"]

# Who may accept, with `perito waive`, what stops someone else's change.
waivers = []

# Commands that must each have passed on the final code. `perito run` runs those that are due.
[checks]
# test = "pytest"
# test-api = { run = "npm test -w packages/api", paths = ["packages/api/"] }

# Another severity for a rule, or "off".
[rules]
# force-pushed = "low"
"#;

    /// The default policy, with one person who may sign waivers.
    pub fn first_text(maintainer: &str) -> String {
        // A string in JSON is one in TOML too.
        let list: String = serde_json::to_string(&[maintainer]).unwrap_or_default();
        Self::DEFAULT_TEXT.replace("waivers = []", &format!("waivers = {list}"))
    }

    /// Reads a policy file. What it leaves out keeps its default.
    pub fn parse(bytes: &[u8]) -> Result<Self, PolicyError> {
        let text = current_text(bytes)?;
        let file: PolicyFile = from_toml(&text)?;
        let Policy {
            require, fail_on, ..
        } = conditions_in(&text)?;
        let mut policy = Self {
            evidence: file.evidence,
            waivers: file.waivers,
            require,
            fail_on,
            ..Self::default()
        };
        if let Some(mut patterns) = file.exempt {
            policy.exempt = glob_set(&patterns).map_err(PolicyError::BadPattern)?;
            // `**/*.md` means documentation, but `tests/README.md` and `vendor/` mean what they say.
            patterns
                .retain(|pattern| !file_name(pattern).starts_with("*.") || is_among_tests(pattern));
            policy.exempt_among_tests = glob_set(&patterns).map_err(PolicyError::BadPattern)?;
        }
        for (name, declared) in file.checks {
            let check = PolicyCheck::new(&name, declared)?;
            policy.checks.insert(name, check);
        }
        for (name, value) in file.rules {
            let Ok(rule) = name.parse() else {
                return Err(PolicyError::UnknownRule(name));
            };
            policy.rules.insert(rule, severity_or_off(&name, &value)?);
        }
        for entry in file.identities {
            let identity = TrustedIdentity::new(
                &entry.certificate_identity,
                &entry.certificate_oidc_issuer,
                entry.source_repo.as_deref(),
            );
            policy
                .identities
                .push(identity.map_err(PolicyError::BadIdentity)?);
        }
        Ok(policy)
    }

    /// Reads only `require` and `fail-on`, which a receiver can apply without the repository.
    pub fn conditions(bytes: &[u8]) -> Result<Policy, PolicyError> {
        conditions_in(&current_text(bytes)?)
    }

    /// Whether a path, from the top of the work tree, needs no evidence and makes no test run stale.
    pub fn is_exempt(&self, path: &str) -> bool {
        // Instruction files steer the next agent, so they count as code whatever the policy exempts.
        self.exempt.is_match(path)
            && !instructs_an_agent(path)
            && !Self::is_policy_or_signers(path)
            && (!is_text_among_tests(path) || self.exempt_among_tests.is_match(path))
    }

    /// Whether a path is the policy, the signer list or their attributes.
    pub fn is_policy_or_signers(path: &str) -> bool {
        [Self::PATH, Self::SIGNERS_PATH, Self::ATTRIBUTES_PATH].contains(&path)
    }
}

/// The version is read first, since a later version may have keys that this one refuses.
fn current_text(bytes: &[u8]) -> Result<Cow<'_, str>, PolicyError> {
    if bytes.len() > limits::POLICY_BYTES {
        return Err(PolicyError::TooLarge);
    }
    let text = text::decode(bytes);
    match from_toml::<VersionOnly>(&text)?.version {
        None | Some(VERSION) => Ok(text),
        Some(later) if later > VERSION => Err(PolicyError::LaterVersion(later)),
        Some(other) => Err(PolicyError::UnknownVersion(other)),
    }
}

fn conditions_in(text: &str) -> Result<Policy, PolicyError> {
    let file: ConditionsOnly = from_toml(text)?;
    let requirement = |name: String| {
        name.parse()
            .map_err(|_| PolicyError::UnknownRequirement(name))
    };
    Ok(Policy {
        require: match file.require {
            Some(names) => names
                .into_iter()
                .map(requirement)
                .collect::<Result<_, _>>()?,
            None => vec![DEFAULT_REQUIREMENT],
        },
        fail_on: match file.fail_on {
            Some(value) => severity_or_off("fail-on", &value)?,
            None => Some(DEFAULT_FAIL_ON),
        },
        head: None,
    })
}

fn from_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, PolicyError> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let before = text.get(..offset).unwrap_or_default();
        PolicyError::Malformed {
            line: before.matches('\n').count() + 1,
            message: error.message().to_owned(),
        }
    })
}

fn severity_or_off(key: &str, value: &str) -> Result<Option<Severity>, PolicyError> {
    match value.parse() {
        Ok(severity) => Ok(Some(severity)),
        Err(_) if value == "off" => Ok(None),
        Err(_) => Err(PolicyError::UnknownSeverity {
            key: key.to_owned(),
            value: value.to_owned(),
        }),
    }
}

/// A pattern is matched against the whole path. One that ends in `/` takes in everything under that folder.
pub(super) fn glob_set(patterns: &[String]) -> Result<GlobSet, String> {
    let bad = |error: globset::Error| error.to_string();
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        // Read as an ordinary character, `!` would leave exempt what its writer meant to take out.
        if pattern.starts_with('!') {
            return Err(format!(
                "{} is a negation, which is not supported",
                quote(pattern)
            ));
        }
        let mut whole = pattern
            .trim_start_matches("./")
            .trim_start_matches('/')
            .to_owned();
        if whole.ends_with('/') {
            whole.push_str("**");
        }
        let glob = GlobBuilder::new(&whole)
            .literal_separator(true)
            .backslash_escape(true)
            .build();
        set.add(glob.map_err(bad)?);
    }
    set.build().map_err(bad)
}

fn rule_names() -> String {
    let names: Vec<_> = Rule::VARIANTS.iter().map(|rule| rule.name()).collect();
    names.join(", ")
}
