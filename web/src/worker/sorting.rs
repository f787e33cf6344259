//! Finds out what each new file is for.

use perito_core::{Certificate, FileKind, Signer, SignerList, TrustError, text};

use super::reading::{self, Host};
use crate::protocol::{FileRef, Origin, Purpose, Trusted};

pub fn purpose(host: &impl Host, file: &FileRef) -> Purpose {
    // What cannot be read goes on as evidence, so that the failure is reported.
    let Ok(head) = reading::read(host, file, FileKind::HEAD_BYTES, |_| {}) else {
        return Purpose::Evidence;
    };
    match (FileKind::of(&file.name, &head), file.origin) {
        (FileKind::Evidence | FileKind::Ledger, Origin::Comparison) => Purpose::Ledger,
        (_, Origin::Comparison) => Purpose::Other,
        (FileKind::Certificates(certificates), _) => {
            Purpose::Trust(certificates.iter().map(certificate).collect(), Vec::new())
        }
        (FileKind::Signers, _) | (FileKind::Other, Origin::Trust) => {
            signers(file, &text::decode(&head))
                .unwrap_or_else(|error| Purpose::Trust(Vec::new(), vec![error.to_string()]))
        }
        (_, Origin::Trust) => Purpose::Trust(
            Vec::new(),
            vec!["This is no key, signer list or certificate.".into()],
        ),
        (FileKind::Evidence, _) => Purpose::Evidence,
        (FileKind::Ledger, _) => Purpose::Ledger,
        (FileKind::Signature, _) => Purpose::Signature,
        (FileKind::Other, _) => Purpose::Other,
    }
}

fn certificate(certificate: &Certificate) -> Trusted {
    Trusted::Certificate {
        name: certificate.name(),
        fingerprint: certificate.fingerprint(),
        der: certificate.der().to_vec(),
    }
}

fn signers(file: &FileRef, text: &str) -> Result<Purpose, TrustError> {
    let list = SignerList::parse(text)?;
    let (signers, remarks) = match Signer::from_key(text) {
        _ if !list.signers.is_empty() => (list.signers, list.ignored),
        Ok(signer) => (vec![signer], Vec::new()),
        Err(TrustError::NotAKey | TrustError::Misfiled(_)) => {
            return Ok(Purpose::Trust(
                vec![Trusted::EmptyList(file.name.clone())],
                list.ignored,
            ));
        }
        Err(error) => return Err(error),
    };
    Ok(Purpose::Trust(
        signers
            .iter()
            .map(|signer| Trusted::Signer(signer.to_string()))
            .collect(),
        remarks,
    ))
}
