//! X.509 certificates and certificate paths (RFC 5280).

pub(crate) mod algorithm;
pub(crate) mod asn1;
pub(crate) mod certificate;
pub(crate) mod fulcio;
pub(crate) mod key_material;
pub(crate) mod name;
pub(crate) mod path;
pub(crate) mod sct;
pub(crate) mod store;
