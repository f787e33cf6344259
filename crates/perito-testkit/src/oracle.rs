//! An independent answer to "did this key sign this content?", for property tests and fuzzing.
//!
//! Ed25519 signatures are deterministic, so the oracle signs the file's content again and looks for
//! that signature in the file. It shares no code with a verifier, not even a signature check.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;
use ssh_key::{HashAlg, SshSig};

use crate::Key;
use crate::dunstan::canonical;

/// What a verifier said of a file that it called `verified`.
pub struct Acceptance<'a> {
    /// The name of the format that it was read as.
    pub format: &'a str,
    /// Whether the report warns of top-level members that were not read.
    pub warns_of_unread_members: bool,
}

/// Panics unless `key` signed the content that was accepted, and every other top-level member was
/// warned of. A file that is not plain JSON, such as one in UTF-16, is not judged.
pub fn assert_signed(
    file: &[u8],
    detached_signature: Option<&str>,
    key: &Key,
    accepted: &Acceptance<'_>,
) {
    let Ok(Value::Object(members)) = serde_json::from_slice(file) else {
        return;
    };
    let file = Value::Object(members.clone());
    let is_packet = accepted.format == "testigo-packet"
        && file.get("envelope").is_some()
        && file.get("publicKey").is_some();
    let is_envelope = ["payloadType", "payload", "signatures"]
        .iter()
        .all(|name| members.contains_key(*name));

    let (is_signed, members_read): (bool, Option<&[&str]>) = match accepted.format {
        "proctor-receipt" => (signed_receipt(&file, key), None),
        _ if is_packet => (
            signed_envelope(&file["envelope"], key),
            Some(&["format", "envelope", "publicKey", "timestamp"]),
        ),
        _ if is_envelope => (
            signed_envelope(&file, key),
            Some(&["payloadType", "payload", "signatures"]),
        ),
        "dunstan-record" => match (file["record"].as_str(), file["signature"].as_str()) {
            (Some(record), Some(signature)) => {
                let record: Value = serde_json::from_str(record).unwrap_or_default();
                (
                    signed_record(&record, signature, key),
                    Some(&["record", "signature"]),
                )
            }
            _ => (
                signed_record(&file, detached_signature.unwrap_or_default(), key),
                None,
            ),
        },
        _ => (false, None),
    };
    assert!(
        is_signed,
        "verified as {}, but the key did not sign it: {file}",
        accepted.format
    );
    if let Some(read) = members_read {
        let has_others = members.keys().any(|name| !read.contains(&name.as_str()));
        assert!(
            !has_others || accepted.warns_of_unread_members,
            "unsigned members passed without a warning: {file}"
        );
    }
}

fn signed_envelope(envelope: &Value, key: &Key) -> bool {
    let payload_type = envelope["payloadType"].as_str().unwrap_or_default();
    let payload = decode(envelope["payload"].as_str().unwrap_or_default());
    let header = format!(
        "DSSEv1 {} {payload_type} {} ",
        payload_type.len(),
        payload.len()
    );
    let expected = key.sign(&[header.as_bytes(), &payload].concat());
    let mut signatures = envelope["signatures"].as_array().into_iter().flatten();
    signatures.any(|signature| decode(signature["sig"].as_str().unwrap_or_default()) == expected)
}

fn signed_receipt(receipt: &Value, key: &Key) -> bool {
    let mut content = with_javascript_numbers(receipt.clone());
    let signed = content
        .as_object_mut()
        .unwrap()
        .shift_remove("signed")
        .unwrap_or_default();
    decode(signed["signature"].as_str().unwrap_or_default())
        == key.sign(content.to_string().as_bytes())
}

fn signed_record(record: &Value, signature: &str, key: &Key) -> bool {
    let message =
        SshSig::signed_data("dunstan-record", HashAlg::Sha512, &canonical(record)).unwrap();
    let after_header = signature
        .split_once("BEGIN SSH SIGNATURE-----")
        .map_or("", |(_, rest)| rest);
    let body = after_header
        .split_once("-----END")
        .map_or("", |(body, _)| body);
    decode(body).ends_with(&key.sign(&message))
}

/// JavaScript has one kind of number, and writes `1.0` as `1`.
fn with_javascript_numbers(value: Value) -> Value {
    match value {
        Value::Number(number) => match number.as_f64() {
            Some(float) if float.fract() == 0.0 => Value::from(float as i64),
            _ => Value::Number(number),
        },
        Value::Array(items) => items.into_iter().map(with_javascript_numbers).collect(),
        Value::Object(members) => members
            .into_iter()
            .map(|(name, member)| (name, with_javascript_numbers(member)))
            .collect(),
        other => other,
    }
}

/// Base64 in either alphabet, with or without padding and white space. Empty if it is not that.
fn decode(text: &str) -> Vec<u8> {
    let plain = text.replace('-', "+").replace('_', "/").replace(
        |character: char| character == '=' || character.is_whitespace(),
        "",
    );
    STANDARD_NO_PAD.decode(plain).unwrap_or_default()
}
