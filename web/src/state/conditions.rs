//! Changes to the user's conditions.

use perito_core::report::{Format, Severity};
use perito_core::{Head, Profile, Requirement, Timestamp};

use crate::protocol::Conditions;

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
    At(Option<Timestamp>),
}

impl ConditionChange {
    pub(super) fn apply(self, conditions: &mut Conditions) {
        let policy = &mut conditions.policy;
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
            Self::Profile(profile) => conditions.profile = profile,
            Self::At(time) => conditions.at = time,
        }
    }
}
