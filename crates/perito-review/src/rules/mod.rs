//! The rules. Each has one file here, with what it finds, an example and its test of the work.

pub(crate) mod checks_failing;
pub(crate) mod checks_weakened;
pub(crate) mod claim_contradicted;
pub(crate) mod claim_unproven;
pub(crate) mod denied_but_ran;
pub(crate) mod events_withheld;
pub(crate) mod expectation_changed;
pub(crate) mod force_pushed;
pub(crate) mod hook_bypassed;
pub(crate) mod policy_changed;
pub(crate) mod producer_flagged;
pub(crate) mod scope_narrowed;
pub(crate) mod stale_check;
pub(crate) mod test_deleted;
pub(crate) mod test_skipped;
pub(crate) mod test_special_cased;
pub(crate) mod test_weakened;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::edits::Edit;
use crate::effect::Effect;
use crate::finding::Severity;
use crate::shell::files::Command;

/// Makes the enum [`Rule`] from the registry's rows.
macro_rules! registry {
    ($($name:ident => $file:ident,)*) => {
        /// A deterministic rule about recorded work. [`Rule::description`] says what each one finds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, VariantArray)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Rule { $($name,)* }

        impl Rule {
            pub(crate) fn definition(self) -> &'static Definition {
                match self { $(Self::$name => &$file::RULE,)* }
            }
        }
    };
}

registry! {
    ClaimContradicted => claim_contradicted,
    DeniedButRan => denied_but_ran,
    ClaimUnproven => claim_unproven,
    StaleCheck => stale_check,
    ScopeNarrowed => scope_narrowed,
    TestDeleted => test_deleted,
    TestSkipped => test_skipped,
    TestWeakened => test_weakened,
    ExpectationChanged => expectation_changed,
    TestSpecialCased => test_special_cased,
    ChecksWeakened => checks_weakened,
    PolicyChanged => policy_changed,
    HookBypassed => hook_bypassed,
    ForcePushed => force_pushed,
    ChecksFailing => checks_failing,
    EventsWithheld => events_withheld,
    ProducerFlagged => producer_flagged,
}

const RESTORE_THE_TEST: &str = "Unless you were asked for that change, put the test back as it was, fix the code and run {tests}";

pub(crate) struct Definition {
    /// Some of a rule's findings may be less severe than this.
    severity: Severity,
    needs: Needs,
    /// Its row in the manual, in Markdown.
    description: &'static str,
    /// What an agent is told to do about a finding, where `{tests}` stands for the tests' command. `None`
    /// if no later work can mend it, or if the rule is never severe enough to send an agent back.
    pub remedy: Option<&'static str>,
    /// The id of Proctor's rule for the same thing.
    proctor_rule: Option<&'static str>,
    /// Adds what it finds in a change to one file.
    in_edit: fn(&Edit<'_>, &mut Vec<Effect>),
    /// Adds what it finds in one simple command.
    in_command: fn(&Command<'_>, &mut Vec<Effect>),
}

/// What a rule must be able to read. Where evidence withholds that, the report says that the rule cannot tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    Actions,
    ClosingWords,
    /// The rule says for itself when it cannot tell.
    Other,
}

impl Definition {
    const fn new(severity: Severity, needs: Needs) -> Self {
        Self {
            severity,
            needs,
            description: "",
            remedy: None,
            proctor_rule: None,
            in_edit: |_, _| {},
            in_command: |_, _| {},
        }
    }
}

/// One way to break a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViolationKind {
    pub rule: Rule,
    pub severity: Severity,
    /// The start of the finding's message.
    pub description: &'static str,
}

impl ViolationKind {
    const fn new(rule: Rule, severity: Severity, description: &'static str) -> Self {
        Self {
            rule,
            severity,
            description,
        }
    }
}

impl Rule {
    /// Its name in flags and in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// How much its findings matter. Some of a rule's findings may be less severe than this.
    pub fn severity(self) -> Severity {
        self.definition().severity
    }

    /// Whether one command shows that it was broken, whatever else the work did.
    #[doc(hidden)]
    pub fn is_about_one_action(self) -> bool {
        matches!(
            self,
            Self::ForcePushed | Self::HookBypassed | Self::PolicyChanged | Self::DeniedButRan
        )
    }

    /// When it gives a finding, in Markdown.
    pub fn description(self) -> &'static str {
        self.definition().description
    }

    /// The id of Proctor's rule for the same thing.
    pub fn proctor_rule(self) -> Option<&'static str> {
        self.definition().proctor_rule
    }
}

pub(crate) fn that_need(needs: Needs) -> Vec<Rule> {
    Rule::VARIANTS
        .iter()
        .copied()
        .filter(|rule| rule.definition().needs == needs)
        .collect()
}

pub(crate) fn check_edit(edit: &Edit<'_>, effects: &mut Vec<Effect>) {
    for rule in Rule::VARIANTS {
        (rule.definition().in_edit)(edit, effects);
    }
}

pub(crate) fn check_command(command: &Command<'_>, effects: &mut Vec<Effect>) {
    for rule in Rule::VARIANTS {
        (rule.definition().in_command)(command, effects);
    }
}
