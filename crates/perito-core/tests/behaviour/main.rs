//! The core's behaviour, through its public interface.

#![cfg(not(target_arch = "wasm32"))]

mod companions;
mod conditions;
mod cross_checks;
mod dunstan;
mod dunstan_rows;
mod endings;
mod envelopes;
mod file_sets;
mod findings;
mod gate;
mod key_types;
mod limits;
mod packets;
mod proctor;
mod properties;
mod rendering;
mod saved_files;
mod shell_lines;
mod shortcuts;
mod signers;
mod sigstore;
mod story;
mod story_of_work;
mod summaries;
mod support;
mod tested;
mod timestamps;
mod transcripts;
