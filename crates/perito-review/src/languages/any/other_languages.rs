//! Test runners of other languages, of which only the exit code is read.

use super::ANY;
use crate::runners::CheckKind::Test;
use crate::runners::runner::Meaning::{Filter, RunsNothing, Setting};
use crate::runners::runner::Runner;

pub(super) static CTEST: Runner = Runner {
    commands: &["ctest"],
    options: &[
        (Filter, "-R= -E="),
        (RunsNothing, "-N"),
        (Setting, "--output-on-failure"),
    ],
    ..Runner::new(&ANY, Test)
};

pub(super) static BAZEL: Runner = Runner {
    commands: &["bazel test"],
    ..Runner::new(&ANY, Test)
};
