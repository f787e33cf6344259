//! X.509 certificates and certificate paths (RFC 5280).

pub(crate) mod algorithm;
pub(crate) mod asn1;
pub mod certificate;
pub mod fulcio;
pub(crate) mod key_material;
pub(crate) mod name;
pub(crate) mod path;
pub(crate) mod sct;
pub mod store;
