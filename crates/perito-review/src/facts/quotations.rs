//! The texts from the record that a published message may quote.

use std::collections::HashMap;

use perito_encoding::text::quote;

use super::{LEFT_OUT, Publicity};
use crate::finding::Citation;
use crate::shell::invocation::is_assignment;
use crate::shell::join_words;

/// By a text in its quotes: what may be published of it.
#[derive(Default)]
pub struct Quotations(HashMap<String, Quotation>);

#[derive(Default)]
struct Quotation {
    public: String,
    /// The events that hold it.
    places: Vec<Citation>,
    /// The file that it was taken from, which must be committed.
    file: Option<String>,
}

impl Quotations {
    pub fn allow(&mut self, text: &str, public: String, places: &[Citation], file: Option<&str>) {
        let quotation: &mut Quotation = self.0.entry(quote(text)).or_default();
        quotation.public = public;
        quotation.places.extend_from_slice(places);
        quotation.file = file.map(String::from);
    }

    /// What may be published of a text.
    pub(super) fn public<'a>(&'a self, text: &'a str, publicity: &Publicity<'_>) -> &'a str {
        match self.0.get(&quote(text)) {
            _ if (publicity.is_committed)(text) => text,
            Some(quotation)
                if !publicity.is_redacted(&quotation.places)
                    && quotation.file.as_deref().is_none_or(publicity.is_committed) =>
            {
                &quotation.public
            }
            _ => LEFT_OUT,
        }
    }

    /// Perito's own words stay. A quoted text stays only if it was allowed, or is a committed path.
    pub(super) fn public_message(&self, message: &str, publicity: &Publicity<'_>) -> String {
        let mut parts = message.split('“');
        let mut public: String = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (text, after) = part.split_once('”').unwrap_or((part, ""));
            public += &quote(self.public(text, publicity));
            public += after;
        }
        public
    }
}

/// A command with `TOKEN=…` in place of `TOKEN=abc`. A switch such as `HUSKY=0` stays whole.
pub(crate) fn without_values(words: &[String]) -> String {
    let without_value = |word: &String| match word.split_once('=') {
        Some((_, "" | "0" | "1" | "true" | "false")) | None => word.clone(),
        Some((name, _)) if is_assignment(word) => format!("{name}={LEFT_OUT}"),
        // An option can carry a variable too, as in `--env=TOKEN=abc` or `-Dtoken=abc`.
        Some((option, value)) => match value.split_once('=') {
            Some((name, _)) if is_assignment(value) => format!("{option}={name}={LEFT_OUT}"),
            _ if option.starts_with("-D") => format!("{option}={LEFT_OUT}"),
            _ => word.clone(),
        },
    };
    join_words(&words.iter().map(without_value).collect::<Vec<String>>())
}
