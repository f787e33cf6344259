//! Joins the state to the browser: events become actions, and effects are carried out.

mod component;
mod listeners;
mod message;
mod viewport;
mod warm_up;
mod worker_handle;

pub use self::component::App;
