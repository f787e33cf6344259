//! `perito run` with no command: runs those of the policy's checks that are due.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use perito_core::ProjectPolicy;
use perito_core::gate::DueChecks;
use perito_core::repository::Repository;
use perito_core::text::list_some;
use perito_record::Project;
use perito_record::seal::{Draft, SealOptions, work_tree_changes};
use perito_record::wrap::Ending;

use super::{gate, run};
use crate::output;

const LINES_TO_ADD: &str = "
[checks]
test = \"YOUR TEST COMMAND\"
# lint = \"ruff check .\"
# test-api = { run = \"npm test -w packages/api\", paths = [\"packages/api/\"] }
";

/// Every check runs, even after one has failed. The exit code is that of the first that failed.
pub fn run(base: Option<&str>) -> Result<ExitCode> {
    let project = Project::containing(Path::new("."))?;
    let policy: ProjectPolicy = project.policy_with_all_checks(base)?;
    if policy.checks.is_empty() {
        output::write_bytes(LINES_TO_ADD.trim_start().as_bytes())?;
        bail!(
            "the policy has no [checks]. Add lines like these to {}, or give a command: perito run -- COMMAND",
            ProjectPolicy::PATH
        );
    }
    let checks: DueChecks = due_checks(&project, &policy, base)?;
    if !checks.passed.is_empty() {
        output::remark(&format!(
            "already passed on this code: {}",
            list_some(&checks.passed)
        ));
    } else if checks.due.is_empty() {
        output::remark("this change needs none of the policy's checks");
    }
    let mut failed: Vec<(&str, i32)> = Vec::new();
    let mut lines_run: Vec<&str> = Vec::new();
    for (name, check) in policy
        .checks
        .iter()
        .filter(|(name, _)| checks.due.contains(name))
    {
        let line: &str = check.declared().line();
        if lines_run.contains(&line) {
            continue;
        }
        lines_run.push(line);
        output::remark(&format!("running {name}: {line}"));
        let words: Vec<OsString> = perito_record::words_for_check(line);
        let finished = run::record(&words, Some(project.root()), &policy, false);
        let code: i32 = run::exit_code(&finished);
        if code != 0 {
            failed.push((name, code));
        }
        // After Ctrl-C, nobody wants the next check to start.
        if matches!(finished.ending, Ending::Signalled(_)) || code == 130 {
            break;
        }
    }
    if !checks.uncovered.is_empty() {
        output::remark(&format!(
            "no check has tests for {}. For those, record the whole suite: perito run -- COMMAND",
            list_some(&checks.uncovered)
        ));
    }
    let Some((_, code)) = failed.first() else {
        return Ok(ExitCode::SUCCESS);
    };
    output::remark(&format!(
        "failed: {}",
        list_some(failed.iter().map(|(name, _)| name))
    ));
    Ok(u8::try_from(*code).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Asks the gate, as if the work tree were sealed and committed.
fn due_checks(project: &Project, policy: &ProjectPolicy, base: Option<&str>) -> Result<DueChecks> {
    let (mut repository, _) = gate::open(project.root(), base)?;
    let range = repository.range().context("there is no base")?;
    let in_work_tree = work_tree_changes(project, range.merge_base())?;
    repository.assume_committed(project.root(), in_work_tree);
    let options = SealOptions {
        base: base.map(String::from),
        ..SealOptions::default()
    };
    // Where nothing can be sealed yet, nothing has passed.
    let draft: Option<Draft> = Draft::new(project, &options).ok();
    let range = repository.range().context("there is no base")?;
    Ok(DueChecks::of(
        policy,
        &repository,
        range,
        draft.as_ref().map(|draft| &draft.seal),
    )?)
}
