//! What a command line's exit code and output show about one command in it.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visibility {
    pub reach: Reach,
    pub waiting: Waiting,
    pub exit_code: ExitCodePath,
    pub output: OutputPath,
    pub summaries: SummarySource,
    pub chain: Chain,
    /// A text that is printed only if it succeeds, as in `tsc && echo OK`.
    pub success_marker: Option<String>,
    /// The line in which its exit code is printed, as in `tsc; echo "exit $?"`.
    pub status_echo: Option<StatusEcho>,
}

/// Whether the command runs, from the most certain to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It runs unless an earlier command fails and says so: `pytest` in `make && pytest`.
    Sure,
    /// The line can end well and in silence before it: `pytest` in `[ -f skip ] && exit 0; pytest`.
    UnlessStopped,
    /// It is after `||` or in a conditional: `pytest` in `if [ -d tests ]; then pytest; fi`.
    InBranch,
}

/// Who waits for the command to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Waiting {
    /// The line does, and so does the tool call.
    ByTheCall,
    /// The agent sent the whole line to the background, so the call's result is not the line's end.
    OnlyByTheLine,
    /// Nothing does: `pytest &`.
    Never,
}

/// Whether the command's exit code becomes the line's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitCodePath {
    /// It does, and only checks can fail the line: `pytest` in `cd api && ruff check && pytest`.
    AmongChecks,
    /// It does, but so does that of a command which is no check: `pytest` in `pip install . && pytest`.
    AmongOtherCommands,
    /// It is dropped: `pytest` in `pytest | tail` or `pytest; ls`.
    Dropped,
}

/// Where a runner's summary in the line's output can have come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SummarySource {
    /// Only from a runner.
    Runners,
    /// Also from a file or a text that the line prints: `cat old.log; pytest | tail`.
    RunnersOrText,
}

/// The command's place in a chain of `&&`. Each chain of a line has its own number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chain {
    None,
    /// The later commands run only if it succeeds: `tsc` in `tsc && jest`.
    Condition(usize),
    /// They run whatever it does: `tsc` in `tsc | head && jest`.
    Member(usize),
}

impl Chain {
    pub fn number(self) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Condition(number) | Self::Member(number) => Some(number),
        }
    }
}

/// A line that prints an exit code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatusEcho {
    /// The text on each side of the code.
    pub before: String,
    pub after: String,
    /// Whether it is `${PIPESTATUS[0]}`, the code of the first command in a pipeline.
    pub is_of_first_in_pipeline: bool,
    /// Whether a code other than 0 may be another command's, as in `make && tsc; echo $?`.
    pub may_be_anothers: bool,
}

/// How much of a command's output reaches the record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputPath {
    Whole,
    /// Through `tail`. Runners sum up at the end, so this is nearly as good as all of it.
    End,
    /// Through a `grep` that lets failures through.
    FailuresKept,
    /// Through `head`. If fewer lines than these came out, nothing was cut.
    Start {
        lines: usize,
        /// Whether a `grep` came before it.
        is_filtered: bool,
    },
    /// Through some other choice of lines.
    Filtered,
    /// Into a file, or through a program that may rewrite it.
    Lost,
}

impl Visibility {
    /// That of a command which is the whole line.
    pub fn whole_line() -> Self {
        Self {
            reach: Reach::Sure,
            waiting: Waiting::ByTheCall,
            exit_code: ExitCodePath::AmongChecks,
            output: OutputPath::Whole,
            summaries: SummarySource::Runners,
            chain: Chain::None,
            success_marker: None,
            status_echo: None,
        }
    }

    /// Whether the line fails if the command fails, so that an exit code of 0 shows that it succeeded.
    pub fn decides_exit_code(&self) -> bool {
        self.exit_code != ExitCodePath::Dropped
    }

    /// Whether a summary in the output may be text that the line copied from elsewhere.
    pub fn may_print_old_summary(&self) -> bool {
        self.summaries == SummarySource::RunnersOrText
    }

    /// The same for a command whose exit code is dropped.
    pub fn without_status(&self) -> Self {
        Self {
            exit_code: ExitCodePath::Dropped,
            chain: self.chain.number().map_or(Chain::None, Chain::Member),
            success_marker: None,
            status_echo: None,
            ..self.clone()
        }
    }

    /// The same for a command that stands in a branch, and so may not run.
    pub fn possibly_skipped(&self) -> Self {
        Self {
            reach: Reach::InBranch,
            ..self.without_status()
        }
    }

    /// The same for a command that follows one which may have stopped the shell without an error.
    pub fn after_possible_stop(&self) -> Self {
        Self {
            reach: self.reach.max(Reach::UnlessStopped),
            ..self.without_status()
        }
    }
}

impl OutputPath {
    /// The result of going this way and then through `later`.
    pub fn then(self, later: Self) -> Self {
        match (self, later) {
            (Self::Lost, _) | (_, Self::Lost) => Self::Lost,
            (Self::Whole, other) | (other, Self::Whole) => other,
            (Self::End, Self::End) => Self::End,
            (Self::End | Self::FailuresKept, Self::End | Self::FailuresKept) => Self::FailuresKept,
            (Self::End, start @ Self::Start { .. }) => start,
            (Self::FailuresKept, Self::Start { lines, .. }) => Self::Start {
                lines,
                is_filtered: true,
            },
            _ => Self::Filtered,
        }
    }
}
