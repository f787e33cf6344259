//! Trust anchors: the certificates at which a path may end.

use std::sync::LazyLock;

use crate::crypto::x509::certificate::Certificate;
use crate::crypto::x509::store::CertificateStore;

/// See `roots/README.md` for where they come from.
const BUILT_IN: [&[u8]; 4] = [
    include_bytes!("../../../roots/digicert-trusted-root-g4.pem"),
    include_bytes!("../../../roots/globalsign-root-r6.pem"),
    include_bytes!("../../../roots/identrust-commercial-root-1.pem"),
    include_bytes!("../../../roots/usertrust-rsa.pem"),
];

/// FreeTSA's tokens carry its root, so the fingerprint is enough.
const FREETSA_ROOT: &str = "a6379e7cecc05faa3cbf076013d745e327bbbaa38c0b9af22469d4701d18aabc";

static ROOTS: LazyLock<CertificateStore> = LazyLock::new(|| {
    let mut store = CertificateStore::default();
    for file in BUILT_IN {
        for root in Certificate::read_all(file).unwrap_or_default() {
            store.add(root);
        }
    }
    store
});

pub(super) fn built_in() -> &'static CertificateStore {
    &ROOTS
}

/// Whether `certificate` is a built-in root, or a self-signed certificate that the receiver gave.
/// Being inside a token does not make a root an anchor, because the token's maker put it there.
pub(super) fn is_anchor(certificate: &Certificate, trusted: &CertificateStore) -> bool {
    let fingerprint = certificate.fingerprint();
    ROOTS.with_fingerprint(fingerprint).is_some()
        || fingerprint.to_string() == FREETSA_ROOT
        // The store's own copy remembers the answer from one token to the next.
        || trusted
            .with_fingerprint(fingerprint)
            .is_some_and(Certificate::is_self_signed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_roots_are_the_documented_ones() {
        let documented = include_str!("../../../roots/README.md");
        for file in BUILT_IN {
            let root = Certificate::read_all(file).unwrap().remove(0);
            let name = root.name();
            assert!(root.is_self_signed(), "{name}");
            assert!(is_anchor(&root, &CertificateStore::default()), "{name}");
            assert!(
                documented.contains(&root.fingerprint().to_string()),
                "{name}"
            );
        }
        assert!(documented.contains(FREETSA_ROOT));
    }
}
