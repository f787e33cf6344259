//! Where and when in the work something happened.

use crate::finding::Citation;

/// Where in the evidence something is.
#[derive(Clone)]
pub struct Location {
    /// The number of its line of work, such as one terminal's. A check in one line of work says
    /// nothing about a claim in another.
    pub thread: usize,
    pub turn: usize,
    pub places: Vec<Citation>,
}

/// A point in the order of the work, with the places to cite for it.
#[derive(Clone)]
pub struct Mark {
    /// A later mark has a greater number. It is not a time of day.
    pub time: u64,
    pub places: Vec<Citation>,
}
