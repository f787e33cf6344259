//! One module for each kind of evidence. A format knows no other format.

pub(crate) mod dsse;
pub(crate) mod dunstan;
pub(crate) mod proctor;
pub(crate) mod result;
pub(crate) mod sigstore;
pub(crate) mod testigo;
pub(crate) mod transcript;
pub(crate) mod work;
