//! Changes to the user's conditions.

use perito_core::report::{Format, Severity};
use perito_core::{Head, Policy, Profile, Requirement};

/// A change to one field of "Your conditions". `None` removes that condition.
#[derive(Clone, Debug, PartialEq)]
pub enum ConditionChange {
    Require {
        requirement: Requirement,
        is_required: bool,
    },
    Format(Option<Format>),
    FailOn(Option<Severity>),
    Head(Option<Head>),
    Profile(Option<Profile>),
}

impl ConditionChange {
    pub(super) fn apply(self, policy: &mut Policy, profile: &mut Option<Profile>) {
        match self {
            Self::Require {
                requirement,
                is_required,
            } => {
                policy.require.retain(|other| *other != requirement);
                if is_required {
                    policy.require.push(requirement);
                }
            }
            Self::Format(format) => {
                policy
                    .require
                    .retain(|other| !matches!(other, Requirement::Format(_)));
                if let Some(format) = format {
                    policy.require.push(Requirement::Format(format));
                }
            }
            Self::FailOn(severity) => policy.fail_on = severity,
            Self::Head(head) => policy.head = head,
            Self::Profile(chosen) => *profile = chosen,
        }
    }
}
