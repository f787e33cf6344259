//! What a record says of one run of a command line: how it ended, and what it printed.

use perito_encoding::text::without_terminal_escapes;
use perito_session::{Ending, Excerpt};

/// How a whole command line ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// The exit code was recorded.
    Code(i64),
    /// The tool call did not fail. Some producers record no more than that.
    NoError,
    /// The tool call failed, and its exit code was not recorded.
    Error,
    /// The producer says that no test ran.
    Empty,
    Interrupted,
    StillRunning,
    /// There is a result, which does not say.
    Unknown,
    #[default]
    NoResult,
}

/// What the record says of one run of a command line.
#[derive(Clone, Debug, Default)]
pub struct CallResult {
    pub exit: Exit,
    /// Without terminal escapes.
    pub output: String,
    /// Whether the producer left out any of the output.
    pub is_cut: bool,
    /// Whether it left out the end, where runners sum up.
    pub lacks_end: bool,
    /// Whether this is the recorded end of a command that ran in the background.
    pub ends_background_run: bool,
    /// Whether it was edited for export, so that it can admit a failure but cannot prove a pass.
    pub is_unverified: bool,
    /// Whether the recorder could not tell which state of the work tree its checks ran on.
    pub is_tree_in_doubt: bool,
}

impl CallResult {
    pub fn of(ending: &Ending, output: &Excerpt) -> Self {
        let text = match &output.tail {
            Some(tail) => without_terminal_escapes(format!("{}\n{tail}", output.start).trim_end()),
            None => without_terminal_escapes(output.start.trim_end()),
        };
        Self {
            exit: Exit::of(ending),
            output: text,
            is_cut: output.truncated,
            lacks_end: output.truncated && output.tail.is_none(),
            ..Self::default()
        }
    }
}

impl Exit {
    pub fn of(ending: &Ending) -> Self {
        match ending {
            Ending::Exited(code) => Self::Code(*code),
            Ending::NoError => Self::NoError,
            Ending::Failed => Self::Error,
            Ending::Interrupted { .. } => Self::Interrupted,
            Ending::InBackground(_) => Self::StillRunning,
            Ending::Unstated | Ending::Refused(_) => Self::Unknown,
            Ending::MayNotHaveRun => Self::NoResult,
        }
    }

    pub fn is_success(self) -> bool {
        matches!(self, Self::Code(0) | Self::NoError)
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Code(_) | Self::Error) && self != Self::Code(0)
    }
}
