//! Changes to the user's conditions.

use std::collections::BTreeSet;

use perito_core::report::{Format, Severity};
use perito_core::{Head, Profile, Requirement, Timestamp, parse_time};

use crate::protocol::Conditions;

/// A field of "Your conditions" in which the user types text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TypedField {
    Head,
    At,
}

impl TypedField {
    pub fn label(self) -> &'static str {
        match self {
            Self::Head => "Must hold the event SEQ:HASH",
            Self::At => "Judge keys as of this time",
        }
    }

    /// What follows from typing this text in the field.
    pub fn change_to(self, text: &str) -> ConditionChange {
        let change = match (self, text.trim()) {
            (Self::Head, "") => Some(ConditionChange::Head(None)),
            (Self::At, "") => Some(ConditionChange::At(None)),
            (Self::Head, text) => text.parse().ok().map(Some).map(ConditionChange::Head),
            (Self::At, text) => parse_time(text).ok().map(Some).map(ConditionChange::At),
        };
        change.unwrap_or(ConditionChange::Mistyped(self))
    }

    /// What to say of text that cannot be read.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Head => "A head is an event's number, a colon and all 64 digits of its hash.",
            Self::At => "Give a time such as 2026-12-31T09:00:00Z, or a date.",
        }
    }
}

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
    /// The field's text cannot be read.
    Mistyped(TypedField),
}

impl ConditionChange {
    pub(super) fn apply(self, conditions: &mut Conditions, mistyped: &mut BTreeSet<TypedField>) {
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
            Self::Head(head) => {
                policy.head = head;
                mistyped.remove(&TypedField::Head);
            }
            Self::Profile(profile) => conditions.profile = profile,
            Self::At(time) => {
                conditions.at = time;
                mistyped.remove(&TypedField::At);
            }
            Self::Mistyped(field) => {
                mistyped.insert(field);
            }
        }
    }
}
