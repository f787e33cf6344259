//! Which rules a record was written under.

use perito_encoding::json::Json;

pub const PREDICATE_PREFIX: &str = "https://barglabs.ai/dunstan/record/";
/// The `checker.name` of the records that Perito writes.
pub const OWN_CHECKER: &str = "perito";

/// Whether this is a Dunstan predicate type, of any version.
pub fn is_predicate_type(uri: &str) -> bool {
    uri.starts_with(PREDICATE_PREFIX)
}

/// The rules that a record was written under, and must be checked by.
#[derive(Clone, Copy)]
pub struct Rules {
    pub variant: Variant,
    pub revision: Revision,
}

impl Rules {
    /// The rules of the records that Perito writes.
    pub const WRITTEN: Self = Self {
        variant: Variant::GitHub,
        revision: Revision(13),
    };
}

/// The patch number of a revision: 13 for 0.1.13.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(pub u32);

/// Each change to the format that affects how a record is checked offline. Its number is the revision
/// that introduced it.
#[derive(Clone, Copy)]
pub enum RevisionRule {
    /// If an issue that is said to be closed is not linked to the pull request, the checker first
    /// looks up whether it exists.
    LooksUpClosingTarget = 1,
    /// While the pull request is open, a missing link to the issue is unverifiable, not a failure.
    OpenLinkIsUnsettled = 2,
    /// An issue may have been transferred, as `resolvedAs` records.
    ResolvedAs = 3,
    /// Close events are recorded, and check runs name their suite, app and workflow.
    CloseEventsAndRunKeys = 4,
    WorkflowName = 5,
    NoneFailed = 6,
    /// An excluded check run hides earlier runs of its name only if they are from the same workflow
    /// or app.
    RunIdentity = 7,
    RunsMustBeAtHead = 8,
    LocalTestKind = 9,
    /// Test counts from a workflow that the pull request itself edited prove nothing.
    DistrustsEditedWorkflow = 10,
    CitedCommitNeedOnlyExist = 11,
}

/// The last release of Dunstan's own checker that wrote each revision. For example, the entry at index
/// 2 is 5, so release 0.1.5 was the last to write revision 0.1.2.
const LAST_CHECKERS: [u32; 14] = [0, 2, 5, 6, 8, 9, 10, 11, 13, 16, 17, 21, 22, 25];

impl Revision {
    pub const NEWEST: Self = Self(LAST_CHECKERS.len() as u32 - 1);

    pub fn has(self, rule: RevisionRule) -> bool {
        self.0 >= rule as u32
    }

    /// The revision that a release of Dunstan's own checker writes.
    pub fn of_checker(checker: Json<'_>) -> Option<Self> {
        let patch = patch_number(&checker.get("version").text())?;
        LAST_CHECKERS
            .iter()
            .position(|last| patch <= *last)
            .map(|revision| Self(revision as u32))
    }
}

impl std::fmt::Display for Revision {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "0.1.{}", self.0)
    }
}

/// Reads the `N` of `0.1.N`, which may have no sign or leading zero.
fn patch_number(version: &str) -> Option<u32> {
    let digits = version.strip_prefix("0.1.")?;
    digits
        .parse()
        .ok()
        .filter(|number: &u32| number.to_string() == digits)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    GitHub,
    GitLab,
    GitLabDraft,
    /// Draft 0.2, which adds members that are no part of the verdict.
    Draft,
}

/// Why the rules cannot be chosen.
pub enum Undetermined {
    /// `spec` does not go with the predicate type.
    Spec,
    /// A draft names no revision, and Perito does not know its checker's release.
    Checker,
}

impl Variant {
    pub fn of(predicate_type: &str) -> Option<Self> {
        match predicate_type.strip_prefix(PREDICATE_PREFIX)? {
            "v0.1" => Some(Self::GitHub),
            "v0.1-gitlab" => Some(Self::GitLab),
            "v0.1-gitlab-draft" => Some(Self::GitLabDraft),
            "v0.2-draft" => Some(Self::Draft),
            _ => None,
        }
    }

    pub fn is_gitlab(self) -> bool {
        matches!(self, Self::GitLab | Self::GitLabDraft)
    }

    pub fn revision(self, predicate: Json<'_>) -> Result<Revision, Undetermined> {
        let spec = predicate.get("spec").text();
        let suffix = match self {
            Self::GitHub => "",
            Self::GitLab => "-gitlab-0.1",
            Self::GitLabDraft => "-gitlab-0.1-draft",
            Self::Draft if spec == "0.2.0-draft" => {
                return Revision::of_checker(predicate.get("checker")).ok_or(Undetermined::Checker);
            }
            Self::Draft => return Err(Undetermined::Spec),
        };
        spec.strip_suffix(suffix)
            .and_then(patch_number)
            .map(Revision)
            .ok_or(Undetermined::Spec)
    }
}
