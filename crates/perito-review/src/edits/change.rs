//! A change to one file, as far as the record shows it.

#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// Part of the file, or all of it, was replaced.
    Replaced { old: &'a str, new: &'a str },
    /// The file is new.
    Created { new: &'a str },
    /// The whole file was written. The record does not say whether it existed before.
    Written { new: &'a str },
    /// The whole file was written, and the record does not show with what.
    WrittenUnseen,
    /// The record does not show what changed.
    Unknown,
    /// The file or the folder was removed.
    Removed,
}

impl<'a> Change<'a> {
    /// The text before and after. A file that was written whole counts as having been empty.
    pub(crate) fn texts(self) -> Option<(&'a str, &'a str)> {
        match self {
            Self::Replaced { old, new } => Some((old, new)),
            Self::Created { new } | Self::Written { new } => Some(("", new)),
            Self::WrittenUnseen | Self::Unknown | Self::Removed => None,
        }
    }
}

/// Whether more lines pass a test after a change than before it.
pub(crate) fn adds_lines(old: &str, new: &str, test: impl Fn(&str) -> bool) -> bool {
    let count = |text: &str| text.lines().filter(|line| test(line.trim())).count();
    let after = count(new);
    after > 0 && after > count(old)
}
