//! Lints all that is not Rust: the workflows, the Action, the manual's examples of workflows, shell and JavaScript.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::shell::{self, Run, command};

pub fn lint() -> Result<()> {
    let mut workflows = examples_in_the_manual()?;
    for entry in fs::read_dir(".github/workflows")? {
        workflows.push(entry?.path());
    }
    command("actionlint").args(&workflows).run()?;
    command("zizmor --offline --quiet --strict-collection action/action.yml")
        .args(&workflows)
        .run()?;
    command("shellcheck .ci/run action/install.sh action/verify.sh plugin/hooks/stop.sh packaging/install.sh packaging/pre-push.sh").run()?;
    command("shellcheck --shell bash crates/perito-cli/tests/released/project.sh").run()?;
    command("biome lint --error-on-warnings web/boot.js packaging/launcher.js crates/perito-js/package/index.ts crates/perito-js/package/node.ts crates/perito-session/src/agents").run()
}

/// Writes out each block of YAML that is a GitHub workflow.
fn examples_in_the_manual() -> Result<Vec<PathBuf>> {
    let folder = shell::target_folder()?.join("manual/.github/workflows");
    fs::create_dir_all(&folder)?;
    let manual = fs::read_to_string("docs/guides/ci.md")?;
    let mut paths = Vec::new();
    for rest in manual.split("```yaml\n").skip(1) {
        let block = rest.split("```").next().unwrap_or_default();
        if block.contains("\njobs:") {
            let path = folder.join(format!("example-{}.yml", paths.len()));
            fs::write(&path, block)?;
            paths.push(path);
        }
    }
    ensure!(!paths.is_empty(), "docs/guides/ci.md has no workflow");
    Ok(paths)
}
