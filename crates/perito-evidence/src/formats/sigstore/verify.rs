//! The checks on a bundle, in order: its file, its signature, and then its proofs.

use std::borrow::Cow;

use der::Encode;
use perito_encoding::format::Format;
use perito_encoding::time::Timestamp;

use super::bundle::Material;
use super::error::BundleError;
use super::log_body::{SignedThing, Signing};
use super::proofs::Proven;
use crate::check::{Check, Status};
use crate::check_code::CheckCode;
use crate::checklist::{Checked, Checklist, Inconclusive};
use crate::crypto::dsse::Payload;
use crate::crypto::intoto::Subject;
use crate::crypto::key::PublicKey;
use crate::crypto::signed::{MessageDigest, Signed, SignedBy};
use crate::crypto::x509::algorithm::Hash;
use crate::trust::Trust;

const REQUIRED: [CheckCode; 3] = [CheckCode::Bundle, CheckCode::Signature, CheckCode::LogEntry];
const REQUIRED_OF_A_CERTIFICATE: [CheckCode; 3] = [
    CheckCode::SigningTime,
    CheckCode::Certificate,
    CheckCode::CertificateTransparency,
];

/// The result for a bundle that could not be read.
pub(crate) fn refuse<W>(error: &BundleError) -> Checked<W> {
    let mut checklist = Checklist::new(Format::SigstoreBundle, REQUIRED);
    record_error(error, &mut checklist);
    checklist.finish(Signed::unsigned(None))
}

/// Checks a bundle that holds an envelope. The caller goes on with the checks of its payload.
pub(crate) fn check_envelope(
    payload: Payload,
    material: &Material,
    trust: &Trust,
    now: Timestamp,
) -> (Checklist, Signed<Payload>) {
    let mut checklist = start(material);
    let mut signed = Signed::unsigned(payload);
    let outcome = keys_to_try(material, trust).and_then(|keys| {
        signed
            .verifier()
            .0
            .verify_with_any(&keys, &material.signature);
        let content = SignedThing::Envelope(signed.content());
        check_proofs(
            content,
            signed.signatures(),
            material,
            trust,
            now,
            &mut checklist,
        )
    });
    if let Err(error) = outcome {
        record_error(&error, &mut checklist);
    }
    (checklist, signed)
}

/// Checks a bundle that signs a file. Without the file, it checks the signature on the stated digest.
pub(crate) fn check_message(
    stated: Option<MessageDigest>,
    file: Option<&[u8]>,
    material: &Material,
    trust: &Trust,
    now: Timestamp,
) -> Checked<Subject> {
    let mut checklist = start(material);
    let digest = match digest_to_check(stated, file) {
        Ok(digest) => digest,
        Err(error) => {
            record_error(&error, &mut checklist);
            return checklist.finish(Signed::unsigned(None));
        }
    };
    if file.is_some() {
        checklist.record(Check::pass(
            CheckCode::Artifact,
            "The bundle is for this very file.",
        ));
    }
    let mut signed = Signed::unsigned(digest);
    let outcome = keys_to_try(material, trust).and_then(|keys| {
        signed
            .verifier()
            .0
            .verify_digest_with_any(&keys, &material.signature);
        let content = SignedThing::Message(signed.content());
        check_proofs(
            content,
            signed.signatures(),
            material,
            trust,
            now,
            &mut checklist,
        )
    });
    if let Err(error) = outcome {
        record_error(&error, &mut checklist);
    }
    checklist.finish(signed.map(|digest| Some(subject_with(&digest))))
}

fn start(material: &Material) -> Checklist {
    let mut required = REQUIRED.to_vec();
    if material.certificate.is_some() {
        required.extend(REQUIRED_OF_A_CERTIFICATE);
    }
    let mut checklist = Checklist::new(Format::SigstoreBundle, required);
    checklist.record(Check::pass(
        CheckCode::Bundle,
        "It is a well-formed Sigstore bundle.",
    ));
    checklist
}

fn digest_to_check(
    stated: Option<MessageDigest>,
    file: Option<&[u8]>,
) -> Result<MessageDigest, BundleError> {
    let Some(file) = file else {
        return stated.ok_or(BundleError::NeedsFile);
    };
    let hash = stated.as_ref().map_or(Hash::Sha256, |stated| stated.hash);
    let value = hash.of(file);
    match stated {
        Some(stated) if stated.value != value => Err(BundleError::OtherFile {
            signed: hex::encode(stated.value),
            found: hex::encode(value),
        }),
        _ => Ok(MessageDigest { hash, value }),
    }
}

/// The certificate's key, or else the keys that the receiver named.
fn keys_to_try<'a>(
    material: &Material,
    trust: &'a Trust,
) -> Result<Cow<'a, [PublicKey]>, BundleError> {
    let Some(certificate) = &material.certificate else {
        return Ok(Cow::Borrowed(trust.public_keys()));
    };
    let spki = certificate.key().to_der().unwrap_or_default();
    match PublicKey::from_spki(&spki) {
        Ok(key) => Ok(Cow::Owned(vec![key])),
        Err(_) => Err(BundleError::UnsupportedAlgorithm("a kind of key")),
    }
}

/// Records whether the signature held, and if it did, checks the rest.
fn check_proofs(
    content: SignedThing<'_>,
    signatures: &[SignedBy],
    material: &Material,
    trust: &Trust,
    now: Timestamp,
    checklist: &mut Checklist,
) -> Result<(), BundleError> {
    let Some(signed_by) = signatures.first() else {
        if material.certificate.is_some() {
            return Err(BundleError::Signature);
        }
        let problem = if trust.public_keys().is_empty() {
            let reason = "This bundle has no certificate, and does not carry its key. Name the signer's whole public key.";
            Inconclusive::Unsupported(reason.to_owned())
        } else {
            Inconclusive::NoNamedKeyVerifies
        };
        checklist.record(Check::new(
            CheckCode::Signature,
            Status::Skipped,
            problem.to_string(),
        ));
        checklist.set_key_problem(problem);
        return Ok(());
    };
    let key = signed_by.key();
    let message = format!("The bundle's {} signature holds.", key.algorithm_name());
    checklist.record(Check::pass(CheckCode::Signature, message));
    let signing = Signing {
        content,
        signature: signed_by.signature(),
        key,
        certificate: material.certificate.as_ref(),
    };
    Proven::under_any(trust.sigstore_roots(), material, signing, now)?.record(checklist);
    Ok(())
}

fn record_error(error: &BundleError, checklist: &mut Checklist) {
    if error.is_inconclusive() {
        checklist.leave_open(error.code(), error.to_string());
    } else {
        checklist.record(Check::fail(error.code(), error.to_string()));
    }
}

fn subject_with(digest: &MessageDigest) -> Subject {
    let algorithm = match digest.hash {
        Hash::Sha1 => "sha1",
        Hash::Sha256 => "sha256",
        Hash::Sha384 => "sha384",
        Hash::Sha512 => "sha512",
    };
    Subject {
        name: None,
        digests: [(algorithm.to_owned(), hex::encode(&digest.value))].into(),
    }
}
