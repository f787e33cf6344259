//! Each format and several shapes of work, at 10 MB and at 100 MB.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::inputs::{self, MB};
use super::measure::{self, heading, take_turns};

struct Case {
    name: &'static str,
    /// The command and its flags. The inputs follow them.
    arguments: &'static str,
    /// Makes the inputs for a size.
    inputs: fn(usize) -> Result<Vec<PathBuf>>,
}

const fn case(
    name: &'static str,
    arguments: &'static str,
    inputs: fn(usize) -> Result<Vec<PathBuf>>,
) -> Case {
    Case {
        name,
        arguments,
        inputs,
    }
}

const VERIFY: &str = "verify --allow-unconfirmed";

const CASES: [Case; 14] = [
    case("Packet", VERIFY, |bytes| Ok(vec![inputs::packet(bytes)?])),
    case(
        "Packet with findings, stubs and redactions",
        VERIFY,
        |bytes| {
            let [packet, _] = inputs::with_findings(bytes)?;
            Ok(vec![packet])
        },
    ),
    case(
        "The same, `--with` its ledger",
        "verify --allow-unconfirmed --with",
        |bytes| {
            let [packet, ledger] = inputs::with_findings(bytes)?;
            Ok(vec![ledger, packet])
        },
    ),
    case("That ledger", VERIFY, |bytes| {
        let [_, ledger] = inputs::with_findings(bytes)?;
        Ok(vec![ledger])
    }),
    case("Packet of shell commands of 100 KB", VERIFY, |bytes| {
        Ok(vec![inputs::long_commands(bytes)?])
    }),
    case("Packet with a finding in every event", VERIFY, |bytes| {
        Ok(vec![inputs::only_findings(bytes)?])
    }),
    case(
        "`show --json` on a packet",
        "show --allow-unconfirmed --json",
        |bytes| Ok(vec![inputs::packet(bytes)?]),
    ),
    case("`review`, Claude Code", "review", |bytes| {
        Ok(vec![inputs::claude_code(bytes)?])
    }),
    case("`review`, Codex", "review", |bytes| {
        Ok(vec![inputs::codex(bytes)?])
    }),
    case("Proctor receipt", VERIFY, |bytes| {
        Ok(vec![inputs::receipt(bytes)?])
    }),
    case("Dunstan record, indented", VERIFY, |bytes| {
        Ok(vec![inputs::record(bytes)?])
    }),
    case("Dunstan record, compact and signed", VERIFY, |bytes| {
        Ok(vec![inputs::signed_record(bytes)?])
    }),
    case("DSSE envelope, all subjects", "verify --key", |bytes| {
        Ok(vec![inputs::key_file()?, inputs::envelope(bytes)?])
    }),
    case(
        "The same in a Sigstore bundle",
        "verify --allow-unconfirmed --trusted-root",
        inputs::root_and_bundle,
    ),
];

pub fn run(perito: &Path, runs: u8) -> Result<()> {
    heading(&[
        "Input",
        "10 MB",
        "100 MB",
        "Ratio",
        "Peak memory at 100 MB",
        "Memory / input",
    ]);
    for case in CASES {
        let mut subjects = Vec::new();
        let mut input_bytes = 0;
        for bytes in [10 * MB, 100 * MB] {
            let mut arguments: Vec<OsString> =
                case.arguments.split(' ').map(OsString::from).collect();
            input_bytes = 0;
            for path in (case.inputs)(bytes)? {
                input_bytes += path.metadata()?.len();
                arguments.push(path.into());
            }
            subjects.push(measure::program(perito, arguments, &[0]));
        }
        let figures = take_turns(&subjects, runs)?;
        let (small, large) = (figures[0], figures[1]);
        println!(
            "| {} | {:.0} ms | {:.0} ms | {:.1} | {:.0} MiB | {:.1} |",
            case.name,
            small.millis,
            large.millis,
            large.millis / small.millis,
            large.mebibytes,
            large.mebibytes * 1_048_576.0 / input_bytes as f64
        );
    }
    Ok(())
}
