//! JSON as the producers' JavaScript reads and writes it.
//!
//! A general JSON library cannot serve here: evidence holds lone surrogates, its hashes depend on
//! member order, and a repeated member name must be noticed. Parsing copies nothing: it checks the
//! text once and notes the position of each value.

mod deserialize;
mod escapes;
mod parse;
mod string;
mod stringify;
mod value;

pub(crate) use deserialize::FieldError;
pub(crate) use parse::{Dialect, Document, JsonError, Problem};
pub(crate) use string::{unquote, unquoted};
pub(crate) use stringify::MemberOrder;
pub(crate) use value::{Json, Kind};

#[cfg(test)]
mod tests;
