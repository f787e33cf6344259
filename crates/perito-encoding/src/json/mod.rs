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

pub use self::deserialize::FieldError;
pub use self::parse::{Dialect, Document, JsonError, Problem};
pub use self::string::{unquote, unquoted};
pub use self::stringify::MemberOrder;
pub use self::value::{Json, Kind};

#[cfg(test)]
mod tests;
