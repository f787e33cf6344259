//! What an agent's hooks call. It is a witness: it records, and never blocks or fails the agent.

mod calls;
mod commits;
mod edits;
mod recording;
mod results;
mod state;
mod turns;
mod witness;
mod work_trees;

pub(crate) use self::state::SessionState;
pub use self::witness::{log_failure, witness};
