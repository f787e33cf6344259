//! The lines that a change takes out and puts in.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::{HashMap, HashMapExt};

/// Stands for a line's text, without its indentation. An edit often starts after the indentation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineId(u64);

impl LineId {
    pub(crate) fn of(line: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        line.trim().hash(&mut hasher);
        Self(hasher.finish())
    }

    /// `path` is the id of the file's path.
    pub(crate) fn in_file(self, path: Self) -> u64 {
        self.0.wrapping_mul(path.0 | 1)
    }
}

/// A line that only moves is in neither list, which keeps the comparison linear.
#[derive(Default)]
pub(crate) struct ChangedLines<'a> {
    pub removed: Vec<&'a str>,
    pub added: Vec<&'a str>,
}

impl<'a> ChangedLines<'a> {
    pub fn of_texts(old: &'a str, new: &'a str) -> Self {
        let lines = |text: &'a str| -> Vec<&'a str> {
            perito_encoding::text::lines(text).map(str::trim).collect()
        };
        Self::between(&lines(old), &lines(new))
    }

    pub fn between(old: &[&'a str], new: &[&'a str]) -> Self {
        Self {
            removed: lacking_in(new, old),
            added: lacking_in(old, new),
        }
    }

    /// The changed lines that pass a test.
    pub fn ids(&self, test: impl Fn(&str) -> bool) -> Vec<LineId> {
        let lines = self.removed.iter().chain(&self.added);
        lines
            .filter(|line| !line.is_empty() && test(line))
            .map(|line| LineId::of(line))
            .collect()
    }
}

/// Those of `lines` that `others` does not have, or has less often.
fn lacking_in<'a>(others: &[&str], lines: &[&'a str]) -> Vec<&'a str> {
    let mut counts: HashMap<&str, usize> = HashMap::with_capacity(others.len());
    for line in others {
        *counts.entry(line).or_default() += 1;
    }
    let mut lacking: Vec<&str> = Vec::new();
    for line in lines {
        match counts.get_mut(line) {
            Some(count) if *count > 0 => *count -= 1,
            _ => lacking.push(line),
        }
    }
    lacking
}
