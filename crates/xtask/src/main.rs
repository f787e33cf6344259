//! Set-up and chores. Each task installs what it needs, and reuses what is already there.

mod agents;
mod bench;
mod checks;
mod fixtures;
mod fuzz_seeds;
mod hardening;
mod library;
mod package;
mod page;
mod scripts;
mod shell;
mod tools;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build dist/index.html
    Page,
    /// Build the page and serve it on this machine
    Serve {
        /// The port to listen on; 0 takes any free one
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
    /// Build the wheel, the npm packages and the archive into dist/packages, and try them
    Package(package::Options),
    /// Write docs/report.schema.json again
    Schema,
    /// Run every check: formatting, lints, docs, and the native, WebAssembly and browser tests
    Test {
        /// Run only this part
        #[arg(value_enum)]
        part: Option<checks::Part>,
    },
    /// Run the browser tests alone, or those whose names contain FILTER
    E2e { filter: Option<String> },
    /// Measure time and peak memory, beside upstream Testigo if a checkout of it is given
    Bench(bench::Options),
    /// Record and seal sessions of each agent's real client, against a scripted model
    Agents(agents::Options),
    /// Fuzz every target, or only the one named
    Fuzz {
        target: Option<String>,
        /// How long to run each target
        #[arg(long, default_value_t = 300)]
        seconds: u32,
    },
    /// List the changes to the core's checks that no test notices
    Mutants,
    /// Check licences, sources and packaging
    Audit,
    /// Write conformance/ again
    Vectors,
    /// Write examples/ again, under a new key that is then forgotten
    Examples,
}

fn main() -> Result<()> {
    std::env::set_current_dir(shell::root())?;
    match Task::parse() {
        Task::Page => page::build().map(drop),
        Task::Serve { port } => page::serve(port),
        Task::Package(options) => package::run(&options),
        Task::Schema => library::write_schema(),
        Task::Test { part } => checks::run(part),
        Task::E2e { filter } => checks::in_browsers(filter.as_deref()),
        Task::Fuzz { target, seconds } => hardening::fuzz(target.as_deref(), seconds),
        Task::Bench(options) => bench::run(&options),
        Task::Agents(options) => agents::run(&options),
        Task::Mutants => hardening::mutants(),
        Task::Audit => hardening::audit(),
        Task::Vectors => fixtures::vectors(),
        Task::Examples => fixtures::examples(),
    }
}
