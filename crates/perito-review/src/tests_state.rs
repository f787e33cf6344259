//! A report's first answer: how the tests stand on the final code.

use perito_encoding::text::{clip, plural};
use perito_encoding::tone::Tone;
use serde::{Deserialize, Serialize};

use crate::finding::Citation;
use crate::run_result::RunOutcome;
use crate::runners::CheckKind;
use crate::runs::Run;
use crate::tested::{self, FinalCode, RanOn, Shortfall};

/// How the tests stand on the final code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[non_exhaustive]
pub struct Tests {
    /// The answer, for scripts.
    pub state: TestsState,
    /// The answer in one sentence. It may quote evidence.
    pub message: String,
    /// The run that the answer rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// How many tests passed in it, if its whole count is recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<u64>,
    /// How many failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed: Option<u64>,
    /// Where to look.
    pub evidence: Vec<Citation>,
}

/// Scripts depend on these names.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::IntoStaticStr,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum TestsState {
    /// The whole suite passed. This is the condition `tested`.
    Passed,
    /// Only some tests ran, and they passed.
    Partial,
    /// A test run failed, and no run at least as wide has passed since.
    Failed,
    /// Tests passed, but the code changed afterwards.
    Stale,
    /// No test ran.
    None,
    /// The record does not show how the tests ended on the final code.
    Unknown,
}

impl TestsState {
    /// In two or three words.
    pub fn title(self) -> &'static str {
        match self {
            Self::Passed => "Tests passed",
            Self::Partial => "Partly tested",
            Self::Failed => "Tests failed",
            Self::Stale => "Edited since tested",
            Self::None => "No tests ran",
            Self::Unknown => "Test result unclear",
        }
    }

    /// How it should look. A pass is never green by itself, since that depends on who vouches for it.
    pub fn tone(self) -> Tone {
        match self {
            Self::Passed => Tone::Neutral,
            Self::Failed => Tone::Bad,
            Self::Partial | Self::Stale | Self::None | Self::Unknown => Tone::Caution,
        }
    }
}

impl Tests {
    /// An answer that rests on no run.
    pub fn new(state: TestsState, message: impl Into<String>) -> Self {
        Self {
            state,
            message: message.into(),
            command: None,
            passed: None,
            failed: None,
            evidence: Vec::new(),
        }
    }

    /// `runs` are those that no later run has replaced, oldest first.
    #[doc(hidden)]
    pub fn of(runs: &[Run], code: &dyn FinalCode) -> Self {
        let shortfall: Shortfall<'_> = match tested::tested(runs, code) {
            Ok(run) => {
                return Self::of_run(TestsState::Passed, "Tests passed on the final code", run);
            }
            Err(shortfall) => shortfall,
        };
        let is_failure = |run: &&Run| run.outcome == RunOutcome::Failed;
        if let Some(run) = tested::standing_failures(runs, code)
            .into_iter()
            .rfind(is_failure)
        {
            let words: &str = match code.code_of(run) {
                RanOn::OtherCode => "Tests failed, and have not all passed since",
                RanOn::FinalCode | RanOn::Unknown => "Tests failed",
            };
            return Self::of_run(TestsState::Failed, words, run);
        }
        let (Shortfall::NotPassed(run)
        | Shortfall::OnlyPart(run)
        | Shortfall::OtherCode(run)
        | Shortfall::OtherLanguage(run, _)) = shortfall
        else {
            return match runs.iter().rfind(|run| run.kind() == CheckKind::Other) {
                Some(run) => Self::of_run(
                    TestsState::Unknown,
                    "A script ran, and the record does not show that it ran tests",
                    run,
                ),
                None => Self::new(TestsState::None, "No test ran."),
            };
        };
        let has_a_pass: bool = runs
            .iter()
            .any(|run| run.kind() == CheckKind::Test && run.has_passed());
        let (state, words) = match (run.outcome, code.code_of(run)) {
            (RunOutcome::Passed, RanOn::FinalCode) => (
                TestsState::Partial,
                "Only some tests ran on the final code, and they passed",
            ),
            _ if run.has_passed_with_ignored_code() => (
                TestsState::Unknown,
                "Tests passed, but with code that git ignores",
            ),
            (RunOutcome::Passed, RanOn::OtherCode) => {
                (TestsState::Stale, "Code changed after the last passing run")
            }
            (RunOutcome::Passed, RanOn::Unknown) => (
                TestsState::Unknown,
                "Tests passed, but the record does not show on which code",
            ),
            (RunOutcome::RanNothing | RunOutcome::CouldNotStart, _) if has_a_pass => (
                TestsState::Unknown,
                "Some tests passed, but another run found none or could not start",
            ),
            (RunOutcome::RanNothing, _) => (TestsState::None, "No test ran: the run found none"),
            (RunOutcome::CouldNotStart, _) => {
                (TestsState::None, "No test ran: the run could not start")
            }
            _ => (
                TestsState::Unknown,
                "Tests ran, but the record does not show how they ended",
            ),
        };
        Self::of_run(state, words, run)
    }

    fn of_run(state: TestsState, words: &str, run: &Run) -> Self {
        let counts = run.counts.filter(|counts| counts.is_whole);
        // A script's runner is `npm test` even where `bun run test` was typed.
        let name: &str = match &run.typed {
            Some(typed) if state != TestsState::Passed || run.command.is_script => typed,
            _ => &run.command.runner,
        };
        let tally: String = match counts {
            Some(counts) if counts.failed > 0 => {
                format!(
                    ", {} of {}",
                    counts.failed,
                    plural(
                        usize::try_from(counts.total()).unwrap_or(usize::MAX),
                        "test"
                    )
                )
            }
            // After a whole command line, a bare number would look like one of its arguments.
            Some(counts) if run.has_passed() && state != TestsState::Passed => {
                let count: usize = usize::try_from(counts.passed).unwrap_or(usize::MAX);
                format!(", {}", plural(count, "test"))
            }
            Some(counts) if run.has_passed() => format!(", {}", counts.passed),
            _ => String::new(),
        };
        Self {
            state,
            message: format!("{words} ({}{tally}).", clip(name, 80)),
            command: run.typed.clone(),
            passed: counts.map(|counts| counts.passed),
            failed: counts.map(|counts| counts.failed),
            evidence: run.mark.places.clone(),
        }
    }

    /// Takes back "passed" or "none", where the record leaves something open.
    #[doc(hidden)]
    pub fn put_in_doubt(&mut self, message: String, places: &[Citation]) {
        self.state = TestsState::Unknown;
        self.message = message;
        self.evidence.extend_from_slice(places);
    }
}
