//! tox and nox, which run other tools in several environments.

use super::PYTHON;
use crate::runners::CheckKind::Test;
use crate::runners::options::SCRIPT;
use crate::runners::runner::Meaning::{Filter, Names, RunsNothing, Setting};
use crate::runners::runner::{Operands, Runner};

pub(super) static TOX: Runner = Runner {
    last_words_on_success: Some("congratulations :)"),
    commands: &["tox", "tox run", "tox r", "tox run-parallel", "tox p"],
    operands: Operands::Environments,
    options: &[
        (Names, "-e="),
        (
            RunsNothing,
            "-l -a --listenvs --listenvs-all --showconfig --notest",
        ),
        (Setting, "-q -v -r -p --recreate --parallel"),
    ],
    shared_options: SCRIPT,
    stops_at_any_step: true,
    ..Runner::new(&PYTHON, Test)
};

pub(super) static NOX: Runner = Runner {
    commands: &["nox"],
    operands: Operands::Environments,
    options: &[
        (Names, "-s= -e= --session= --sessions="),
        (RunsNothing, "-l --list --list-sessions --install-only"),
        (Filter, "-k="),
        (Setting, "-r -R -v -x"),
    ],
    shared_options: SCRIPT,
    stops_at_any_step: true,
    ..Runner::new(&PYTHON, Test)
};
