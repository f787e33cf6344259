//! Keys, signature formats, certificates and timestamps.

pub mod dsse;
pub mod ecdsa_rsa;
pub mod intoto;
pub mod key;
pub mod openssh;
pub mod signed;
pub mod sshsig;
pub mod timestamp;
pub mod x509;
