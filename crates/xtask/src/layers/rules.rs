//! The rules that the core's imports must keep.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;

use super::imports::Import;

/// The layers, from the top. Each may import only from itself and from the rows below it, so those
/// that share a row may not import each other.
const ROWS: [&[&str]; 9] = [
    &["lib.rs"],
    &["verify", "write.rs"],
    &["formats"],
    &["review", "crosscheck"],
    &["report"],
    &["trust"],
    &["crypto"],
    &["encoding"],
    &["limits.rs"],
];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Violation<'a> {
    UnknownLayer(&'a str),
    NotDownward {
        from: &'a str,
        to: &'a str,
    },
    /// Each file imports the next, and the last is the first again.
    FileCircle(Vec<&'a str>),
    /// The same for whole formats, even if no single file is in a circle.
    FormatCircle(Vec<&'a str>),
}

impl fmt::Display for Violation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownLayer(name) => write!(f, "{name} is in no layer. Add it to {}.", file!()),
            Self::NotDownward { from, to } => {
                write!(f, "{from} imports {to}, which is not in a lower layer.")
            }
            Self::FileCircle(files) => write!(f, "Files in a circle: {}.", files.join(" -> ")),
            Self::FormatCircle(formats) => {
                write!(f, "Formats in a circle: {}.", formats.join(" -> "))
            }
        }
    }
}

pub fn violations<'a>(imports: &BTreeSet<Import<'a>>) -> BTreeSet<Violation<'a>> {
    let mut violations = BTreeSet::new();
    let mut files = Graph::default();
    let mut formats = Graph::default();
    for import in imports {
        violations.extend(check_direction(import));
        if !import.is_reexport {
            files.add(import.from, import.to);
        }
        if let Some(from) = format_of(import.from)
            && let Some(to) = format_of(import.to)
        {
            formats.add(from, to);
        }
    }
    let across_folders = files.circles(|from, to| folder_of(from) != folder_of(to));
    violations.extend(across_folders.into_iter().map(Violation::FileCircle));
    let across_formats = formats.circles(|from, to| from != to);
    violations.extend(across_formats.into_iter().map(Violation::FormatCircle));
    violations
}

fn check_direction<'a>(&Import { from, to, .. }: &Import<'a>) -> Option<Violation<'a>> {
    let row_of = |file| ROWS.iter().position(|row| row.contains(&layer_of(file)));
    let Some(from_row) = row_of(from) else {
        return Some(Violation::UnknownLayer(layer_of(from)));
    };
    let Some(to_row) = row_of(to) else {
        return Some(Violation::UnknownLayer(layer_of(to)));
    };
    if to_row > from_row || layer_of(from) == layer_of(to) {
        None
    } else {
        Some(Violation::NotDownward { from, to })
    }
}

fn layer_of(file: &str) -> &str {
    file.split_once('/').map_or(file, |(first, _)| first)
}

fn folder_of(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folder or file directly in `formats/` that a file belongs to.
fn format_of(file: &str) -> Option<&str> {
    file.strip_prefix("formats/").map(layer_of)
}

#[derive(Default)]
struct Graph<'a> {
    edges: BTreeMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> Graph<'a> {
    fn add(&mut self, from: &'a str, to: &'a str) {
        self.edges.entry(from).or_default().insert(to);
    }

    /// The shortest circle through each edge that `matters`. Each starts and ends at its first name in
    /// alphabetical order, so that one circle is not listed once for each of its edges.
    fn circles(&self, matters: impl Fn(&str, &str) -> bool) -> BTreeSet<Vec<&'a str>> {
        let mut circles = BTreeSet::new();
        for (from, targets) in &self.edges {
            for to in targets.iter().filter(|to| matters(from, to)) {
                if let Some(mut circle) = self.shortest_path(to, from) {
                    let first = (0..circle.len()).min_by_key(|index| circle[*index]);
                    circle.rotate_left(first.unwrap_or_default());
                    circle.push(circle[0]);
                    circles.insert(circle);
                }
            }
        }
        circles
    }

    fn shortest_path(&self, start: &'a str, end: &str) -> Option<Vec<&'a str>> {
        let mut seen = BTreeSet::from([start]);
        let mut queue = VecDeque::from([(start, vec![start])]);
        while let Some((last, path)) = queue.pop_front() {
            if last == end {
                return Some(path);
            }
            for &next in self.edges.get(last).into_iter().flatten() {
                if seen.insert(next) {
                    queue.push_back((next, [&path[..], &[next]].concat()));
                }
            }
        }
        None
    }
}
