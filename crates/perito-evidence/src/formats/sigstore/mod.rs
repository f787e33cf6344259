//! Sigstore bundles (github.com/sigstore/protobuf-specs), verified offline against a trusted root.

mod bundle;
mod certificate;
mod checkpoint;
mod error;
mod log_body;
mod log_entry;
mod merkle;
mod proofs;
mod protobuf;
mod verify;
mod wrappers;

pub(crate) use self::bundle::{Bundle, Content, is_bundle, members_read};
pub(crate) use self::error::BundleError;
pub(crate) use self::verify::{check_envelope, check_message, refuse};
pub(crate) use self::wrappers::{COLLECTION_MEMBERS, is_collection, read_collection};
