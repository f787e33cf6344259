//! Checks that the core's imports point down its layers, and form no circle across folders.

mod imports;
mod rules;
mod source;
#[cfg(test)]
mod tests;

use anyhow::{Result, bail};

use crate::shell::root;

pub fn check() -> Result<()> {
    let files = source::read_folder(&root().join("crates/perito-core/src"))?;
    let violations = rules::violations(&imports::between(&files));
    if violations.is_empty() {
        return Ok(());
    }
    let lines: Vec<_> = violations.iter().map(ToString::to_string).collect();
    bail!(
        "perito-core breaks its layers (see docs/architecture.md):\n{}",
        lines.join("\n")
    )
}
