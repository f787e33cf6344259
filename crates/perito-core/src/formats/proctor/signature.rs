//! The chain and the signature: what Proctor's own verifier checks.

use crate::crypto::digest::{Digest, Hasher};
use crate::crypto::key::PublicKey;
use crate::encoding::base64;
use crate::encoding::json::Json;
use crate::encoding::text::sentence;
use crate::formats::result::Examined;
use crate::report::{Check, CheckCode};

pub(super) fn check(receipt: Json<'_>, examined: &mut Examined) {
    examined.checks.push(check_chain(receipt.get("ledger")));
    let signed = receipt.get("signed");
    if !signed.exists() {
        let message =
            "It is unsigned, so a consistent rewrite, or a signature taken off, would not show.";
        return examined
            .checks
            .push(Check::warn(CheckCode::Unsigned, message));
    }
    let [key, signature] = signed
        .pick(["publicKey", "signature"])
        .map(|value| base64::decode(&value.as_str()?));
    let (Some(key), Some(signature)) = (key, signature) else {
        return examined.checks.push(Check::fail_at(
            CheckCode::Signature,
            "/signed",
            "lacks a key and a signature in base64.",
        ));
    };
    // Proctor goes by the key's own type, whatever `algorithm` says.
    let Some(raw_key) = PublicKey::bytes_in_spki(&key) else {
        return match <x509_cert::spki::SubjectPublicKeyInfoRef<'_> as der::Decode>::from_der(&key) {
            Ok(_) => examined.leave_open(
                CheckCode::Signature,
                "It is signed with a key that is not Ed25519, which is unsupported.".into(),
            ),
            Err(_) => examined.checks.push(Check::fail_at(
                CheckCode::Signature,
                "/signed/publicKey",
                "is not a public key.",
            )),
        };
    };
    let message = receipt.stringify_without("signed");
    match PublicKey::from_bytes(raw_key)
        .and_then(|key| key.verify(&[message.as_bytes()], &signature))
    {
        Ok(signed_by) => {
            examined.signatures.push(signed_by);
            examined.checks.push(Check::pass(
                CheckCode::Signature,
                "The Ed25519 signature holds.",
            ));
        }
        Err(error) => examined.checks.push(
            Check::fail(
                CheckCode::Signature,
                sentence(error) + order_hint(receipt, "schemaVersion"),
            )
            .at("/signed"),
        ),
    }
}

/// The chain has no key. It shows damage and careless edits, but anyone can rebuild it.
fn check_chain(ledger: Json<'_>) -> Check {
    let [commands, mutations, transcript, chain] =
        ledger.pick(["commands", "mutations", "transcript", "chain"]);
    let listed = |name, list| {
        Json::items(list)
            .enumerate()
            .map(move |(index, record)| (format!("/ledger/{name}/{index}"), record.stringify()))
    };
    let closing = (
        "/ledger/transcript".to_owned(),
        format!(
            r#"{{"transcriptHash":"{}"}}"#,
            Digest::of(&*transcript.text())
        ),
    );
    let (mut links, mut previous) = (chain.items(), "0".repeat(64));
    for (member, record) in listed("commands", commands)
        .chain(listed("mutations", mutations))
        .chain([closing])
    {
        let mut hasher = Hasher::default();
        [&previous, ":", &record]
            .into_iter()
            .for_each(|piece| hasher.update(piece));
        previous = hasher.finish().to_string();
        let link = links.next().unwrap_or_default();
        if !link.is(&previous) {
            let problem = format!(
                "does not match the chain: its link would be {previous}, and is {}.{}",
                link.describe(),
                order_hint(ledger, "runId")
            );
            return Check::fail_at(CheckCode::Chain, &member, problem);
        }
    }
    match links.next() {
        Some(_) => Check::fail_at(
            CheckCode::Chain,
            "/ledger/chain",
            "has more links than there are records.",
        ),
        None => Check::pass(
            CheckCode::Chain,
            "The command, the changes and the transcript match the chain.",
        ),
    }
}

/// Proctor hashes members in written order, and always writes `first_name` first.
fn order_hint(object: Json<'_>, first_name: &str) -> &'static str {
    if object
        .members()
        .skip(1)
        .any(|(name, _)| name.is(first_name))
    {
        " Its members are not in Proctor's order, so a tool has probably sorted or rewritten them. Get the original file."
    } else {
        ""
    }
}
