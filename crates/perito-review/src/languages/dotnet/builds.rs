//! `dotnet build`.

use super::{DOTNET, MSBUILD_OPTIONS};
use crate::runners::CheckKind::Build;
use crate::runners::lines::{OutputLine, leading_count};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static BUILD: Runner = Runner {
    commands: &["dotnet build"],
    options: MSBUILD_OPTIONS,
    summary: Summary::Distinctive(build),
    ..Runner::new(&DOTNET, Build)
};

/// MSBuild ends each error with its project, as in `Cart.cs(3,9): error CS1002: … [Shop.csproj]`.
pub(super) fn is_build_error(text: &str) -> bool {
    text == "Build FAILED."
        || text.starts_with("Build failed with ")
        || (text.ends_with(']') && text.contains(": error ") && text.contains("proj"))
        || text.contains("proj : error ")
}

fn build(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if is_build_error(text) {
            tally.fail();
        } else if let Some((errors, "Error(s)")) = leading_count(text) {
            tally.errors(errors);
        } else if text == "Build succeeded."
            || text.starts_with("Build succeeded in ")
            || text.starts_with("Build succeeded with ")
        {
            tally.pass();
        }
    }
}
