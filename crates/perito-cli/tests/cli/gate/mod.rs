//! `perito gate`, from `init` through hook payloads and `seal` to a fresh clone.

mod action;
mod audit;
mod checks;
mod diff;
mod dishonest;
pub mod flow;
mod honest;
mod hosts;
mod merges;
mod other_producers;
mod people;
mod policy;
mod report;
mod team;
mod test_runs;
mod waivers;
