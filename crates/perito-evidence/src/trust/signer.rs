//! One trusted key, with the conditions under which it is trusted.

use std::fmt;

use perito_encoding::digest::Digest;
use perito_encoding::time::Timestamp;
use wildmatch::WildMatch;

use super::context::{SigningContext, UntrustedReason};
use super::error::TrustError;
use super::key_formats::Key;
use crate::crypto::key::PublicKey;

/// One key that the receiver trusts, with any conditions. It displays as a line of a signer list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signer {
    /// A comma-separated list of names and patterns, as in OpenSSH.
    principals: String,
    conditions: Conditions,
    key: Key,
    key_id: Digest,
}

/// The options of a line in a signer list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    /// The options as the line spelled them.
    pub text: String,
    pub namespaces: Option<String>,
    pub valid_after: Option<Timestamp>,
    pub valid_before: Option<Timestamp>,
}

impl Signer {
    /// Trusts a key for everything. The text is a key id, or a base64, OpenSSH, PEM or JWK public key.
    pub fn from_key(text: &str) -> Result<Self, TrustError> {
        Key::parse(text).map(Self::unrestricted)
    }

    pub(super) fn unrestricted(key: Key) -> Self {
        Self::new("*".to_owned(), Conditions::default(), key)
    }

    pub(super) fn new(principals: String, conditions: Conditions, key: Key) -> Self {
        Self {
            principals,
            conditions,
            key_id: key.id(),
            key,
        }
    }

    /// Gives a key from [`Signer::from_key`] a name to be shown by. It still matches any issuer.
    pub fn named(mut self, name: &str) -> Self {
        let name = name.replace(
            |character: char| character.is_control() || "\",*?!".contains(character),
            " ",
        );
        if !name.trim().is_empty() {
            self.principals = format!("{},*", name.trim());
        }
        self
    }

    /// The first principal that is a name and not a pattern.
    pub fn name(&self) -> Option<&str> {
        self.principals
            .split(',')
            .find(|principal| !principal.is_empty() && !principal.contains(['*', '?', '!']))
    }

    /// SHA-256 of a raw Ed25519 key, or of the `SubjectPublicKeyInfo` of any other.
    pub fn key_id(&self) -> Digest {
        self.key_id
    }

    /// The conditions as the list wrote them; empty if there are none.
    pub fn options(&self) -> &str {
        &self.conditions.text
    }

    pub(super) fn public_key(&self) -> Option<PublicKey> {
        match &self.key {
            Key::Public(key) => Some(key.clone()),
            Key::Id(_) => None,
        }
    }

    /// Checks that this entry allows its key to sign in `context`, and returns the name to show.
    pub(super) fn check(
        &self,
        context: &SigningContext<'_>,
    ) -> Result<Option<String>, UntrustedReason> {
        if let Some(patterns) = &self.conditions.namespaces
            && !matches_list(patterns, context.namespace)
        {
            return Err(UntrustedReason::Namespace(context.namespace.to_owned()));
        }
        if let Some(issuer) = context.issuer
            && !matches_list(&self.principals, issuer)
        {
            return Err(UntrustedReason::Issuer(issuer.to_owned()));
        }
        if let Some(start) = self.conditions.valid_after
            && context.time < start
        {
            return Err(UntrustedReason::NotYetValid(start));
        }
        if let Some(end) = self.conditions.valid_before
            && context.time > end
        {
            return Err(UntrustedReason::Retired(end));
        }
        Ok(self.name_to_show(context.issuer).map(str::to_owned))
    }

    /// The issuer is the signer's own claim, so it is shown as their name only if the list has it
    /// letter for letter. Matching a pattern such as `*@example.com` is not enough.
    fn name_to_show<'a>(&'a self, issuer: Option<&'a str>) -> Option<&'a str> {
        if let Some(issuer) = issuer
            && self.principals.split(',').any(|name| name == issuer)
        {
            return Some(issuer);
        }
        if self.principals == "*" {
            return None;
        }
        Some(self.name().unwrap_or(&self.principals))
    }
}

impl fmt::Display for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" ", self.principals)?;
        if !self.options().is_empty() {
            write!(f, "{} ", self.options())?;
        }
        f.write_str(&self.key.in_list())
    }
}

/// OpenSSH's pattern lists: one pattern must match, and no pattern that starts with `!` may.
fn matches_list(patterns: &str, text: &str) -> bool {
    let mut has_match = false;
    for pattern in patterns.split(',') {
        match pattern.strip_prefix('!') {
            Some(negated) if WildMatch::new(negated).matches(text) => return false,
            Some(_) => {}
            None => has_match |= WildMatch::new(pattern).matches(text),
        }
    }
    has_match
}
