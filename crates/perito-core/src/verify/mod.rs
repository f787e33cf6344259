//! The verification pipeline. This is the only layer that knows every format.

pub(crate) mod dispatch;
pub(crate) mod envelope;
pub(crate) mod evidence;
pub(crate) mod file_kind;
pub(crate) mod policy;
pub(crate) mod verdict;
