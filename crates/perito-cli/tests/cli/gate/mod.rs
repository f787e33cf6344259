//! `perito gate`, from `init` through hook payloads and `seal` to a fresh clone.

mod action;
mod diff;
mod dishonest;
pub mod flow;
mod honest;
mod hosts;
mod other_producers;
mod policy;
mod report;
