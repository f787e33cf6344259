//! The schemas of a handback block and of a record, for each variant and revision.

mod block;
mod combinators;
mod evidence;
mod names;
mod record;

pub use self::block::check_block;
pub use self::record::check_record;

pub use self::names::is_repository;
