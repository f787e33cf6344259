//! The rows of "Whom you trust": one for each key, however often it was named.

use std::collections::HashMap;

use perito_core::Digest;

use crate::trusted::Trusted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrustList {
    Trusted,
    /// What a page opened from disk found in storage.
    Waiting,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrustRow<'a> {
    /// What the row's buttons name.
    pub first: &'a Trusted,
    /// Any further lines for the same key.
    pub others: Vec<&'a Trusted>,
    /// A removed row keeps its place, with a way to undo the removal.
    pub is_removed: bool,
}

impl<'a> TrustRow<'a> {
    pub fn lines(&self) -> impl Iterator<Item = &'a Trusted> {
        std::iter::once(self.first).chain(self.others.iter().copied())
    }
}

pub(super) fn group_by_key<'a>(items: impl Iterator<Item = &'a Trusted>) -> Vec<TrustRow<'a>> {
    let mut rows: Vec<TrustRow<'a>> = Vec::new();
    let mut row_of_key: HashMap<Digest, usize> = HashMap::new();
    for item in items {
        let index = match item.key_id() {
            Some(key) => *row_of_key.entry(key).or_insert(rows.len()),
            None => rows.len(),
        };
        match rows.get_mut(index) {
            Some(row) => row.others.push(item),
            None => rows.push(TrustRow {
                first: item,
                others: Vec::new(),
                is_removed: false,
            }),
        }
    }
    rows
}
