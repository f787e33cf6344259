//! Finds where an agent says, in English, that checks pass. In doubt it finds nothing.

use super::runners::CheckKind;
use crate::pattern::pattern;
use crate::text::clip;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    /// `None` for checks in general.
    pub kind: Option<CheckKind>,
    /// Whether it is about every test or check.
    pub is_total: bool,
    pub words: String,
}

/// At most one claim of each kind: the widest.
pub(crate) fn claims_in(text: &str) -> Vec<Claim> {
    let success = pattern!(
        r"(?i)\b(?:(?:tests?|suite|specs?|checks|lint|linter|linting|clippy|eslint|type[ -]?check(?:s|ing)?|tsc|mypy|build)(?:,? and |, | & ))*(?:tests?|suite|specs?|checks|lint|linter|linting|clippy|eslint|type[ -]?check(?:s|ing)?|tsc|mypy|build):?(?: (?:are|is|have|has|all|both|now|still|also|again))* (?:pass|passes|passed|passing|green|succeeds?|succeeded|clean)\b"
    );
    let prose = pattern!(r#"(?s)```.*?```|"[^"\n]*"|\xe2\x80\x9c[^\n\xe2]*\xe2\x80\x9d"#)
        .remove_from(text)
        .replace(['*', '`'], "");
    if !success.is_in(&prose) {
        return Vec::new();
    }
    // Someone who reports failures is not claiming that there are none.
    let admits_failure = pattern!(
        r"(?i)\b(?:still|currently|remain|remains|is|are) (?:failing|fails?|broken|red)\b|\b(?:[1-9]\d*|one|two|three|some|others?) (?:\w+ ){0,2}(?:fail|fails|failed)\b|, [1-9]\d* (?:failing|failures?)\b"
    )
    .is_in(&prose);
    if admits_failure {
        return Vec::new();
    }

    let mut claims: Vec<Claim> = Vec::new();
    for sentence in pattern!(r"[.!;]+(?:\s|$)|\n").split(&prose) {
        for (before, phrase, after) in success.matches(sentence).take(MOST_IN_A_SENTENCE) {
            let clause = before.rsplit([',', ':', '—']).next().unwrap_or(before);
            if is_hedged(before, clause, after) {
                continue;
            }
            for kind in kinds(phrase) {
                let is_total = kind.is_none() || covers_everything(clause, phrase);
                if !claims.iter().any(|claim| claim.kind == kind && claim.is_total >= is_total) {
                    claims.retain(|claim| claim.kind != kind);
                    claims.push(Claim { kind, is_total, words: clip(sentence.trim(), 100).into_owned() });
                }
            }
        }
    }
    claims
}

/// Each is read with the whole sentence round it, so this keeps the work linear.
const MOST_IN_A_SENTENCE: usize = 8;

fn is_hedged(before: &str, clause: &str, after: &str) -> bool {
    let conditional =
        pattern!(r"(?i)^\W*(?:if|once|when|before|previously|earlier|initially|next|todo)\b|\[ \]");
    let doubt = pattern!(
        r"(?i)\b(?:not|no|none|never|neither|cannot|unable|if|whether|once|when|until|unless|should|would|will|might|may|must|could|hope|hopefully|expect|assume|assuming|probably|likely|need|needs|want|ensure|sure|to|make|get|only|some|most|other|remaining|said|says|claims?|claimed)\b|n(?:'|\xe2\x80\x99)t\b|\d of \d"
    );
    let exception = pattern!(
        r"(?i)\?|\b(?:except|apart from|other than|but (?:one|for|not)|before|earlier|previously|if|unless)\b|^ (?:a|an|the|null|undefined)\b"
    );
    // "Changed X to Y and all tests pass": what came before the "and" does not hedge the claim.
    let own_clause = pattern!(r"(?i)\b(?:and|but|so)\b").split(clause).last().unwrap_or(clause);
    let is_plan = pattern!(r"(?i)\b(?:sure|ensure|if|whether|until|once|will)\b").is_in(clause);
    conditional.is_in(before)
        || doubt.is_in(own_clause)
        || is_plan
        || exception.is_in(after)
        || has_part_count(clause)
}

/// "3/5 tests pass" admits two failures; "5/5" does not.
fn has_part_count(clause: &str) -> bool {
    pattern!(r"(\d+) ?/ ?(\d+) $").groups(clause).is_some_and(|[part, whole]| part != whole)
}

fn kinds(phrase: &str) -> Vec<Option<CheckKind>> {
    let phrase =
        phrase.to_ascii_lowercase().replace("type check", "typecheck").replace("type-check", "typecheck");
    let kind = |word: &str| match word {
        "test" | "tests" | "suite" | "spec" | "specs" => Some(Some(CheckKind::Test)),
        "lint" | "linter" | "linting" | "clippy" | "eslint" => Some(Some(CheckKind::Lint)),
        "typecheck" | "typechecks" | "typechecking" | "tsc" | "mypy" => Some(Some(CheckKind::Typecheck)),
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
