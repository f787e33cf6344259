//! Writes a handback block.

use perito_encoding::json::Document;
use perito_evidence::formats::dunstan::canonical::STRICT_JSON;
use perito_evidence::formats::dunstan::handback::INFO_STRING;
use perito_evidence::formats::dunstan::revision::{Rules, Variant};
use perito_evidence::formats::dunstan::schema;
use serde::Serialize;
use serde_json::{Value, json};

use super::error::RecordError;
use super::report::JunitRecord;

/// A test run that a block declares.
pub struct ClaimedTests<'a> {
    /// The command that ran them.
    pub command: &'a str,
    /// How many ran.
    pub count: u64,
    /// How many failed.
    pub failures: u64,
    /// Where CI keeps its own results. `None` declares a local run, which no checker can confirm.
    pub record: Option<JunitRecord>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Template<'a> {
    dunstan: &'static str,
    head_commit: &'a str,
    files_changed: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<[Value; 1]>,
}

/// A block in its fence, ready to paste into a report.
pub fn handback_template(
    head_commit: &str,
    files_changed: &[String],
    tests: Option<ClaimedTests<'_>>,
) -> Result<String, RecordError> {
    let template = Template {
        dunstan: "0.1",
        head_commit,
        files_changed,
        tests: tests.map(|tests| {
            let record = match tests.record {
                Some(record) => json!(record),
                None => json!({ "kind": "local" }),
            };
            [json!({
                "command": tests.command,
                "count": tests.count,
                "failures": tests.failures,
                "record": record,
            })]
        }),
    };
    let text = serde_json::to_string_pretty(&template)
        .map_err(|error| RecordError::Json(error.to_string()))?;
    schema::check_block(parse_strictly(&text)?.root(), Rules::WRITTEN)?;
    Ok(format!("```{INFO_STRING}\n{text}\n```\n"))
}

/// Whether a record can name this repository, as `owner/name`.
pub fn is_github_repository(name: &str) -> bool {
    schema::is_repository(name, Variant::GitHub)
}

pub(super) fn parse_strictly(text: &str) -> Result<Document<'_>, RecordError> {
    Document::parse_as(text, STRICT_JSON).map_err(|error| RecordError::Json(error.to_string()))
}
