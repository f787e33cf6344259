//! Test runners of other languages, of which only the exit code is read.

use super::ANY;
use crate::runners::CheckKind::Test;
use crate::runners::runner::Meaning::{Filter, RunsNothing, Setting};
use crate::runners::runner::Runner;

pub(super) static PHPUNIT: Runner = Runner {
    commands: &["phpunit"],
    options: &[(Filter, "--filter="), (RunsNothing, "--list-tests")],
    ..Runner::new(&ANY, Test)
};

pub(super) static CTEST: Runner = Runner {
    commands: &["ctest"],
    options: &[
        (Filter, "-R= -E="),
        (RunsNothing, "-N"),
        (Setting, "--output-on-failure"),
    ],
    ..Runner::new(&ANY, Test)
};

pub(super) static DOTNET: Runner = Runner {
    commands: &["dotnet test"],
    options: &[(Filter, "--filter="), (RunsNothing, "-t --list-tests")],
    ..Runner::new(&ANY, Test)
};

pub(super) static SWIFT: Runner = Runner {
    commands: &["swift test"],
    options: &[
        (Filter, "--filter= --skip="),
        (RunsNothing, "-l --list-tests"),
    ],
    ..Runner::new(&ANY, Test)
};

pub(super) static MIX: Runner = Runner {
    commands: &["mix test"],
    ..Runner::new(&ANY, Test)
};

pub(super) static BAZEL: Runner = Runner {
    commands: &["bazel test"],
    ..Runner::new(&ANY, Test)
};
