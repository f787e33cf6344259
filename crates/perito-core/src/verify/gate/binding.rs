//! Finds the evidence that is of this very change.

use super::piece::BranchEvidence;
use crate::crosscheck::repository::{
    BranchContent, Coverage, Differences, Mismatch, RecordedSnapshot, RepositoryError,
};
use crate::report::{Reason, Status, UnmetCode};

pub(super) enum Binding<'a> {
    /// Each of these records the branch's contents.
    ByContent(Vec<&'a BranchEvidence>),
    /// The evidence together accounts for the branch's commits, and this piece records the newest.
    ByCommits(&'a BranchEvidence),
    None(Vec<Reason>),
}

/// `test_again` is the remedy that gets fresh evidence.
pub(super) fn bind<'a>(
    pieces: &[&'a BranchEvidence],
    branch: &BranchContent<'_>,
    test_again: &dyn Fn() -> Result<String, RepositoryError>,
) -> Result<Binding<'a>, RepositoryError> {
    let snapshots: Vec<&RecordedSnapshot> = pieces
        .iter()
        .filter_map(|piece| piece.changes.snapshot.as_ref())
        .collect();
    let mut matching = Vec::new();
    let mut nearest: Option<Differences> = None;
    let mut with_commits = Vec::new();
    let mut with_nothing = Vec::new();
    for &piece in pieces {
        let Some(differences) = differences(piece, &snapshots, branch)? else {
            if piece.changes.commits.is_empty() {
                with_nothing.push(piece);
            } else {
                with_commits.push(piece);
            }
            continue;
        };
        if differences.is_empty() {
            matching.push(piece);
        } else if nearest
            .as_ref()
            .is_none_or(|other| differences.count() < other.count())
        {
            nearest = Some(differences);
        }
    }
    if !matching.is_empty() {
        return Ok(Binding::ByContent(matching));
    }

    let test_again: &str = &test_again()?;
    let mut reasons = Vec::new();
    if !with_commits.is_empty() {
        match bind_by_commits(&with_commits, branch, test_again)? {
            Binding::None(objections) => reasons = objections,
            bound => return Ok(bound),
        }
    }
    for (mismatch, paths) in nearest.iter().flat_map(Differences::iter) {
        let remedy = match mismatch {
            Mismatch::NotCommitted => format!(
                "Commit it. Or else remove it or have git ignore it, and test without it. {test_again}"
            ),
            Mismatch::Untracked => format!(
                "`perito status` names them. Commit them all. Or else remove those that do not belong or have git ignore them, and test without them. {test_again}"
            ),
            _ => test_again.to_owned(),
        };
        reasons.push(Reason::new(UnmetCode::Base, mismatch.describe(paths), remedy).about(paths));
    }
    if reasons.is_empty() {
        for piece in with_nothing {
            let message = format!(
                "{} records neither file contents nor commits, so nothing ties it to this change.",
                piece.report.file
            );
            let remedy = format!("Set up Perito's recorder with `perito init`. {test_again}");
            reasons.push(Reason::new(UnmetCode::Base, message, remedy));
        }
    }
    // A branch with nothing bound to it must never pass for want of a reason.
    if reasons.is_empty() {
        let message = "None of the evidence is of this change.".to_owned();
        reasons.push(Reason::new(UnmetCode::Base, message, test_again));
    }
    Ok(Binding::None(reasons))
}

/// `None` for a piece that records no contents. `snapshots` are those of every trusted receipt.
pub(super) fn differences(
    piece: &BranchEvidence,
    snapshots: &[&RecordedSnapshot],
    branch: &BranchContent<'_>,
) -> Result<Option<Differences>, RepositoryError> {
    Ok(Some(
        match (&piece.content, &piece.waiver, &piece.changes.snapshot) {
            (Some(content), ..) => branch.against_sealed(content)?,
            (_, Some(waiver), _) => branch.against_signed(&waiver.change)?,
            (.., Some(snapshot)) => branch.against_snapshot(snapshot, snapshots)?,
            _ => return Ok(None),
        },
    ))
}

fn bind_by_commits<'a>(
    pieces: &[&'a BranchEvidence],
    branch: &BranchContent<'_>,
    test_again: &str,
) -> Result<Binding<'a>, RepositoryError> {
    let remedy = format!(
        "This evidence is tied to commit ids, so export it again after the last commit, rebase or squash. Or record the contents instead. {test_again}"
    );
    let mut reasons = Vec::new();
    let mut all = Coverage::default();
    let mut newest: Option<(usize, &BranchEvidence)> = None;
    for &piece in pieces {
        let (checks, coverage) = piece.changes.check(branch.repository)?;
        for check in checks
            .into_iter()
            .filter(|check| check.status == Status::Fail)
        {
            reasons.push(Reason::new(UnmetCode::Repo, check.message, &remedy));
        }
        if let Some(position) = coverage.newest_commit()
            && newest.is_none_or(|(other, _)| position < other)
        {
            newest = Some((position, piece));
        }
        all.merge(coverage);
    }
    // A commit that nobody recorded may hold anything, even if its files are ones that the work changed.
    all.forget_left_over();
    if let Some(gap) = all.gap_in_commits(branch)? {
        reasons.push(Reason::new(UnmetCode::Base, gap.message, &remedy).about(&gap.paths));
    }
    Ok(match newest {
        Some((_, piece)) if reasons.is_empty() => Binding::ByCommits(piece),
        _ => Binding::None(reasons),
    })
}
