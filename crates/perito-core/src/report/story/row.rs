//! What a story is read as: rows of items, in sections.

use perito_evidence::assurance::Assurance;
use serde::{Deserialize, Serialize};

use crate::report::{Citation, Rule, Severity, Tone};

/// What a row is about.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Category {
    /// What a person asked for.
    Prompt,
    /// An action that somebody was asked to allow.
    Approval,
    /// A tool call with its result.
    Action,
    /// A run of tests or another check.
    Check,
    /// A commit or a changed file.
    Change,
    /// What the agent said of its work.
    Claim,
    /// Events that the evidence leaves out.
    Withheld,
    /// Anything else.
    Other,
}

impl Category {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A group of rows: a turn, or a part of a receipt or record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// Its position among the story's sections.
    pub index: usize,
    /// The case that it belongs to.
    pub case: Option<String>,
    /// Such as `Turn 2`.
    pub title: String,
}

/// One event, claim or change. Its strings are evidence: show them only as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    /// Where it is.
    pub place: Option<Citation>,
    /// What it is, such as `Prompt` or the tool's name.
    pub label: String,
    /// How far it can be relied on.
    #[serde(rename = "standing")]
    pub assurance: Assurance,
    /// Whether it reports success or failure.
    pub tone: Tone,
    /// The actor as written.
    pub actor: Option<String>,
    /// The producer's time for it.
    pub time: Option<String>,
    /// Words: a prompt, a reason, a claim.
    pub prose: String,
    /// A command or a path.
    pub code: String,
    /// Output, a diff or a payload, without terminal escapes.
    pub output: String,
    /// Whether the output's lines start with `+` and `-` for what was added and removed.
    pub is_diff: bool,
    /// Smaller facts.
    pub notes: Vec<String>,
    /// The event as recorded.
    pub raw: Option<Raw>,
    /// The rules of the findings that cite it. A rule is listed only on the first item of a row that it cites.
    pub findings: Vec<Rule>,
    /// The severity of each of those findings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub severities: Vec<Severity>,
}

/// A Testigo event as recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Raw {
    /// Its line, or for a stub its entry.
    pub line: String,
    /// Its hash.
    pub hash: String,
    /// The hash that it links to.
    pub prev_hash: String,
}

impl Item {
    pub(crate) fn new(label: impl Into<String>, assurance: Assurance) -> Self {
        Self {
            place: None,
            label: label.into(),
            assurance,
            tone: Tone::Neutral,
            actor: None,
            time: None,
            prose: String::new(),
            code: String::new(),
            output: String::new(),
            is_diff: false,
            notes: Vec::new(),
            raw: None,
            findings: Vec::new(),
            severities: Vec::new(),
        }
    }
}

/// Items that belong together, such as a request, its approval, the call and its result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Its number in the whole story, from 0.
    pub index: usize,
    /// The group that it is in.
    pub section: Section,
    /// What it is about.
    pub category: Category,
    /// Its parts, in recorded order.
    pub items: Vec<Item>,
}

impl Row {
    /// Whether it only reads or searches, and nothing about it stands out. A run of such rows can be
    /// folded. A command counts only if it is one plain call of a program that cannot write.
    pub fn is_read_or_search(&self) -> bool {
        const PROGRAMS: [&str; 7] = ["cat", "grep", "head", "ls", "nl", "tail", "wc"];

        let Some(call) = self.items.first() else {
            return false;
        };
        let program = call.code.split(' ').next().unwrap_or_default();
        let is_reading_command = call.label == "Bash"
            && PROGRAMS.contains(&program)
            && !call.code.contains(['\n', ';', '&', '|', '>', '(', '`']);
        let is_searching_tool = perito_session::agents::all()
            .any(|agent| agent.searching_tools.contains(&call.label.as_str()));
        let is_ordinary = |item: &Item| {
            item.findings.is_empty()
                && item.tone == Tone::Neutral
                && item.assurance <= Assurance::Transcript
        };
        self.category == Category::Action
            && (is_reading_command || is_searching_tool)
            && self.items.iter().all(is_ordinary)
    }
}

/// Divides rows into groups to show. A group of more than one row is a run of reads and searches.
pub fn fold_reads(rows: &[Row]) -> impl Iterator<Item = &[Row]> {
    rows.chunk_by(|one, next| {
        one.section.index == next.section.index
            && one.is_read_or_search()
            && next.is_read_or_search()
    })
}
