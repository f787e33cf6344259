//! What a command line's exit code and output show about one command in it.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Visibility {
    /// Whether an exit code of 0 for the line means that this command ran and succeeded.
    pub success_shows: bool,
    /// Whether this command's failure makes the line fail.
    pub may_fail_the_line: bool,
    /// Whether some command that is not a check can make the line fail too.
    pub has_other_suspect: bool,
    /// Whether it stands after `||` or inside a conditional.
    pub may_be_skipped: bool,
    /// Whether the line can succeed without a word and without reaching it, as after `exit 0`.
    pub may_not_be_reached: bool,
    /// Whether the line does not wait for it.
    pub is_background: bool,
    /// Whether the tool call only started the line, so that its result is not the line's end.
    pub call_is_background: bool,
    pub output: OutputPath,
    /// Whether the line also prints something that could pass for this command's summary.
    pub may_be_imitated: bool,
    /// The number of the `&&` chain that it is part of.
    pub chain: Option<usize>,
    /// Whether the later commands of that chain run only if this one succeeds.
    pub decides_chain: bool,
    /// A text that is printed only if it succeeds, as in `tsc && echo OK`.
    pub success_marker: Option<String>,
    /// The line in which its exit code is printed, as in `tsc; echo "exit $?"`.
    pub status_echo: Option<StatusEcho>,
}

/// A line that prints an exit code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StatusEcho {
    /// The text on each side of the code.
    pub before: String,
    pub after: String,
    /// Whether it is `${PIPESTATUS[0]}`, the code of the first command in a pipeline.
    pub is_of_first_in_pipeline: bool,
    /// Whether a code other than 0 may be another command's.
    pub has_other_suspect: bool,
}

/// How much of a command's output reaches the record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputPath {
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
            success_shows: true,
            may_fail_the_line: true,
            has_other_suspect: false,
            may_be_skipped: false,
            may_not_be_reached: false,
            is_background: false,
            call_is_background: false,
            output: OutputPath::Whole,
            may_be_imitated: false,
            chain: None,
            decides_chain: false,
            success_marker: None,
            status_echo: None,
        }
    }

    /// The same for a command whose exit code is dropped.
    pub fn without_status(&self) -> Self {
        Self {
            success_shows: false,
            may_fail_the_line: false,
            decides_chain: false,
            success_marker: None,
            status_echo: None,
            ..self.clone()
        }
    }

    /// The same for a command that stands in a branch, and so may not run.
    pub fn possibly_skipped(&self) -> Self {
        Self {
            may_be_skipped: true,
            ..self.without_status()
        }
    }

    /// The same for a command that follows one which may have stopped the shell without an error.
    pub fn after_possible_stop(&self) -> Self {
        Self {
            may_not_be_reached: true,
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
