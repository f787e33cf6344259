//! Why a condition about the work is not met. Each message says what would meet it.

use perito_encoding::text::plural;

/// Whether a condition is met, and if not, why.
pub type Condition = Result<(), NotMet>;

/// In these cases, `command` and `what` are already in quotes, and `place` cites the events.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NotMet {
    #[error("This kind of evidence does not record {0}. Ask for a Testigo packet of the work.")]
    NotRecorded(&'static str),

    #[error("{0} Ask for evidence with a timestamp from an authority that you trust.")]
    NoVerifiedTimestamp(String),
    /// The reason as the signer's own review gave it.
    #[error("{0}")]
    AsSealed(String),
    #[error(
        "This packet holds only the facts of the work. Ask its signer for `perito seal --share all`."
    )]
    OnlyFacts,
    #[error("This is not a {0}. Ask for one.")]
    OtherFormat(&'static str),

    #[error("No check run is recorded. Run the project's tests or another check.")]
    NoCheckRun,
    #[error(
        "No test run is recorded. Run the project's whole test suite. If Perito does not know its command, name that under [checks] in .perito/policy.toml."
    )]
    NoTestRun,
    #[error("The last run of {command} failed ({place}). Mend that, and run it again.")]
    Failed { command: String, place: String },
    #[error("{command} ran no test ({place}). Run it again so that it finds the tests.")]
    RanNothing { command: String, place: String },
    #[error(
        "{command} printed nothing ({place}), so make may have skipped the target. Run it again without -s."
    )]
    Silenced { command: String, place: String },
    #[error("{command} could not start ({place}). Run it again where it works.")]
    CouldNotStart { command: String, place: String },
    #[error(
        "{command} {reason} ({place}). Run it again by itself, with no pipe after it, and let it finish."
    )]
    NoResult {
        command: String,
        reason: String,
        place: String,
    },
    #[error(
        "An action that cannot be read ({place}) follows the last run of {command}, and may have been another. Run the check again, or add the file that records that action."
    )]
    HiddenAction { command: String, place: String },
    #[error(
        "Only some tests are shown to have passed: {command} ({place}). Run the whole suite from the project's folder, with no path, filter or option that may choose tests. If this command is the whole suite, name it under [checks] in .perito/policy.toml."
    )]
    OnlySomeTests { command: String, place: String },
    #[error(
        "{command} passed ({place}), but the work itself wrote that script, and it printed no known runner's summary. Run the project's test runner."
    )]
    OwnScript { command: String, place: String },
    #[error(
        "{command} passed ({place}), but git kept some tests off the disk. Check them out, as with `git sparse-checkout disable`, and run it again."
    )]
    TestsOffDisk { command: String, place: String },
    #[error(
        "{command} passed ({place}), but the change uses code that the work wrote and git ignores. `perito status` names it. Commit it with `git add -f`, or remove it, and run the tests again."
    )]
    IgnoredCode { command: String, place: String },
    #[error(
        "The receipt's own command is no test run, and its output could have come from anywhere. Record the tests as a run of their own."
    )]
    OnlyPrinted,
    #[error("{what} was changed ({place}) after {command} last passed. Run the tests again.")]
    EditedSince {
        what: String,
        command: String,
        place: String,
    },
    #[error(
        "{what} may have changed the code ({place}) after {command} last passed. Run the tests again, after everything else."
    )]
    PossiblyEditedSince {
        what: String,
        command: String,
        place: String,
    },

    #[error(
        "The agent makes no claim that checks pass, so there is nothing to prove. To ask for passing tests without a claim, require `tested`."
    )]
    NoClaim,
    #[error(
        "This producer does not record claims: no turn has the agent's closing words. To ask for passing tests without a claim, require `tested`."
    )]
    ClaimsNotRecorded,
    #[error("No fresh, passing run can be shown for {} ({place}). Run the claimed checks after the last edit, then make the claim.", plural(*count, "claim"))]
    UnprovenClaims { count: usize, place: String },

    #[error("No allowed action is recorded. Use a producer that records approvals.")]
    NoApproval,
    #[error("No recomputed approval by a human is shown for {}: {place}. A person must allow each action, and the action that runs must be that one.", plural(*count, "action"))]
    NotApproved { count: usize, place: String },

    #[error("{0} Disclose them with --with and the ledger, or ask for a fuller export.")]
    Withheld(String),
    #[error("{0}. Ask for an export of the whole ledger, from its first event to its head.")]
    PartOfLedger(String),

    #[error(
        "A transcript has no chain, so it cannot show that nothing was left out. Ask for a ledger or a signed packet."
    )]
    NoChain,

    #[error(
        "The receipt proves no claim. Run the agent under Proctor again, with claims that its tests bear out."
    )]
    ReceiptProvesNothing,
    #[error(
        "The receipt fails Proctor's gate. Mend what its findings name, and record the run again."
    )]
    ReceiptFails,
    #[error("Not proven: {}. Run what they claim under Proctor, or take them back.", plural(*.0, "claim"))]
    ReceiptClaims(usize),
    #[error("A check run in the snapshot failed. Mend it, and make the record again.")]
    SnapshotCheckFailed,
    #[error(
        "The snapshot does not show that the checks passed: {0}. Make the record again once they have."
    )]
    SnapshotUnclear(String),
    #[error(
        "The record's verdict is {0}. Correct the report or the pull request, and make the record again."
    )]
    RecordVerdict(String),
}
