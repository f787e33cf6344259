//! The schemas of a handback block and of a record, for each variant and revision.

mod block;
mod combinators;
mod evidence;
mod names;
mod record;

pub(super) use self::block::check_block;
#[cfg(feature = "write")]
pub(super) use self::names::is_repository;
pub(super) use self::record::check_record;
