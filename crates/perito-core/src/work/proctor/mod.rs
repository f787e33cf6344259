//! The work that a Proctor receipt records.

mod review;
mod story;
mod summary;
