//! Masks the secrets in the report on a transcript, which people paste into pull requests.
//!
//! The review has read the text as it was, so masking changes no finding.

use std::borrow::Cow;

use perito_encoding::secrets;

use super::{Citation, Report};

impl Report {
    /// `known` are values to mask besides those that look like secrets.
    pub(crate) fn mask_secrets(&mut self, known: &[String]) {
        let mut texts: Vec<&mut String> = Vec::new();
        if let Some(tests) = &mut self.tests {
            texts.push(&mut tests.message);
            texts.extend(&mut tests.command);
        }
        for finding in &mut self.findings {
            texts.push(&mut finding.message);
            for place in &mut finding.evidence {
                if let Citation::File(path) = place {
                    texts.push(path);
                }
            }
        }
        if let Some(recorded) = &mut self.recorded {
            texts.extend(&mut recorded.models);
        }
        texts.extend(self.claims.iter_mut().map(|claim| &mut claim.text));
        texts.extend(self.changes.iter_mut().map(|file| &mut file.path));
        texts.extend(self.summary.iter_mut().map(|fact| &mut fact.value));
        texts.extend(self.checks.iter_mut().map(|check| &mut check.message));
        texts.extend(self.gate.unmet.iter_mut().map(|unmet| &mut unmet.message));
        texts.extend(
            self.gate
                .cannot_tell
                .iter_mut()
                .map(|doubt| &mut doubt.message),
        );
        texts.extend([&mut self.answers.headline.text, &mut self.answers.work.text]);
        for text in texts {
            if let Cow::Owned(masked) = secrets::mask_with(text, known) {
                *text = masked;
            }
        }
    }
}
