//! `swift build` and `xcodebuild build`.

use super::{PACKAGE_OPTIONS, SWIFT, XCODE_OPTIONS};
use crate::runners::CheckKind::Build;
use crate::runners::lines::{OutputLine, diagnostic};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static SWIFT_BUILD: Runner = Runner {
    commands: &["swift build"],
    options: PACKAGE_OPTIONS,
    summary: Summary::Distinctive(build),
    ..Runner::new(&SWIFT, Build)
};

pub(super) static XCODEBUILD: Runner = Runner {
    commands: &["xcodebuild build", "xcodebuild clean build"],
    options: XCODE_OPTIONS,
    summary: Summary::Plain(build),
    ..Runner::new(&SWIFT, Build)
};

pub(super) fn is_compile_error(line: &OutputLine<'_>) -> bool {
    diagnostic(line, ".swift").is_some_and(|(_, message)| message.starts_with("error: "))
}

fn build(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if text.starts_with("Build complete! (")
            || text.starts_with("** BUILD SUCCEEDED **")
            || (text.starts_with("Build of ") && text.contains("' complete! ("))
        {
            tally.pass();
        } else if text.starts_with("** BUILD FAILED **") {
            tally.fail();
        } else if is_compile_error(line) || (tally.is_certain() && text.starts_with("error: ")) {
            tally.suspect();
        }
    }
}
