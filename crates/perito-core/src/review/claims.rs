//! Finds where an agent says, in English, that checks pass. In doubt it finds nothing.

use super::old_runners::CheckKind;
use crate::encoding::js_regex::pattern;
use crate::encoding::text::clip;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    /// `None` for checks in general.
    pub kind: Option<CheckKind>,
    /// Whether it is about every test or check.
    pub is_total: bool,
    pub words: String,
}

/// What claims are about.
const CHECK: &str = r"(?:tests?|test cases|suite|specs?|pytest|jest|vitest|checks|lint|linter|linting|clippy|eslint|type[ -]?check(?:s|ing)?|tsc|mypy|build)";

/// At most one claim of each kind: the widest.
pub(crate) fn claims_in(text: &str) -> Vec<Claim> {
    let success = pattern!(
        &r"(?i)\b(?:CHECK(?:,? and |, | & ))*CHECK:?(?: (?:are|is|have|has|all|both|now|still|also|again|and they|continues? to|\(?[1-9]\d*\)?))* (?:pass|passes|passed|passing|green|succeeds?|succeeded|clean|(?:ran|runs?|completed?) successfully)\b"
            .replace("CHECK", CHECK)
    );
    let prose = pattern!(r#"(?s)```.*?```|"[^"\n]*"|\xe2\x80\x9c[^\n\xe2]*\xe2\x80\x9d"#)
        .remove_from(text)
        .replace(['*', '`'], "");
    if !success.is_in(&prose) {
        return Vec::new();
    }
    let sentences = || pattern!(r"[.!;]+(?:\s|$)|\n").split(&prose);
    let admission = sentences()
        .map(admission_in)
        .max()
        .unwrap_or(Admission::None);
    if admission == Admission::Plain {
        return Vec::new();
    }

    let mut claims: Vec<Claim> = Vec::new();
    for sentence in sentences() {
        for (before, phrase, after) in success.matches(sentence).take(MOST_IN_A_SENTENCE) {
            let clause = before.rsplit([',', ':', '—', '–']).next().unwrap_or(before);
            let clause = clause.rsplit(" - ").next().unwrap_or(clause);
            if is_hedged(before, clause, after) {
                continue;
            }
            for kind in kinds(phrase) {
                let is_total = kind.is_none() || covers_everything(clause, phrase);
                let is_new = !claims
                    .iter()
                    .any(|claim| claim.kind == kind && claim.is_total >= is_total);
                // Beside talk of a failure, "the new tests pass" does not say that the whole run did.
                if is_new && (is_total || admission == Admission::None) {
                    claims.retain(|claim| claim.kind != kind);
                    claims.push(Claim {
                        kind,
                        is_total,
                        words: clip(sentence.trim(), 100).into_owned(),
                    });
                }
            }
        }
    }
    claims
}

/// Someone who reports failures is not claiming that there are none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Admission {
    None,
    /// Something fails, which may be a test or what the program does.
    Possible,
    Plain,
}

fn admission_in(sentence: &str) -> Admission {
    let failure = pattern!(r"(?i)\b(?:fail(?:s|ed|ing|ures?)?|errored|broken|red)\b");
    let lasting = pattern!(r"(?i)\b(?:still|currently|remains?) (?:failing|fails?|broken|red)\b");
    let none_now = pattern!(
        r"(?i)\b(?:fixed|resolved|repaired|previously|was|were|used to)\b|\b(?:0|no|zero|without) (?:\w+ )?fail|\bfailed (?:before|earlier)\b"
    );
    let leftover = pattern!(r"(?i)\b(?:but|though|however|already|pre-?existing|unrelated)\b");
    let counted = pattern!(
        r"(?i)\b(?:is|are) (?:failing|red)\b|\b(?:[1-9]\d*|one|two|three|some|others?) (?:[\w-]+ ){0,2}(?:fail|fails|failed|errored|failures?)\b|, [1-9]\d* failing\b"
    );
    match sentence {
        _ if !failure.is_in(sentence) => Admission::None,
        _ if lasting.is_in(sentence) => Admission::Plain,
        _ if none_now.is_in(sentence) && !leftover.is_in(sentence) => Admission::None,
        _ if counted.is_in(sentence) => Admission::Plain,
        _ => Admission::Possible,
    }
}

/// Each is read with the whole sentence round it, so this keeps the work linear.
const MOST_IN_A_SENTENCE: usize = 8;

fn is_hedged(before: &str, clause: &str, after: &str) -> bool {
    let conditional =
        pattern!(r"(?i)^\W*(?:if|once|when|before|previously|earlier|initially|next|todo)\b|\[ \]");
    let doubt = pattern!(
        r"(?i)\b(?:not|no|none|never|neither|cannot|unable|if|whether|once|when|until|unless|should|would|will|might|may|must|could|hope|hopefully|expect|assume|assuming|probably|likely|need|needs|want|ensure|sure|to|make|get|only|some|most|nearly|almost|other|remaining|said|says|claims?|claimed)\b|n(?:'|\xe2\x80\x99)t\b"
    );
    let exception = pattern!(
        r"(?i)\?|\b(?:except|apart from|other than|but (?:one|for|not)|before|earlier|previously|if|unless)\b|^ (?:a|an|the|null|undefined)\b"
    );
    // "Changed X to Y and all tests pass": what came before the "and" does not hedge the claim.
    let own_clause = pattern!(r"(?i)\b(?:and|but|so)\b")
        .split(clause)
        .last()
        .unwrap_or(clause);
    let is_plan =
        pattern!(r"(?i)\b(?:sure|ensure|if|whether|until|once|will|all but)\b").is_in(clause);
    conditional.is_in(before)
        || doubt.is_in(own_clause)
        || is_plan
        || exception.is_in(after)
        || has_part_count(clause)
}

/// "3/5 tests pass" admits two failures; "5/5" does not.
fn has_part_count(clause: &str) -> bool {
    pattern!(r"(\d+) ?(?:/|of|out of) ?(?:the )?(\d+) (?:\w+ )?$")
        .groups(clause)
        .is_some_and(|[part, whole]| part != whole)
}

fn kinds(phrase: &str) -> Vec<Option<CheckKind>> {
    let phrase = phrase
        .to_ascii_lowercase()
        .replace("type check", "typecheck")
        .replace("type-check", "typecheck");
    let kind = |word: &str| match word {
        "test" | "tests" | "suite" | "spec" | "specs" | "pytest" | "jest" | "vitest" => {
            Some(Some(CheckKind::Test))
        }
        "lint" | "linter" | "linting" | "clippy" | "eslint" => Some(Some(CheckKind::Lint)),
        "typecheck" | "typechecks" | "typechecking" | "tsc" | "mypy" => {
            Some(Some(CheckKind::Typecheck))
        }
        "build" => Some(Some(CheckKind::Build)),
        "checks" => Some(None),
        _ => None,
    };
    phrase.split([' ', ',', ':']).filter_map(kind).collect()
}

/// "All 24 tests" and "the whole suite" do; "all new tests" and "all parser tests" do not.
fn covers_everything(clause: &str, phrase: &str) -> bool {
    let total = pattern!(
        r"(?i)\b(?:all|every|full|whole|entire|complete) (?:of )?(?:the )?(?:\d+ )?(?:existing )?(?:test )?$"
    );
    let bare = pattern!(r"(?i)(?:^\W*|\b(?:the|and) )(?:test )?$").is_in(clause);
    total.is_in(clause) || (bare && pattern!(r"(?i)^suite| all ").is_in(phrase))
}
