//! `init`, `hook`, `run`, `status` and `seal`, in scratch projects with real git and real tests.

mod captures;
mod clients;
mod durability;
mod every_session;
mod facts;
mod hook;
mod init;
mod other_agents;
mod page_contents;
#[cfg(unix)]
mod plugin;
mod privacy;
mod receipts;
mod released;
#[cfg(unix)]
mod run_in_terminal;
#[cfg(unix)]
mod run_with_pipes;
mod seal;
mod selection;
mod send_back;
#[cfg(unix)]
mod snapshots;
mod timestamping;
mod work_trees;
pub mod workplace;
mod written_files;
