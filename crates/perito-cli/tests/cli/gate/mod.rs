//! `perito gate`, from `init` through hook payloads and `seal` to a fresh clone.

mod action;
mod checks;
mod diff;
mod dishonest;
pub mod flow;
mod honest;
mod hosts;
mod other_producers;
mod policy;
mod report;
mod test_runs;
