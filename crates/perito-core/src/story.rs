//! The story: the recorded work as rows to read, in one model for all formats.
//!
//! A story keeps the evidence's own buffer and writes rows only when asked, so a front end can hold one
//! of any size and draw a window of it.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::report::{Citation, Finding, Rule, Tone, named_enum};

named_enum! {
    /// How far an item can be relied on, from the most to the least.
    pub enum Standing {
        /// Perito recomputed it.
        Recomputed = "recomputed",
        /// The evidence withheld it, and another file supplied the original, which fits its hash.
        Disclosed = "disclosed",
        /// It is the sender's word, and cannot be recomputed from the evidence.
        Stated = "stated",
        /// It comes from a file that did not pass its checks.
        Unverified = "unverified",
        /// Only its place in the chain is given.
        Stub = "stub",
        /// It was edited for export, so all of it is the signer's word.
        Redacted = "redacted",
        /// It fails its own checks.
        Broken = "broken",
    }
}

impl Standing {
    /// What it means, in a few words.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Recomputed => "recomputed",
            Self::Disclosed => "disclosed by another file",
            Self::Stated => "the sender's word",
            Self::Unverified => "unverified",
            Self::Stub => "withheld",
            Self::Redacted => "redacted: the signer's word only",
            Self::Broken => "broken",
        }
    }
}

named_enum! {
    /// What a row is about.
    pub enum Category {
        /// What a person asked for.
        Prompt = "prompt",
        /// An action that somebody was asked to allow.
        Approval = "approval",
        /// A tool call with its result.
        Action = "action",
        /// A run of tests or another check.
        Check = "check",
        /// A commit or a changed file.
        Change = "change",
        /// What the agent said of its work.
        Claim = "claim",
        /// Events that the evidence leaves out.
        Withheld = "withheld",
        /// Anything else.
        Other = "other",
    }
}

named_enum! {
    /// Who acted, according to the evidence.
    pub enum Actor {
        /// A person.
        Human = "human",
        /// The agent.
        Agent = "agent",
        /// The recording software.
        System = "system",
        /// Anything else that a producer wrote. It never counts as a person.
        Other = "other",
    }
}

/// A group of rows: a turn, or a part of a receipt or record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// Tells it from the story's other sections.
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
    pub standing: Standing,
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
    /// The findings that cite it, and no earlier item of its row.
    pub findings: Vec<Rule>,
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
    pub(crate) fn new(label: impl Into<String>, standing: Standing) -> Self {
        Self {
            place: None,
            label: label.into(),
            standing,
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
        }
    }

    fn mentions(&self, lower_case_text: &str) -> bool {
        let texts = [&self.label, &self.prose, &self.code, &self.output].into_iter().chain(&self.notes);
        texts
            .chain(self.raw.iter().map(|raw| &raw.line))
            .any(|text| text.to_lowercase().contains(lower_case_text))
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

/// Which rows to look at. By default, all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    /// Text to look for, in any case.
    pub search: String,
    /// Only rows about this.
    pub category: Option<Category>,
    /// Only rows in which this actor took part.
    pub actor: Option<Actor>,
}

/// One or more consecutive events, in a picture of the chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    /// Its first event.
    pub first: u64,
    /// Its last event.
    pub last: u64,
    /// The least reliable standing among them.
    pub standing: Standing,
    /// Whether a finding cites one of them.
    pub has_finding: bool,
    /// The one most worth a look.
    pub notable: u64,
}

/// A row before it is written.
pub(crate) struct Slot {
    pub section: usize,
    /// The first is what the row is mainly about.
    pub categories: Vec<Category>,
    pub actors: Vec<Actor>,
    pub places: Vec<Citation>,
}

/// Writes the items of the slot with the given index.
type Narrator = Box<dyn Fn(usize, &Slot) -> Vec<Item> + Send + Sync>;

/// What a format supplies to make a story.
pub(crate) struct Outline {
    pub sections: Vec<Section>,
    /// In reading order.
    pub slots: Vec<Slot>,
    /// Each event's number and standing, where the evidence is a chain.
    pub chain: Vec<(u64, Standing)>,
    pub narrator: Narrator,
}

/// Builds an [`Outline`] from rows that are written at once.
#[derive(Default)]
pub(crate) struct Listing {
    sections: Vec<Section>,
    slots: Vec<Slot>,
    rows: Vec<Vec<Item>>,
}

impl Listing {
    /// Adds a row, opening a section if the title differs from the last.
    pub fn add(&mut self, title: &str, category: Category, actor: Actor, items: Vec<Item>) {
        if self.sections.last().is_none_or(|section| section.title != title) {
            self.sections.push(Section { index: self.sections.len(), case: None, title: title.to_owned() });
        }
        let (section, places) =
            (self.sections.len() - 1, items.iter().filter_map(|item| item.place.clone()).collect());
        self.slots.push(Slot { section, categories: vec![category], actors: vec![actor], places });
        self.rows.push(items);
    }

    pub fn finish(self) -> Outline {
        let Self { sections, slots, rows } = self;
        let narrator = Box::new(move |index: usize, _: &Slot| rows.get(index).cloned().unwrap_or_default());
        Outline { sections, slots, chain: Vec::new(), narrator }
    }
}

/// The work that one piece of evidence records.
pub struct Story {
    outline: Outline,
    is_verified: bool,
    row_of: BTreeMap<Citation, usize>,
    findings: BTreeMap<Citation, Vec<Rule>>,
}

impl Story {
    pub(crate) fn new(outline: Outline, is_verified: bool, findings: &[Finding]) -> Self {
        let places =
            |(index, slot): (usize, &Slot)| slot.places.clone().into_iter().zip(std::iter::repeat(index));
        let row_of = outline.slots.iter().enumerate().flat_map(places).collect();
        let mut story = Self { outline, is_verified, row_of, findings: BTreeMap::new() };
        for finding in findings {
            for cited in &finding.evidence {
                let Some(place) = story.holder_of(cited).map(|(place, _)| place.clone()) else { continue };
                let rules = story.findings.entry(place).or_default();
                if !rules.contains(&finding.rule) {
                    rules.push(finding.rule);
                }
            }
        }
        story
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.outline.slots.len()
    }

    /// Writes one row.
    pub fn row(&self, index: usize) -> Option<Row> {
        let slot = self.outline.slots.get(index)?;
        let mut items = (self.outline.narrator)(index, slot);
        let mut seen = HashSet::new();
        for item in &mut items {
            let rules = item.place.as_ref().and_then(|place| self.findings.get(place)).into_iter().flatten();
            item.findings = rules.copied().filter(|rule| seen.insert(*rule)).collect();
            item.standing = self.shown(item.standing);
        }
        let section = self.outline.sections.get(slot.section)?.clone();
        Some(Row { index, section, category: *slot.categories.first()?, items })
    }

    /// Writes every row in turn.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        (0..self.row_count()).filter_map(|index| self.row(index))
    }

    /// The indexes of the rows that pass the filter.
    pub fn select(&self, filter: &Filter) -> Vec<usize> {
        let search = filter.search.trim().to_lowercase();
        let passes = |(index, slot): &(usize, &Slot)| {
            filter.category.is_none_or(|category| slot.categories.contains(&category))
                && filter.actor.is_none_or(|actor| slot.actors.contains(&actor))
                && (search.is_empty()
                    || (self.outline.narrator)(*index, slot).iter().any(|item| item.mentions(&search)))
        };
        self.outline.slots.iter().enumerate().filter(passes).map(|(index, _)| index).collect()
    }

    /// The index of the row that holds a cited place.
    pub fn find(&self, place: &Citation) -> Option<usize> {
        self.holder_of(place).map(|(_, row)| *row)
    }

    /// The chain in at most `most` stretches of equal length. Empty if the evidence is no chain.
    pub fn stretches(&self, most: usize) -> Vec<Stretch> {
        let chain = &self.outline.chain;
        let is_cited = |seq: u64| self.findings.contains_key(&Citation::Seq(seq));
        let stretch = |events: &[(u64, Standing)]| {
            let standing = events.iter().map(|(_, standing)| *standing).max()?;
            let cited = events.iter().find(|(seq, _)| is_cited(*seq));
            let notable = cited.or_else(|| events.iter().find(|(_, own)| *own == standing))?.0;
            let (first, last) = (events.first()?.0, events.last()?.0);
            Some(Stretch {
                first,
                last,
                standing: self.shown(standing),
                has_finding: cited.is_some(),
                notable,
            })
        };
        chain.chunks(chain.len().div_ceil(most.max(1)).max(1)).filter_map(stretch).collect()
    }

    /// A transcript's rows are placed at their first line, so a line belongs to the last row before it.
    fn holder_of(&self, place: &Citation) -> Option<(&Citation, &usize)> {
        match place {
            Citation::Line(_) => self.row_of.range(&Citation::Line(0)..=place).next_back(),
            _ => self.row_of.get_key_value(place),
        }
    }

    fn shown(&self, standing: Standing) -> Standing {
        if self.is_verified { standing } else { standing.max(Standing::Unverified) }
    }
}
