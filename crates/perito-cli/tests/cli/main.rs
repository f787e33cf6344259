//! The real binary, in a scratch folder.

mod corpus;
mod documentation;
mod faults;
mod parts;
mod repository;
mod review;
mod support;
mod terminal;
mod verify;
