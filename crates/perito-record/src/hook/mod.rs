//! What an agent's hooks call. It records, and never fails the agent. It keeps the agent from stopping
//! only after `init --send-back`.

mod calls;
mod commits;
mod edits;
mod recording;
mod reply;
mod results;
mod state;
mod turns;
mod witness;
mod work_trees;

pub use self::reply::Reply;
pub(crate) use self::state::SessionState;
pub use self::witness::{log_failure, witness};
