//! Go.

mod linters;
mod testing;

use perito_encoding::js_regex::pattern;

use super::Language;
use crate::edits::identifier_after;
use crate::runners::runner::Meaning::{Directory, Filter, RunsNothing, Setting, Subset};
use crate::runners::runner::Options;

pub(crate) static GO: Language = Language {
    name: "Go",
    extensions: &["go"],
    is_test_file: |path| path.stem.ends_with("_test"),
    is_compiled: true,
    is_copied_by_builds: false,
    test_name,
    is_skip,
    assertions: &["assert", "require.", "t.Error", "t.Fatal"],
    suppressions: &["//nolint"],
    waits: &["time.Sleep("],
    test_commands: &["go test"],
    start_failures: &[
        "does not contain main module",
        "cannot find main module",
        "go.mod file not found",
        "no Go files in",
        "directory not found",
        "matched no packages",
    ],
    option_variables: &["GOFLAGS"],
    queries: &[("go", "version env list doc")],
    runners: &[
        &testing::GO_TEST,
        &testing::GOTESTSUM,
        &linters::VET,
        &linters::BUILD,
        &linters::GOLANGCI_LINT,
        &linters::STATICCHECK,
        &linters::GOFMT,
        &linters::QUERIES,
        &linters::FIXERS,
    ],
    ..Language::PLAIN
};

const GO_OPTIONS: Options = &[
    (Filter, "-run= --run= -test.run= -skip="),
    (Subset, "-short"),
    (Directory, "-C="),
    (RunsNothing, "-list= -n -count=0 --count=0 -test.count=0"),
    (
        Setting,
        "-v -x -a -race -cover -json -failfast -trimpath -benchmem -buildvcs -fullpath -o= \
             -p= -count= -cpu= -parallel= -shuffle= -timeout= -tags= --tags= -mod= -vet= \
             -ldflags= -gcflags= -bench= -benchtime= -coverprofile= -covermode= -coverpkg= \
             -cpuprofile= -memprofile=",
    ),
];

fn test_name(line: &str) -> Option<&str> {
    identifier_after(line, "func ").filter(|name| name.starts_with("Test") && *name != "TestMain")
}

fn is_skip(line: &str) -> bool {
    pattern!(r"(?:^|\{)[ \t]*(?:[tb]|\w+\.T\(\))\.Skip(?:f|Now)?\(").is_in(line)
}
