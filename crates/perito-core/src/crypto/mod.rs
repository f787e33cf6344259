//! Keys, digests, signature formats, certificates and timestamps.

pub(crate) mod digest;
pub(crate) mod dsse;
pub(crate) mod ecdsa_rsa;
pub(crate) mod intoto;
pub(crate) mod key;
pub(crate) mod openssh;
pub(crate) mod signed;
pub(crate) mod sshsig;
pub(crate) mod timestamp;
pub(crate) mod x509;
