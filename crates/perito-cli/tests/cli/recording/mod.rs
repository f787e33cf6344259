//! `init`, `hook`, `run`, `status` and `seal`, in scratch projects with real git and real tests.

mod captures;
mod durability;
mod hook;
mod init;
mod privacy;
mod seal;
pub mod workplace;
