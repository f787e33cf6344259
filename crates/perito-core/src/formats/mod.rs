//! Sessions.

pub(crate) mod testigo;
pub(crate) mod transcript;
