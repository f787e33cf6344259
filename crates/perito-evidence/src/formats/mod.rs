//! One module for each kind of evidence. A format knows no other format.

pub mod dsse;
pub mod dunstan;
pub mod proctor;
pub(crate) mod sigstore;
pub mod testigo;
