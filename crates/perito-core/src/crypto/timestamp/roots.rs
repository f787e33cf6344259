//! The certificates at which a path may end.

use std::sync::LazyLock;

use crate::crypto::x509::certificate::Certificate;

/// See `roots/README.md` for where they come from.
const BUILT_IN: [&[u8]; 4] = [
    include_bytes!("../../../roots/digicert-trusted-root-g4.pem"),
    include_bytes!("../../../roots/globalsign-root-r6.pem"),
    include_bytes!("../../../roots/identrust-commercial-root-1.pem"),
    include_bytes!("../../../roots/usertrust-rsa.pem"),
];

/// FreeTSA's tokens carry its root, so the fingerprint is enough.
const FREETSA_ROOT: &str = "a6379e7cecc05faa3cbf076013d745e327bbbaa38c0b9af22469d4701d18aabc";

static ROOTS: LazyLock<Vec<Certificate>> = LazyLock::new(|| {
    BUILT_IN
        .into_iter()
        .flat_map(Certificate::read_all)
        .flatten()
        .collect()
});

/// The built-in roots, the receiver's self-signed certificates, and a pinned root that a token carries.
/// Any other root inside a token is no anchor: whoever made the token put it there.
pub(super) fn among<'c>(
    receivers: &'c [Certificate],
    in_token: &'c [Certificate],
) -> Vec<&'c Certificate> {
    let chosen = receivers
        .iter()
        .filter(|certificate| certificate.is_self_signed());
    let pinned = in_token
        .iter()
        .filter(|certificate| certificate.fingerprint().to_string() == FREETSA_ROOT);
    ROOTS.iter().chain(chosen).chain(pinned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_roots_are_the_documented_ones() {
        let documented = include_str!("../../../roots/README.md");
        assert_eq!(ROOTS.len(), BUILT_IN.len());
        for root in ROOTS.iter() {
            assert!(
                root.is_self_signed() && documented.contains(&root.fingerprint().to_string()),
                "{}",
                root.name()
            );
        }
        assert!(documented.contains(FREETSA_ROOT));
    }
}
