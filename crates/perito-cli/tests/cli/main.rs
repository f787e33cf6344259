//! The real binary, in a scratch folder.

mod corpus;
mod documentation;
mod parts;
mod repository;
mod support;
mod terminal;
mod verify;
