//! `perito handback`, against real git and a mock of GitHub.

mod check;
mod faults;
mod github;
mod server;
mod template;
