//! The forms of the names of repositories and issues.

use perito_encoding::js_regex::pattern;

use crate::formats::dunstan::revision::Variant;

pub fn is_repository(name: &str, variant: Variant) -> bool {
    if variant.is_gitlab() {
        pattern!(r"^(?:\w[\w.-]*/){1,20}[\w.-]+$").is_in(name)
            && name.split('/').all(|segment| segment.len() <= 255)
    } else {
        pattern!(r"^[A-Za-z0-9][A-Za-z0-9-]{0,38}/[\w.-]{1,100}$").is_in(name)
    }
}

/// Whether this is a repository, `#` and a number.
pub fn is_issue(issue: &str, is_repository: impl Fn(&str) -> bool) -> bool {
    issue.split_once('#').is_some_and(|(name, number)| {
        is_repository(name) && pattern!(r"^[1-9]\d{0,9}$").is_in(number)
    })
}
