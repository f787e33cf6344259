//! OpenSSH's allowed-signers format (ssh-keygen(1)), where a key id may stand in for the key.

use std::fmt;

use wildmatch::WildMatch;

use super::key_formats::{Key, is_openssh_key_type};
use super::{SigningContext, TrustError, UntrustedReason};
use crate::crypto::digest::Digest;
use crate::crypto::key::PublicKey;
use crate::encoding::js_regex::pattern;
use crate::encoding::text::quote;
use crate::encoding::time::{self, Timestamp};
use crate::encoding::wrong_file;

/// One key that the receiver trusts, with any conditions. It displays as a line of a signer list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signer {
    principals: String,
    /// The options as written.
    options: String,
    conditions: Conditions,
    key: Key,
    key_id: Digest,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Conditions {
    namespaces: Option<String>,
    valid_after: Option<Timestamp>,
    valid_before: Option<Timestamp>,
}

/// The contents of an allowed-signers file.
#[derive(Clone, Debug, Default)]
pub struct SignerList {
    /// One for each usable line.
    pub signers: Vec<Signer>,
    /// For each other line, why it trusts nobody.
    pub ignored: Vec<String>,
}

impl SignerList {
    /// Reads a list. As in OpenSSH, a line that cannot be used does not spoil the others.
    pub fn parse(text: &str) -> Result<Self, TrustError> {
        if let Some(cause) = wrong_file::likely_cause(text).filter(|_| !text.trim().is_empty()) {
            return Err(TrustError::Misfiled(cause));
        }
        let mut list = Self::default();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            match Signer::from_line(line) {
                Ok(signer) => list.signers.push(signer),
                Err(reason) => list
                    .ignored
                    .push(format!("Line {number} trusts nobody. {reason}")),
            }
        }
        Ok(list)
    }
}

impl Signer {
    /// Trusts a key for everything: a key id, or a base64, OpenSSH or PEM public key.
    pub fn from_key(text: &str) -> Result<Self, TrustError> {
        Ok(Self::new("*", "", Conditions::default(), Key::parse(text)?))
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

    /// SHA-256 of the raw key.
    pub fn key_id(&self) -> Digest {
        self.key_id
    }

    /// The conditions as the list wrote them; empty if there are none.
    pub fn options(&self) -> &str {
        &self.options
    }

    pub(super) fn public_key(&self) -> Option<PublicKey> {
        match self.key {
            Key::Public(key) => Some(key),
            Key::Id(_) => None,
        }
    }

    /// Whether this entry lets its key sign on this occasion, and if so under what name.
    pub(super) fn admits(
        &self,
        context: &SigningContext<'_>,
    ) -> Result<Option<String>, UntrustedReason> {
        let Conditions {
            namespaces,
            valid_after,
            valid_before,
        } = &self.conditions;
        if namespaces
            .as_ref()
            .is_some_and(|patterns| !matches_list(patterns, context.namespace))
        {
            return Err(UntrustedReason::Namespace(context.namespace.to_owned()));
        }
        if let Some(issuer) = context
            .issuer
            .filter(|issuer| !matches_list(&self.principals, issuer))
        {
            return Err(UntrustedReason::Issuer(quote(issuer)));
        }
        if let Some(start) = valid_after.filter(|start| context.time < *start) {
            return Err(UntrustedReason::NotYetValid(time::readable(start)));
        }
        if let Some(end) = valid_before.filter(|end| context.time > *end) {
            return Err(UntrustedReason::Retired(time::readable(end)));
        }
        // An issuer is the signer's own claim. It is their name only where the list spells it out.
        let listed_issuer = context
            .issuer
            .filter(|issuer| self.principals.split(',').any(|name| name == *issuer));
        let pattern = Some(self.principals.as_str()).filter(|principals| *principals != "*");
        Ok(listed_issuer.or(self.name()).or(pattern).map(str::to_owned))
    }

    fn new(principals: &str, options: &str, conditions: Conditions, key: Key) -> Self {
        Self {
            principals: principals.to_owned(),
            options: options.to_owned(),
            conditions,
            key,
            key_id: key.id(),
        }
    }

    fn from_line(line: &str) -> Result<Self, String> {
        const LAYOUT: &str = "A line is: principals, any options, then a key or a key id.";
        let mut fields = split_outside_quotes(line, char::is_whitespace).peekable();
        let principals = fields
            .next()
            .filter(|_| !line.contains('\0'))
            .ok_or(LAYOUT)?;
        // Taken for a name, an option would restrict nothing.
        if pattern!(
            r#"(?i)(?:^|,)"?(?:(?:namespaces|valid-after|valid-before)=|cert-authority"?(?:,|$))"#
        )
        .is_in(principals)
        {
            return Err(format!(
                "An option stands where the principals belong. {LAYOUT}"
            ));
        }
        let starts_key = |field: &str| {
            is_openssh_key_type(field) || field.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let options = fields
            .next_if(|field| !starts_key(field))
            .unwrap_or_default();
        let key = match fields
            .next()
            .filter(|field| starts_key(field))
            .ok_or(LAYOUT)?
        {
            key_type if is_openssh_key_type(key_type) => {
                Key::from_openssh(key_type, fields.next().ok_or(LAYOUT)?)
            }
            id => Key::parse(id),
        };
        let key = key.map_err(|error| error.to_string())?;
        Ok(Self::new(
            &principals.replace('"', ""),
            options,
            Conditions::parse(options)?,
            key,
        ))
    }
}

impl fmt::Display for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = if self.options.is_empty() { "" } else { " " };
        write!(
            f,
            "\"{}\" {}{gap}{}",
            self.principals,
            self.options,
            self.key.in_list()
        )
    }
}

impl Conditions {
    fn parse(options: &str) -> Result<Self, String> {
        let mut conditions = Self::default();
        for option in split_outside_quotes(options, |character| character == ',') {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let value = value.trim_matches('"');
            let repeated = match name.to_ascii_lowercase().as_str() {
                "namespaces" => conditions.namespaces.replace(value.to_owned()).is_some(),
                "valid-after" => conditions.valid_after.replace(parse_date(value)?).is_some(),
                "valid-before" => conditions
                    .valid_before
                    .replace(parse_date(value)?)
                    .is_some(),
                "cert-authority" => {
                    return Err("It is for SSH certificates, which Perito does not read.".into());
                }
                _ => return Err(format!("The option {} is unknown.", quote(name))),
            };
            if repeated {
                return Err(format!("The option {} is given twice.", quote(name)));
            }
        }
        Ok(conditions)
    }
}

/// `YYYYMMDD[HHMM[SS]][Z]`. Without the `Z` it is still UTC, so that a list means the same everywhere.
fn parse_date(value: &str) -> Result<Timestamp, String> {
    let digits = value.strip_suffix(['Z', 'z']).unwrap_or(value);
    let date =
        matches!(digits.len(), 8 | 12 | 14).then(|| time::from_digits(&format!("{digits:0<14}")));
    date.flatten().ok_or_else(|| {
        format!(
            "The date {} is not of the form YYYYMMDD[HHMM[SS]].",
            quote(value)
        )
    })
}

fn split_outside_quotes(
    text: &str,
    is_separator: impl Fn(char) -> bool,
) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let at_separator = move |character| {
        quoted ^= character == '"';
        !quoted && is_separator(character)
    };
    text.split(at_separator).filter(|field| !field.is_empty())
}

/// OpenSSH's pattern lists: one pattern must match, and no negated one may.
fn matches_list(patterns: &str, text: &str) -> bool {
    let matches = |pattern| WildMatch::new(pattern).matches(text);
    let (negated, plain): (Vec<_>, Vec<_>) = patterns
        .split(',')
        .partition(|pattern| pattern.starts_with('!'));
    plain.into_iter().any(matches)
        && !negated
            .into_iter()
            .filter_map(|pattern| pattern.get(1..))
            .any(matches)
}
