//! The chain and the signature, which are what Proctor's own verifier checks.

use std::borrow::Cow;

use der::Decode;
use perito_encoding::base64;
use perito_encoding::digest::Digest;
use perito_encoding::json::{Json, MemberOrder};
use perito_encoding::text::sentence;
use x509_cert::spki::SubjectPublicKeyInfoRef;

use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::Checklist;
use crate::crypto::key::PublicKey;
use crate::crypto::signed::{Signed, SignedContent};

/// A whole receipt, as parsed JSON.
pub struct ReceiptJson<'a>(pub Json<'a>);

impl SignedContent for ReceiptJson<'_> {
    /// Proctor signs `JSON.stringify` of the receipt without its `signed` member.
    fn message(&self) -> Vec<Cow<'_, [u8]>> {
        let mut text = String::new();
        let mut append = |piece: &str| text.push_str(piece);
        self.0
            .stringify_without("signed", MemberOrder::JavaScript, &mut append);
        vec![Cow::Owned(text.into())]
    }
}

pub fn check_signature<'a>(
    receipt: Json<'a>,
    checklist: &mut Checklist,
) -> Signed<ReceiptJson<'a>> {
    const CODE: CheckCode = CheckCode::Signature;

    let mut signed = Signed::unsigned(ReceiptJson(receipt));
    let member = receipt.get("signed");
    if !member.exists() {
        checklist.record(Check::warn(
            CheckCode::Unsigned,
            "It is unsigned, so a consistent rewrite, or a signature taken off, would not show.",
        ));
        return signed;
    }
    let [Some(spki), Some(signature)] = member
        .pick(["publicKey", "signature"])
        .map(|value| base64::decode(&value.as_str()?))
    else {
        checklist.record(Check::fail_at(
            CODE,
            "/signed",
            "lacks a key and a signature in base64.",
        ));
        return signed;
    };
    // Proctor takes the algorithm from the key itself, and ignores the member `algorithm`.
    let Some(raw_key) = PublicKey::bytes_in_spki(&spki) else {
        if SubjectPublicKeyInfoRef::from_der(&spki).is_ok() {
            checklist.leave_open(
                CODE,
                "It is signed with a key that is not Ed25519, which is unsupported.",
            );
        } else {
            checklist.record(Check::fail_at(
                CODE,
                "/signed/publicKey",
                "is not a public key.",
            ));
        }
        return signed;
    };
    let (mut verifier, _) = signed.verifier();
    checklist.record(
        match PublicKey::from_bytes(raw_key).and_then(|key| verifier.verify(&key, &signature)) {
            Ok(()) => Check::pass(CODE, "The Ed25519 signature holds."),
            Err(error) => Check::fail(CODE, sentence(error) + order_hint(receipt, "schemaVersion"))
                .at("/signed"),
        },
    );
    signed
}

/// The chain is made of plain hashes. It shows damage and careless edits, but anyone can rebuild it.
pub fn check_chain(ledger: Json<'_>) -> Check {
    const CODE: CheckCode = CheckCode::Chain;

    let mut links = ledger.get("chain").items();
    for (member, expected) in chain_links(ledger) {
        let link = links.next().unwrap_or_default();
        if !link.is(&expected) {
            let problem = format!(
                "does not match the chain: its link would be {expected}, and is {}.{}",
                link.describe(),
                order_hint(ledger, "runId")
            );
            return Check::fail_at(CODE, &member, problem);
        }
    }
    match links.next() {
        Some(_) => Check::fail_at(
            CODE,
            "/ledger/chain",
            "has more links than there are records.",
        ),
        None => Check::pass(
            CODE,
            "The command, the changes and the transcript match the chain.",
        ),
    }
}

/// Each link that the chain must have, with the member that it covers.
pub fn chain_links(ledger: Json<'_>) -> impl Iterator<Item = (String, String)> {
    let [commands, mutations, transcript] = ledger.pick(["commands", "mutations", "transcript"]);
    let records_of = |name: &'static str, list| {
        Json::items(list)
            .enumerate()
            .map(move |(index, record)| (format!("/ledger/{name}/{index}"), record.stringify()))
    };
    let last_record = (
        "/ledger/transcript".to_owned(),
        format!(
            r#"{{"transcriptHash":"{}"}}"#,
            Digest::of(&*transcript.text())
        ),
    );
    let records = records_of("commands", commands)
        .chain(records_of("mutations", mutations))
        .chain([last_record]);
    let mut link = "0".repeat(64);
    records.map(move |(member, record)| {
        link = Digest::of(format!("{link}:{record}")).to_string();
        (member, link.clone())
    })
}

/// Proctor hashes members in the order in which they are written, and always writes `first_name`
/// first. If that member comes later, a tool has probably sorted the file.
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
