//! Finds a recorded change in a file that others have changed too.
//!
//! Evidence gives only the object ids of a file before and after its change, and a rebase leaves no copy
//! of the second. So the hunks are taken from the file as it is now. If some of them, applied to the old
//! text, give the recorded id, they are the recorded change.

use std::ops::Range;

use perito_encoding::digest::Digest;
use sha1::{Digest as _, Sha1};
use similar::{Algorithm, DiffTag};

/// How many unchanged lines must lie between two people's edits. It is what git shows round a hunk.
const CONTEXT_LINES: usize = 3;
/// How many choices of hunks are tried for one file, and how many bytes they may hash in all.
const MOST_CHOICES: usize = 2_000;
const MOST_HASHED_BYTES: usize = 16 * 1024 * 1024;

/// Whether the lines of a file depend on those round them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Text,
    /// Each line stands alone, as in a signer list.
    List,
}

/// Three versions of one file.
pub(super) struct Versions<'a> {
    /// What the recorded change started from.
    pub old: &'a [u8],
    /// What the base has.
    pub base: &'a [u8],
    /// What may hold the recorded change, among others.
    pub merged: &'a [u8],
}

/// The merged file without the recorded change.
pub(super) struct Rest {
    pub bytes: Vec<u8>,
    /// Whether the base has some of the recorded change too. That part stays in `bytes`.
    pub is_partly_in_base: bool,
}

#[derive(PartialEq, Eq)]
struct Hunk<'a> {
    old: Range<usize>,
    new: Vec<&'a [u8]>,
}

/// `None` unless `merged` holds the change from `old` to the blob `new_id`, with its surroundings as they
/// were. With `has_others`, further recorded changes may lie between the base and `merged`.
pub(super) fn take_out(
    versions: &Versions<'_>,
    new_id: &str,
    layout: Layout,
    has_others: bool,
) -> Option<Rest> {
    let old: Vec<&[u8]> = lines(versions.old);
    let all: Vec<Hunk<'_>> = hunks(&old, &lines(versions.merged), layout);
    let of_base: Vec<Hunk<'_>> = hunks(&old, &lines(versions.base), layout);
    // Both lists are in order, so only the base's hunks from here on can touch a hunk.
    let near = |hunk: &Hunk<'_>| {
        let (start, end) = (hunk.old.start, hunk.old.end);
        let first: usize = of_base.partition_point(|other| other.old.end + CONTEXT_LINES <= start);
        of_base
            .iter()
            .skip(first)
            .take_while(move |other| other.old.start < end + CONTEXT_LINES)
    };
    let is_own: Vec<bool> = all.iter().map(|hunk| near(hunk).next().is_none()).collect();
    let open: Vec<usize> = (0..all.len())
        .filter(|index| has_others || is_own.get(*index) == Some(&false))
        .collect();
    let with_only = |chosen: Vec<usize>| -> Vec<bool> {
        let is_chosen =
            |index: usize| chosen.contains(&index) || open.binary_search(&index).is_err();
        (0..all.len()).map(is_chosen).collect()
    };

    let most: usize = MOST_CHOICES.min(MOST_HASHED_BYTES / (versions.merged.len() + 1));
    let likeliest: [Vec<bool>; 2] = [is_own.clone(), vec![true; all.len()]];
    let others = smallest_first(&open).take(most).map(with_only);
    let is_recorded = |choice: &Vec<bool>| blob_id(&apply(&old, &all, choice), new_id) == new_id;
    let recorded: Vec<bool> = likeliest.into_iter().chain(others).find(is_recorded)?;

    let mut is_partly_in_base = false;
    let mut rest: Vec<bool> = Vec::new();
    for (hunk, is_recorded) in all.iter().zip(recorded) {
        let is_in_base: bool = is_recorded && near(hunk).any(|other| other == hunk);
        is_partly_in_base |= is_in_base;
        rest.push(!is_recorded || is_in_base);
    }
    Some(Rest {
        bytes: apply(&old, &all, &rest),
        is_partly_in_base,
    })
}

/// The id that git gives these bytes, in a repository whose ids are as long as `like`.
pub(super) fn blob_id(bytes: &[u8], like: &str) -> String {
    let object: Vec<u8> = [format!("blob {}\0", bytes.len()).as_bytes(), bytes].concat();
    match like.len() {
        40 => hex::encode(Sha1::digest(object)),
        _ => Digest::of(object).to_string(),
    }
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

fn hunks<'a>(old: &[&[u8]], new: &[&'a [u8]], layout: Layout) -> Vec<Hunk<'a>> {
    let mut ranges: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    for step in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        let (tag, removed, added) = step.as_tag_tuple();
        match ranges.last_mut() {
            _ if tag == DiffTag::Equal => {}
            _ if layout == Layout::List => {
                let end: usize = removed.end;
                ranges.extend(removed.map(|line| (line..line + 1, 0..0)));
                ranges.extend(added.map(|line| (end..end, line..line + 1)));
            }
            Some((last_removed, last_added))
                if removed.start < last_removed.end + CONTEXT_LINES =>
            {
                (last_removed.end, last_added.end) = (removed.end, added.end);
            }
            _ => ranges.push((removed, added)),
        }
    }
    let hunk = |(old, added): (Range<usize>, Range<usize>)| Hunk {
        old,
        new: new.get(added).unwrap_or_default().to_vec(),
    };
    ranges.into_iter().map(hunk).collect()
}

fn apply(old: &[&[u8]], hunks: &[Hunk<'_>], chosen: &[bool]) -> Vec<u8> {
    let mut lines: Vec<&[u8]> = Vec::new();
    let mut next: usize = 0;
    for (hunk, _) in hunks
        .iter()
        .zip(chosen)
        .filter(|(_, is_chosen)| **is_chosen)
    {
        lines.extend(old.get(next..hunk.old.start).unwrap_or_default());
        lines.extend(&hunk.new);
        next = hunk.old.end;
    }
    lines.extend(old.get(next..).unwrap_or_default());
    lines.concat()
}

/// Every subset of the items that is not empty.
fn smallest_first(items: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (1..=items.len())
        .flat_map(|size| itertools::Itertools::combinations(items.iter().copied(), size))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(edits: &[usize]) -> Vec<u8> {
        let line = |number: usize| {
            format!(
                "{number}{}\n",
                if edits.contains(&number) {
                    " edited"
                } else {
                    ""
                }
            )
        };
        (0..60).map(line).collect::<String>().into_bytes()
    }

    #[test]
    fn a_change_is_found_exactly_when_no_other_edit_is_within_three_lines_of_it() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut some_lines = |from: usize| -> Vec<usize> {
                (0..random.usize(1..=2))
                    .map(|_| random.usize(..20) * 3 + from)
                    .collect()
            };
            let (ours, base, others) = (some_lines(0), some_lines(1), some_lines(2));
            let versions = Versions {
                old: &text(&[]),
                base: &text(&base),
                merged: &text(&[&ours[..], &base, &others].concat()),
            };
            let theirs: Vec<usize> = [base, others].concat();
            let is_apart: bool = ours
                .iter()
                .all(|own| theirs.iter().all(|other| own.abs_diff(*other) > 3));
            let id: String = blob_id(
                &text(&ours),
                &"0".repeat(if seed % 2 == 0 { 40 } else { 64 }),
            );
            let rest: Option<Vec<u8>> =
                take_out(&versions, &id, Layout::Text, true).map(|rest| rest.bytes);
            assert_eq!(rest, is_apart.then(|| text(&theirs)), "seed {seed}");
        }
    }
}
