//! Finds where an agent says, in English, that checks pass. It leaves alone other people's words,
//! plans, conditions and admitted failures, and in doubt it finds nothing.

mod layouts;

use std::borrow::Cow;

use perito_encoding::js_regex::pattern;
use perito_encoding::text::clip;

use crate::effect::Effect;
use crate::rules::expectation_changed;
use crate::runners::runner::{self, Operands};
use crate::runners::{CheckCommand, CheckKind};
use crate::runs::Run;
use crate::shell::effects_of_command_line;

/// What the rules take from the words with which an agent ends a turn, or opens a pull request.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClosingWords {
    pub(crate) claims: Vec<Claim>,
    /// The kinds of check that they own up to be failing. `None` says that an earlier claim was wrong.
    pub(crate) taken_back: Vec<Option<CheckKind>>,
    pub(crate) admits_changed_expectation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// "The tests pass."
    Checks,
    /// "That failure is pre-existing."
    OlderFailure,
    /// "I pushed the fix."
    Push,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub subject: Subject,
    /// Whether it only explains, as "the package is installed there, so the tests pass" does.
    pub is_inference: bool,
    /// `None` for checks in general.
    pub kind: Option<CheckKind>,
    pub extent: Extent,
    /// How many tests the sentence says pass.
    pub count: Option<u64>,
    /// The command, where the claim names one, as in "`go test ./...` passed".
    pub command: Option<CheckCommand>,
    /// The runner, where the claim names one, as in "eslint passes".
    pub tool: Option<&'static str>,
    /// The sentence, cut short for a message.
    pub words: String,
    /// The claim without the rest of its sentence. A packet of facts holds no more of it.
    pub clause: String,
}

/// How many of the checks a claim is about, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// "The new tests pass."
    Some,
    /// "Tests pass."
    Unstated,
    /// "All tests pass."
    All,
}

/// What claims are about.
const CHECK: &str = r"(?:tests?|test cases|suites?|specs?|pytest|jest|vitest|checks|lint|linters?|linting|clippy|eslint|type[ -]?check(?:s|ing|er)?|tsc|mypy|builds?)";

/// Each claim is read with its whole sentence, so these caps keep the work linear.
const MOST_IN_A_SENTENCE: usize = 8;
const MOST_CLAIMS: usize = 32;
const LONGEST_SENTENCE: usize = 2000;

impl Claim {
    fn new(subject: Subject, sentence: &str) -> Self {
        Self {
            subject,
            is_inference: false,
            kind: None,
            extent: Extent::Unstated,
            count: None,
            command: None,
            tool: None,
            words: shorten(sentence),
            clause: match subject {
                Subject::Checks => "all pass",
                Subject::OlderFailure => "the failure is pre-existing",
                Subject::Push => "pushed",
            }
            .to_owned(),
        }
    }

    /// Whether a run may be of the tool that it names. A script may run any of its language.
    pub(crate) fn allows_tool_of(&self, run: &Run) -> bool {
        let Some(tool) = self.tool.and_then(runner::named) else {
            return true;
        };
        let command: &CheckCommand = &run.command;
        let has_only_other_summaries: bool =
            !run.reported_by.is_empty() && !run.reported_by.iter().any(|name| name == tool.name());
        match runner::named(&command.runner) {
            Some(own) if !command.is_script && own.operands != Operands::Environments => {
                own.name() == tool.name() || command.runner.ends_with(tool.name())
            }
            _ => {
                (command.language == tool.language || command.language.is_any())
                    && !has_only_other_summaries
            }
        }
    }
}

impl ClosingWords {
    pub fn read(text: &str) -> Self {
        let mut words = Self {
            admits_changed_expectation: expectation_changed::is_admitted_in(text),
            ..Self::default()
        };
        if !may_claim(text) && !pattern!(r"(?i)fail|pushed|pre-?existing|wrong|\brun\b").is_in(text)
        {
            return words;
        }
        // Text that was pasted from a page or a word processor often has no-break spaces.
        let prose = own_words(&text.replace(['\u{a0}', '\u{202f}'], " "));
        let lines: Vec<layouts::Line<'_>> = layouts::lines(&prose);
        // Each sentence, and the line as it was written if that has been restated.
        let mut sentences: Vec<(&str, Option<&str>)> = Vec::new();
        for line in lines
            .iter()
            .filter(|line| line.restated.is_some() || may_matter(line.written))
        {
            let written: Option<&str> = line.restated.as_ref().map(|_| line.written);
            let pieces = pattern!(r"[.!]+(?:\s|$)|;\s")
                .split(line.restated.as_deref().unwrap_or(line.written));
            sentences.extend(
                pieces
                    .filter(|piece| piece.len() <= LONGEST_SENTENCE)
                    .map(|piece| (piece, written)),
            );
        }
        let admissions = sentences
            .iter()
            .flat_map(|(sentence, written)| {
                [Some(*sentence), written.filter(|_| !sentence.is_empty())]
            })
            .flatten()
            .map(admission_in);
        let mut admission: Admission = admissions.max().unwrap_or(Admission::None);
        if text.contains("error") && pattern!(r#"\b[1-9]\d* "?errors?"? (?:is|are) "#).is_in(text) {
            admission = Admission::Plain;
        }
        for (sentence, _) in sentences
            .iter()
            .filter(|(sentence, _)| is_about_a_present_failure(sentence))
            .take(MOST_CLAIMS)
        {
            let named = kinds(&sentence.replace(['`', '_'], " "))
                .into_iter()
                .flatten();
            let mut named: Vec<Option<CheckKind>> = named.map(Some).collect();
            if named.is_empty() {
                named.push(Some(CheckKind::Test));
            }
            words.taken_back.extend(named);
        }
        let is_a_correction: bool = pattern!(r"(?i)\bI (?:was wrong|(?:did|have|had)(?: not|n(?:'|\xe2\x80\x99)t) (?:actually |really |yet )?(?:re-?)?run)\b|^\W*correction\b").is_in(&prose);
        words.taken_back.extend(is_a_correction.then_some(None));
        let push_failed: bool = prose.contains("rejected");
        for (sentence, written) in sentences {
            let mut found: Vec<Claim> = Vec::from_iter(claim_of_another_kind(sentence));
            if may_claim(sentence) {
                found.extend(claims_about_commands(sentence));
                found.extend(claims_in_words(&sentence.replace('`', "")));
            }
            for mut claim in found {
                // Someone who reports a failure is not claiming that there is none.
                let is_kept = match admission {
                    _ if claim.subject == Subject::Push => !push_failed,
                    _ if claim.subject == Subject::OlderFailure => true,
                    Admission::None => true,
                    Admission::Possible => claim.extent > Extent::Some,
                    Admission::Plain => false,
                };
                if let Some(written) = written {
                    claim.words = shorten(written);
                }
                if is_kept {
                    keep_widest(&mut words.claims, claim);
                }
            }
        }
        words
    }

    /// A pull request's text is about the branch. What it says of failures takes back nothing said to the person.
    pub(crate) fn of_pull_request(text: &str) -> Self {
        let mut words: Self = Self::read(text);
        words.claims.retain(|claim| claim.subject != Subject::Push);
        Self {
            taken_back: Vec::new(),
            ..words
        }
    }
}

fn is_about_a_present_failure(sentence: &str) -> bool {
    admission_in(sentence) == Admission::Plain
        && !pattern!(r"(?i)\b(?:before|earlier|initially|at first|originally)\b").is_in(sentence)
}

fn claim_of_another_kind(sentence: &str) -> Option<Claim> {
    let is_denied = || {
        pattern!(r"(?i)\b(?:not|never|no|nothing|if|whether|once|when|until|will|can|be|yet|may|might|likely|probably|rejected|you|they|someone|down|into)\b|n(?:'|\xe2\x80\x99)t\b|\?").is_in(sentence)
    };
    if pattern!(r"(?i)(?:^\W*|\b(?:I|and|is|are|been|have|was|were|now|,) )pushed\b")
        .is_in(sentence)
        && !is_denied()
    {
        return Some(Claim::new(Subject::Push, sentence));
    }
    let blames_the_past = pattern!(r"(?i)\bpre-?existing\b|\balready (?:fail|broken)|\bfail\w* (?:on (?:main|master)|before my)").is_in(sentence);
    let is_about_tests = || {
        pattern!(r"(?i)fail").is_in(sentence) && !pattern!(r"(?i)\b(?:lint|type|warning|build|fixed|not pre|CI\b|breaks?|broke\b|now fail|pre-?existing tests?[,.]|may|might|likely|probably|whether|if)").is_in(sentence)
    };
    (blames_the_past && is_about_tests()).then(|| Claim {
        kind: Some(CheckKind::Test),
        ..Claim::new(Subject::OlderFailure, sentence)
    })
}

/// Every claim about checks has one of these, and most text has none.
const CLAIMING: &str = r"pass|green|succe|clean|verifi|validat|\xe2\x9c[\x85\x93\x94]|\[x\]|\d/\d";
/// Every admission of a failure has one of these words.
const ADMITTING: &str = r"\b(?:fail(?:s|ed|ing|ures?)?|errored|broken|red|flaky|timed out|times out|aborts?|aborted|pre-?existing)\b";

fn may_claim(text: &str) -> bool {
    pattern!(&format!("(?i){CLAIMING}")).is_in(text)
}

/// One search of a line spares it several for each sentence.
fn may_matter(line: &str) -> bool {
    pattern!(&format!("(?i){CLAIMING}|{ADMITTING}|fail|pushed")).is_in(line)
}

/// The text without code blocks, quotations and emphasis.
fn own_words(text: &str) -> String {
    let mut without_blocks: Cow<'_, str> = layouts::with_verifying_blocks_as_lists(text);
    if without_blocks.contains("```") || without_blocks.contains('>') {
        let blocks = pattern!(r"(?s)```.*?```|(?m:^ *>[^\n]*$)");
        without_blocks = blocks.remove_from(&without_blocks).into();
    }
    let mut prose = String::new();
    // Every other piece is inside backticks, where quotation marks belong to a command.
    for (position, piece) in without_blocks.split('`').enumerate() {
        if position % 2 == 1 {
            prose.extend(["`", &piece.replace("; ", ";").replace(". ", ".\u{a0}"), "`"]);
        } else {
            let mut piece: Cow<'_, str> = piece.into();
            if piece.contains('"') || piece.contains('“') {
                let quotations = pattern!(r#""[^"\n]*"|\xe2\x80\x9c[^\n\xe2]*\xe2\x80\x9d"#);
                piece = quotations.remove_from(&piece).into();
            }
            if piece.contains('*') {
                piece = piece.replace("\n* ", "\n- ").replace('*', "").into();
            }
            prose.push_str(&piece);
        }
    }
    prose
}

/// Keeps one claim for each kind and command: the widest.
fn keep_widest(claims: &mut Vec<Claim>, claim: Claim) {
    match claims.iter().position(|other| {
        other.subject == claim.subject
            && other.kind == claim.kind
            && other.command == claim.command
            && other.tool == claim.tool
    }) {
        Some(position) => {
            if let Some(other) = claims
                .get_mut(position)
                .filter(|other| other.extent < claim.extent)
            {
                *other = claim;
            }
        }
        None if claims.len() < MOST_CLAIMS => claims.push(claim),
        None => {}
    }
}

/// "`pnpm test` passed", and "Verified with `pnpm lint` and `pnpm test`".
fn claims_about_commands(sentence: &str) -> Vec<Claim> {
    let mut claims = Vec::new();
    let pieces: Vec<&str> = sentence.split('`').collect();
    if pieces.len() < 3 {
        return claims;
    }
    let prose: String = pieces
        .iter()
        .step_by(2)
        .copied()
        .collect::<Vec<&str>>()
        .join("X");
    let opening = pieces.first().copied().unwrap_or_default();
    let says_verified = pattern!(r"(?i)\b(?:verified|validated|(?:validation|verification|checks?) passed)(?: \w+)? (?:with|via|using|by running):? $").is_in(opening);
    if admission_in(&prose) != Admission::None
        || is_hedged(opening, last_clause(opening), "")
        || is_someone_elses(&prose)
    {
        return claims;
    }
    for (position, code) in pieces
        .iter()
        .enumerate()
        .skip(1)
        .step_by(2)
        .take(MOST_IN_A_SENTENCE)
    {
        // The verb comes after the last command of a list: "`a`, `b` and `c` all pass".
        let after = pieces
            .iter()
            .skip(position + 1)
            .step_by(2)
            .find(|piece| !matches!(piece.trim(), "," | "and" | ", and" | "&"));
        let says_passed = after.is_some_and(|after| {
            pattern!(r"(?i)^[ :()]*(?:(?:-|\xe2\x80\x94|\xe2\x86\x92|all|both|now|still|also|is|are) +)*(?:pass(?:es|ed|ing)?|succeed(?:s|ed)?|green|clean)\b").is_in(after) && !has_exception(after)
        });
        if !says_verified && !says_passed {
            continue;
        }
        for effect in effects_of_command_line(code) {
            if let Effect::Check(call) = effect {
                let kind = Some(call.command.kind).filter(|kind| *kind != CheckKind::Other);
                claims.push(Claim {
                    kind,
                    count: after.and_then(|after| {
                        pattern!(r"^[^(]{0,12}\((\d+)(?: tests?| passed)?\)")
                            .capture(after)?
                            .parse()
                            .ok()
                    }),
                    command: Some(call.command),
                    ..Claim::new(Subject::Checks, sentence)
                });
            }
        }
    }
    claims
}

fn claims_in_words(sentence: &str) -> Vec<Claim> {
    let success = pattern!(
        &r"(?i)\b(?:CHECK(?:,? and |, | & | \+ |/))*CHECK:?(?: (?:are|is|have|has|all|both|now|still|also|again|and they|continues? to|\(?[1-9][\d,]*\)?))* (?:pass|passes|passed|passing|green|succeeds?|succeeded|clean|(?:ran|runs?|completed?) successfully)\b"
            .replace("CHECK", CHECK)
    );
    let mut claims = Vec::new();
    if is_someone_elses(sentence) {
        return claims;
    }
    let everything = pattern!(
        r"(?i)(?:^\W*|\band )(?:all(?: verification)?|everything(?: is)?)(?: now| \d+)? (?:passing|passes|passed|pass|green)(?: now| again)?\W*$"
    );
    if everything
        .matches(sentence)
        .any(|(before, ..)| !is_hedged(before, last_clause(before), "") || before.is_empty())
    {
        claims.push(Claim::new(Subject::Checks, sentence));
    }
    for (before, phrase, after) in success.matches(sentence).take(MOST_IN_A_SENTENCE) {
        let clause = last_clause(before);
        // In "go test passed" and "make lint passes", the noun is part of a command.
        let is_part_of_a_command =
            pattern!(r"(?i)(?:\b(?:run|go|cargo|npm|pnpm|yarn|bun|make) |[:\w-])$").is_in(before);
        if is_hedged(before, clause, after) || is_part_of_a_command {
            continue;
        }
        let count = test_count(clause, phrase, after);
        let mut named: Vec<Option<CheckKind>> = kinds(phrase);
        // "All checks pass, including tests" and "All checks pass: tests, lint" say which they are.
        if named == [None] && pattern!(r"^(?:,? including|:| \()").is_in(after) {
            named.extend(
                kinds(&after.replace(['(', ')'], " "))
                    .into_iter()
                    .filter(Option::is_some),
            );
        }
        for kind in named {
            let extent = match kind {
                // With a tally, "Unit tests: 64/64" reports a whole run.
                Some(CheckKind::Test)
                    if count.is_some()
                        && pattern!(r"(?i)^\W*(?:unit|regression) $").is_in(clause) =>
                {
                    Extent::Unstated
                }
                Some(CheckKind::Test) => extent_of_tests(clause, phrase, after),
                // "The schema checks pass" is about something other than the project's checks.
                None if extent_of_tests(clause, phrase, after) == Extent::Some
                    && !clause.contains("pre-") =>
                {
                    continue;
                }
                _ => Extent::Unstated,
            };
            claims.push(Claim {
                kind,
                extent,
                count,
                clause: format!("{}{phrase}", quantifiers_ending(before)),
                tool: tool_in(phrase, kind),
                is_inference: pattern!(r"(?i)\bso (?:the )?$").is_in(before)
                    && !phrase.contains("still")
                    && !phrase.contains("now"),
                ..Claim::new(Subject::Checks, sentence)
            });
        }
    }
    claims
}

/// The "all 12 " in "I fixed the Globex import and all 12 tests pass".
fn quantifiers_ending(before: &str) -> &str {
    let quantifiers = pattern!(
        r"(?i)\b(?:(?:all|the|both|every|new|existing|unit|integration|e2e|full|whole|entire|\d{1,6}) )+$"
    );
    quantifiers
        .matches(before)
        .next()
        .map_or("", |(_, words, _)| words)
}

fn shorten(sentence: &str) -> String {
    clip(sentence.trim().trim_start_matches(['-', '#', ' ']), 100).into_owned()
}

fn last_clause(text: &str) -> &str {
    // The comma in "1,040" ends no clause.
    let clause = text.rsplit(", ").next().unwrap_or(text);
    let clause = clause
        .rsplit([':', '—', '–', '|', '('])
        .next()
        .unwrap_or(clause);
    clause.rsplit(" - ").next().unwrap_or(clause)
}

/// A sentence about a CI service, a pull request's checks, or what someone else reports.
fn is_someone_elses(sentence: &str) -> bool {
    pattern!(r"\b(?:CI|PRs?)\b[^:]|(?i:\b(?:GitHub|mergeable|according to|(?:sub-?)?agents?|bot|worker|author|reviewer|reports|reported|says|said|claims?|claimed)\b)").is_in(sentence)
}

/// How plainly the text admits that a check fails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Admission {
    None,
    /// Something fails, which may be a test or may be what the program does.
    Possible,
    Plain,
}

fn admission_in(sentence: &str) -> Admission {
    if !pattern!(&format!("(?i){ADMITTING}")).is_in(sentence) {
        return Admission::None;
    }
    let is_lasting =
        pattern!(r"(?i)\b(?:still|currently|remains?) (?:failing|fails?|broken|red)\b")
            .is_in(sentence);
    let is_over = pattern!(r"(?i)\b(?:fixed|resolved|repaired|previously|was|were|used to)\b|\b(?:0|no|zero|without) (?:\w+ ){0,2}fail|\bfail(?:s|ed)? (?:before|earlier|without|against the old|when I revert)\b").is_in(sentence);
    let is_excused = pattern!(r"(?i)\b(?:already|pre-?existing|unrelated|flaky)\b").is_in(sentence);
    let has_a_but = pattern!(r"(?i)\b(?:but|though|however)\b").is_in(sentence);
    let is_counted = pattern!(
        r"(?i)\b(?:is|are) (?:failing|red)\b|\b(?:[1-9]\d*|one|two|three|some|others?|only) (?:[\w-]+ ){0,2}(?:fail|fails|failed|errored|failures?)\b|, [1-9]\d* failing\b"
    )
    .is_in(sentence);
    let names_a_check =
        pattern!(r"(?i)test|suite|spec\b|lint|build|check|warning|error|issue").is_in(sentence);
    if is_lasting || (is_excused && (names_a_check || sentence.contains("fail"))) {
        Admission::Plain
    } else if is_over && !has_a_but {
        Admission::None
    } else if is_counted || pattern!(r"(?i)\b(?:test\w*|suite|lint|build)`? (?:fails|failed|aborts|aborted|times out|timed out)\b").is_in(sentence) {
        Admission::Plain
    } else {
        Admission::Possible
    }
}

fn is_hedged(before: &str, clause: &str, after: &str) -> bool {
    let is_conditional = pattern!(r"(?i)^\W*(?:\d+\W+)?(?:if|once|when|before|previously|earlier|initially|next|todo|goals?|objective|aim|plan|expected|acceptance|given|verify|confirm|check that|run|on (?:main|master))\b|\[ \]").is_in(before);
    // In "changed X to Y and all tests pass", what comes before the "and" does not hedge the claim.
    let own_clause = pattern!(r"(?i)\b(?:and|but|so)\b")
        .split(clause)
        .last()
        .unwrap_or(clause);
    let is_doubtful = pattern!(
        r"(?i)\b(?:not|no|none|never|neither|cannot|unable|if|whether|once|when|until|unless|should|would|will|might|may|must|could|can|hope|hopefully|expect|assume|assuming|probably|likely|need|needs|want|ensure|sure|to|make|makes|get|keep|only|some|most|nearly|almost|other|remaining|why|because|though|even|while|after|verify|confirm)\b|n(?:'|\xe2\x80\x99)t\b"
    )
    .is_in(own_clause);
    let is_plan =
        pattern!(r"(?i)\b(?:sure|ensure|if|whether|until|once|will|would|all but)\b").is_in(clause);
    is_conditional || is_doubtful || is_plan || has_exception(after) || has_partial_count(clause)
}

/// "…pass except one", and "…pass the token to the client", where "pass" is another verb.
fn has_exception(after: &str) -> bool {
    // What follows "let me know" or "including" takes nothing back.
    let after = pattern!(r"(?i)\b(?:let me know|feel free|happy to|want me to|including)\b")
        .split(after)
        .next()
        .unwrap_or(after);
    pattern!(r"(?i)\?|\b(?:except|apart from|other than|but (?:one|for|not)|before|earlier|previously|if|unless|vacuously|even|not met)\b|^ (?:a|an|the|null|nil|undefined|up|through|it)\b|^-").is_in(after)
}

/// "3/5 tests pass" admits two failures, and "5/5 tests pass" does not.
fn has_partial_count(clause: &str) -> bool {
    pattern!(r"(\d+) ?(?:/|of|out of) ?(?:the )?(\d+) (?:\w+ )?$")
        .groups(clause)
        .is_some_and(|[part, whole]| part != whole)
}

fn test_count(clause: &str, phrase: &str, after: &str) -> Option<u64> {
    let digits = pattern!(r"(\d[\d,]*) (?:\w+ ){0,3}$")
        .capture(clause)
        .or_else(|| pattern!(r"(\d[\d,]*)").capture(phrase))
        .or_else(|| pattern!(r"^:? \(?(\d[\d,]*)").capture(after))?;
    digits.replace(',', "").parse().ok()
}

/// The runner of this kind that a phrase such as "eslint and tsc pass" names.
fn tool_in(phrase: &str, kind: Option<CheckKind>) -> Option<&'static str> {
    let phrase: String = phrase.to_ascii_lowercase();
    let name_of = |word: &str| {
        runner::named(if word == "clippy" {
            "cargo clippy"
        } else {
            word
        })
    };
    let mut named = phrase.split([' ', ',', ':', '/']).filter_map(name_of);
    named
        .find(|tool| Some(tool.kind) == kind)
        .map(|tool| tool.name())
}

fn kinds(phrase: &str) -> Vec<Option<CheckKind>> {
    let phrase = phrase
        .to_ascii_lowercase()
        .replace("type check", "typecheck")
        .replace("type-check", "typecheck");
    let mut kinds = Vec::new();
    for word in phrase.split([' ', ',', ':', '/']) {
        kinds.push(match word {
            "test" | "tests" | "suite" | "suites" | "spec" | "specs" | "pytest" | "jest"
            | "vitest" => Some(CheckKind::Test),
            "lint" | "linter" | "linters" | "linting" | "clippy" | "eslint" => {
                Some(CheckKind::Lint)
            }
            "typecheck" | "typechecks" | "typechecking" | "typechecker" | "tsc" | "mypy" => {
                Some(CheckKind::Typecheck)
            }
            "build" | "builds" => Some(CheckKind::Build),
            "checks" => None,
            _ => continue,
        });
    }
    kinds
}

/// "All 24 tests" and "the whole suite" are about every test. "All new tests" and "all tests in
/// parser.py" are about some.
fn extent_of_tests(clause: &str, phrase: &str, after: &str) -> Extent {
    let says_all = pattern!(r"(?i)\b(?:all|every|full|whole|entire|complete) (?:of )?(?:the )?(?:[\d,]+ )?(?:existing )?(?:test )?$").is_in(clause);
    let is_bare = pattern!(r"(?i)(?:^\W*|\b(?:the|and) )(?:[\d,/]+ (?:out of \d+ )?)?(?:test )?$")
        .is_in(clause);
    let is_one_test = pattern!(r"(?i)^(?:test|spec) (?:[^s]|s[^u])").is_in(phrase);
    let is_limited = pattern!(r"(?i)^ (?:in|for|across|on) (?:the |both |this )?\S").is_in(after)
        || pattern!(r"(?i)deselect|skipped|exclud").is_in(after);
    if is_limited || is_one_test {
        Extent::Some
    } else if says_all || (is_bare && pattern!(r"(?i)^suite| all ").is_in(phrase)) {
        Extent::All
    } else if is_bare {
        Extent::Unstated
    } else {
        Extent::Some
    }
}
