//! The places on the page that the browser's Back and Forward move between.

use perito_core::report::Citation;
use serde::{Deserialize, Serialize};

use crate::protocol::Address;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// The table, or the only result.
    #[default]
    Overview,
    Result(Address),
    /// A step in a result's story, such as one that a finding cites.
    Step(Address, Citation),
}
