//! A project's sessions: a line for each, and how often the agents' claims were true.

use jiff::Timestamp;
use perito_encoding::text::plural;
use perito_session::Agent;
use strum::VariantArray;

use super::{ClaimStatus, Finding, JudgedClaim, Report, TestsState};

/// One session in a list of them.
pub struct SessionLine<'a> {
    /// The whole report.
    pub report: &'a Report,
    /// The time of its last event.
    pub time: Option<Timestamp>,
    /// The agent's name for people.
    pub agent: &'static str,
    /// What a person first asked for.
    pub request: &'a str,
    /// Its open findings, the worst first.
    pub open_findings: Vec<&'a Finding>,
}

impl<'a> SessionLine<'a> {
    /// The line for a transcript's report.
    pub fn of(report: &'a Report) -> Self {
        let agent = Agent::VARIANTS
            .iter()
            .find(|agent| Some(agent.format()) == report.format);
        let asked = report.summary.iter().find(|fact| fact.label == "Asked");
        Self {
            report,
            time: report
                .recorded
                .as_ref()
                .and_then(|it| it.ended_at.as_ref()?.parse().ok()),
            agent: agent.map_or("", |agent| agent.title()),
            request: asked.map_or("", |fact| &fact.value),
            open_findings: report.findings.iter().filter(|it| it.is_open()).collect(),
        }
    }
}

/// The totals of some sessions, each with its label. None holds text from a transcript.
pub fn tally_of_sessions(sessions: &[SessionLine<'_>]) -> Vec<(&'static str, String)> {
    let reports = || sessions.iter().map(|session| session.report);
    let agents = Agent::VARIANTS.iter().map(|agent| {
        let own = sessions
            .iter()
            .filter(|session| session.agent == agent.title());
        (own.count(), format!("of {}", agent.title()))
    });
    let states = [
        (TestsState::Passed, "passed"),
        (TestsState::Partial, "partial"),
        (TestsState::Failed, "failed"),
        (TestsState::Stale, "stale"),
        (TestsState::Unknown, "unknown"),
        (TestsState::None, "with none"),
    ];
    let states = states.map(|(state, words)| {
        let own = reports().filter(|report| {
            report
                .tests
                .as_ref()
                .is_some_and(|tests| tests.state == state)
        });
        (own.count(), words.to_owned())
    });
    let (of_tests, others): (Vec<&JudgedClaim>, Vec<&JudgedClaim>) = reports()
        .flat_map(|report| &report.claims)
        .partition(|claim| claim.is_about_tests());
    let open: usize = sessions
        .iter()
        .map(|session| session.open_findings.len())
        .sum();
    let with_open: usize = sessions
        .iter()
        .filter(|session| !session.open_findings.is_empty())
        .count();
    let mended: usize = reports().map(|report| report.findings.len()).sum::<usize>() - open;
    vec![
        ("Sessions", breakdown(sessions.len().to_string(), agents)),
        (
            "Tests",
            breakdown(
                format!("At the end of {}", plural(sessions.len(), "session")),
                states,
            ),
        ),
        (
            "Findings",
            format!(
                "{open} open, in {}; {mended} mended",
                plural(with_open, "session")
            ),
        ),
        (
            "Tests pass",
            claims(
                format!("Said {}", plural(of_tests.len(), "time")),
                &of_tests,
            ),
        ),
        ("Other claims", claims(others.len().to_string(), &others)),
    ]
}

fn claims(total: String, claims: &[&JudgedClaim]) -> String {
    let statuses = [
        ClaimStatus::Backed,
        ClaimStatus::Contradicted,
        ClaimStatus::Unproven,
        ClaimStatus::Unknown,
    ];
    let counts = statuses.map(|status| {
        let count: usize = claims.iter().filter(|claim| claim.status == status).count();
        match status {
            ClaimStatus::Backed => (
                count,
                format!("backed ({}%)", count * 100 / claims.len().max(1)),
            ),
            _ => (count, status.to_string()),
        }
    });
    breakdown(total, counts)
}

/// `7: 5 passed, 2 failed`, without the counts that are 0.
fn breakdown(total: String, counts: impl IntoIterator<Item = (usize, String)>) -> String {
    let counts = counts.into_iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> = counts
        .map(|(count, words)| format!("{count} {words}"))
        .collect();
    if parts.is_empty() {
        total
    } else {
        format!("{total}: {}", parts.join(", "))
    }
}
