//! OpenSSH's allowed-signers format (ssh-keygen(1)), where a key id may stand in for the key.

use perito_encoding::js_regex::pattern;
use perito_encoding::text::{plural, quote};
use perito_encoding::time::{self, Timestamp};
use perito_encoding::{limits, wrong_file};

use super::error::TrustError;
use super::key_formats::{Key, is_openssh_key_type};
use super::signer::{Conditions, Signer};

/// The contents of an allowed-signers file.
#[derive(Clone, Debug, Default)]
pub struct SignerList {
    /// One for each usable line.
    pub signers: Vec<Signer>,
    /// Warnings about the other lines: one for each of the first few, then one that counts the rest.
    pub ignored: Vec<String>,
}

const LAYOUT: &str = "A line is: principals, any options, then a key or a key id.";

/// Why a line of a signer list cannot be used.
#[derive(Debug, thiserror::Error)]
enum LineError {
    #[error("{LAYOUT}")]
    Layout,
    #[error("An option stands where the principals belong. {LAYOUT}")]
    OptionAsPrincipal,
    #[error("It is for SSH certificates, which Perito does not read.")]
    CertificateAuthority,
    #[error("The option {} is unknown.", quote(.0))]
    UnknownOption(String),
    #[error("The option {} is given twice.", quote(.0))]
    RepeatedOption(String),
    #[error("The date {} is not of the form YYYYMMDD[HHMM[SS]].", quote(.0))]
    Date(String),
    #[error(transparent)]
    Key(#[from] TrustError),
}

impl SignerList {
    /// Reads a list. As in OpenSSH, a line that cannot be used does not spoil the others.
    pub fn parse(text: &str) -> Result<Self, TrustError> {
        if !text.trim().is_empty()
            && let Some(cause) = wrong_file::likely_cause(text)
        {
            return Err(TrustError::Misfiled(cause));
        }
        let mut list = Self::default();
        let mut unreported = 0;
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            match parse_line(line) {
                Ok(signer) => list.signers.push(signer),
                Err(reason) if list.ignored.len() < limits::SIGNER_LIST_WARNINGS => {
                    let warning = format!("Line {number} trusts nobody. {reason}");
                    list.ignored.push(warning);
                }
                Err(_) => unreported += 1,
            }
        }
        if unreported > 0 {
            let more = plural(unreported, "more line");
            list.ignored.push(format!("And {more} cannot be used."));
        }
        Ok(list)
    }
}

fn parse_line(line: &str) -> Result<Signer, LineError> {
    // Written out again as the first line of a list, a line with NULs would be taken for UTF-16.
    if line.contains('\0') {
        return Err(LineError::Layout);
    }
    let mut fields = split_outside_quotes(line, char::is_whitespace).peekable();
    let principals = fields.next().ok_or(LineError::Layout)?;
    // If the principals were left out, an option would be read as a name and would restrict nothing.
    let option = pattern!(
        r#"(?i)(?:^|,)"?(?:(?:namespaces|valid-after|valid-before)=|cert-authority"?(?:,|$))"#
    );
    if option.is_in(principals) {
        return Err(LineError::OptionAsPrincipal);
    }
    let is_hex = |field: &str| field.bytes().all(|byte| byte.is_ascii_hexdigit());
    let options = fields
        .next_if(|field| !is_openssh_key_type(field) && !is_hex(field))
        .unwrap_or_default();
    let key = match fields.next() {
        Some(key_type) if is_openssh_key_type(key_type) => {
            Key::from_openssh(key_type, fields.next().ok_or(LineError::Layout)?)?
        }
        Some(id) if is_hex(id) => Key::from_id(id)?,
        _ => return Err(LineError::Layout),
    };
    let conditions = parse_options(options)?;
    Ok(Signer::new(principals.replace('"', ""), conditions, key))
}

fn parse_options(options: &str) -> Result<Conditions, LineError> {
    let mut conditions = Conditions {
        text: options.to_owned(),
        ..Conditions::default()
    };
    for option in split_outside_quotes(options, |character| character == ',') {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let value = value.trim_matches('"');
        match name.to_ascii_lowercase().as_str() {
            "namespaces" => set_once(&mut conditions.namespaces, name, value.to_owned())?,
            "valid-after" => set_once(&mut conditions.valid_after, name, parse_date(value)?)?,
            "valid-before" => set_once(&mut conditions.valid_before, name, parse_date(value)?)?,
            "cert-authority" => return Err(LineError::CertificateAuthority),
            _ => return Err(LineError::UnknownOption(name.to_owned())),
        }
    }
    Ok(conditions)
}

fn set_once<T>(option: &mut Option<T>, name: &str, value: T) -> Result<(), LineError> {
    if option.is_some() {
        return Err(LineError::RepeatedOption(name.to_owned()));
    }
    *option = Some(value);
    Ok(())
}

/// Reads `YYYYMMDD[HHMM[SS]][Z]`. OpenSSH takes a date without the `Z` as local time. Here it is
/// always UTC, so that a list means the same on every machine.
fn parse_date(value: &str) -> Result<Timestamp, LineError> {
    let digits = value.strip_suffix(['Z', 'z']).unwrap_or(value);
    if matches!(digits.len(), 8 | 12 | 14)
        && let Some(date) = time::from_digits(&format!("{digits:0<14}"))
    {
        return Ok(date);
    }
    Err(LineError::Date(value.to_owned()))
}

fn split_outside_quotes(
    text: &str,
    is_separator: impl Fn(char) -> bool,
) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let at_separator = move |character| {
        if character == '"' {
            is_quoted = !is_quoted;
        }
        !is_quoted && is_separator(character)
    };
    text.split(at_separator).filter(|field| !field.is_empty())
}
