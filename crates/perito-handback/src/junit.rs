//! Counts the test cases in a JUnit XML file, as section 7.5 of Dunstan's claim format defines them.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// The largest JUnit file that is read. Dunstan has the same limit.
pub const MAX_BYTES: u64 = 64 * 1024 * 1024;

/// How many test cases ran, and how many of those failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    /// The cases that were not skipped.
    pub executed: u64,
    /// The executed cases with a failure or an error.
    pub failed: u64,
}

/// Why a file gives no counts.
#[derive(Debug, thiserror::Error)]
pub enum JunitError {
    /// It breaks XML's grammar, or is cut short.
    #[error("it is not well-formed XML")]
    Malformed,
    /// A document type can define entities that expand to more test cases, and they are not expanded.
    #[error("it has a DOCTYPE, which is not read")]
    Doctype,
    /// It is some other XML.
    #[error("its root element is neither testsuites nor testsuite")]
    NotJunit,
}

/// An element whose end has not been read yet.
#[derive(Default)]
struct Open {
    is_case: bool,
    is_skipped: bool,
    has_failed: bool,
}

#[derive(Default)]
struct Counter {
    open: Vec<Open>,
    has_root: bool,
    counts: Counts,
}

/// Counts the `testcase` elements. The totals that the suites state for themselves are not used.
pub fn count(bytes: &[u8]) -> Result<Counts, JunitError> {
    let text = perito_core::text::decode(bytes);
    let mut reader = Reader::from_str(&text);
    let mut counter = Counter::default();
    loop {
        let is_outside_root = counter.open.is_empty();
        match reader.read_event().map_err(|_| JunitError::Malformed)? {
            Event::Start(element) => counter.start(&element)?,
            Event::Empty(element) => {
                counter.start(&element)?;
                counter.end();
            }
            Event::End(_) => counter.end(),
            Event::DocType(_) => return Err(JunitError::Doctype),
            Event::Text(text) if is_outside_root && !text.trim().is_empty() => {
                return Err(JunitError::Malformed);
            }
            Event::Eof if is_outside_root && counter.has_root => return Ok(counter.counts),
            Event::Eof => return Err(JunitError::Malformed),
            _ => {}
        }
    }
}

impl Counter {
    fn start(&mut self, element: &BytesStart<'_>) -> Result<(), JunitError> {
        if element.attributes().any(|attribute| attribute.is_err()) {
            return Err(JunitError::Malformed);
        }
        let name = element.name();
        let name: &str = name.as_ref();
        match (self.open.last_mut(), name) {
            (Some(parent), "skipped") => parent.is_skipped = true,
            (Some(parent), "failure" | "error") => parent.has_failed = true,
            (Some(_), _) => {}
            (None, _) if self.has_root => return Err(JunitError::Malformed),
            (None, "testsuites" | "testsuite") => self.has_root = true,
            (None, _) => return Err(JunitError::NotJunit),
        }
        self.open.push(Open {
            is_case: name == "testcase",
            ..Open::default()
        });
        Ok(())
    }

    fn end(&mut self) {
        if let Some(element) = self.open.pop()
            && element.is_case
            && !element.is_skipped
        {
            self.counts.executed += 1;
            self.counts.failed += u64::from(element.has_failed);
        }
    }
}
