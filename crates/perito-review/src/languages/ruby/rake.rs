//! Rake. By convention, its default task runs the tests.

use super::RUBY;
use crate::runners::CheckKind::Other;
use crate::runners::runner::Meaning::{Directory, RunsNothing, Setting};
use crate::runners::runner::{Operands, Runner, Targets};

pub(super) static RAKE: Runner = Runner {
    commands: &["rake"],
    operands: Operands::Targets,
    options: &[
        (Directory, "-C="),
        (RunsNothing, "-n -T -D -P -W -V --dry-run --tasks"),
        (Setting, "-t -s -q -f= --trace"),
    ],
    targets: Targets {
        default: Some(("", "test")),
        ..Targets::PLAIN
    },
    ..Runner::new(&RUBY, Other)
};
