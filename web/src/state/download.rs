//! The files that the page can save.

use perito_core::render::{self, Length, Markdown};
use perito_core::text::file_name;

use super::effect::Effect;
use super::reducer::State;
use crate::protocol::TOKEN_FILE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Download {
    Json,
    Markdown,
    Csv,
    /// The timestamp token of the result that is being read.
    Token,
    /// The trusted signers, as an allowed-signers file.
    Signers,
}

impl State {
    pub(super) fn download(&mut self, what: Download) {
        let not_checked = self.not_checked();
        let batch = self.batch(&not_checked);
        let (name, bytes): (String, Vec<u8>) = match what {
            Download::Signers => ("allowed_signers".into(), self.trust.signer_list().into()),
            // While a check runs, the reports on the page are out of date.
            _ if self.progress.is_some() => return,
            Download::Json => {
                let json: String = match self.report() {
                    Some(report) => render::json_report(report, batch.settings),
                    None => render::json_batch(&batch),
                };
                (self.report_name("json"), (json + "\n").into())
            }
            Download::Markdown => (
                self.report_name("md"),
                Markdown::new(Length::Whole).batch(&batch).into(),
            ),
            Download::Csv => (self.report_name("csv"), render::csv(&batch).into()),
            Download::Token => {
                let details = self
                    .reader
                    .as_ref()
                    .and_then(|reader| reader.details.as_ref());
                match details.and_then(|details| details.token.as_ref()) {
                    Some(token) => (TOKEN_FILE.into(), token.der.clone()),
                    None => return,
                }
            }
        };
        self.effects.push(Effect::Save(name, bytes));
    }

    /// The report on `fix-1.2.proofpack.json` is `perito-report-fix-1.2.json`. A name that ended in
    /// `.proofpack.json` would be taken for evidence.
    fn report_name(&self, extension: &str) -> String {
        let Some(report) = self.report() else {
            return format!("perito-report.{extension}");
        };
        let mut stem: &str = file_name(&report.file);
        for ending in [
            ".zst",
            ".json",
            ".jsonl",
            ".proofpack",
            ".receipt",
            ".sigstore",
            ".intoto",
        ] {
            stem = stem.strip_suffix(ending).unwrap_or(stem);
        }
        let plain = |it: char| {
            if it.is_alphanumeric() || it == '.' {
                it
            } else {
                '-'
            }
        };
        let stem: String = stem.chars().take(100).map(plain).collect();
        match report.line {
            Some(line) => format!("perito-report-{stem}-{line}.{extension}"),
            None => format!("perito-report-{stem}.{extension}"),
        }
    }
}
