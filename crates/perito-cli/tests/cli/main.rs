//! The real binary, in a scratch folder.

mod audit;
mod cheats;
mod corpus;
mod documentation;
mod faults;
mod gate;
mod handback;
mod manual;
mod packaging;
mod parts;
mod real_shell;
mod recording;
mod repository;
mod review;
mod schema;
mod session_files;
mod session_forms;
mod sigstore;
mod support;
mod terminal;
mod verify;
