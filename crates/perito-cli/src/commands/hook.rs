//! `perito hook`: what an agent's hooks call. Whatever happens, it exits with 0 and prints no error.

use std::io::{self, IsTerminal, Read};
use std::time::Duration;

use perito_record::hook::{Reply, log_failure, witness};
use perito_session::Agent;

use crate::exit::Exit;
use crate::{output, plugin};

/// No agent sends more than this.
const LONGEST_PAYLOAD: u64 = 256 * 1024 * 1024;

/// The hook gives up before the agent would, which is after 30 seconds.
const TIME_LIMIT: Duration = Duration::from_secs(25);

/// What the Claude Code plugin gives in place of an agent's name. It is no flag, since a release that does
/// not know it would pass a flag over, and start a ledger.
const PLUGIN: &str = "plugin";

#[derive(clap::Args)]
pub struct Args {
    /// The agent's name, as for `init --agent`. The event is read from standard input
    agent: String,
}

impl Args {
    /// `None` unless this process was started as a hook. Any flags are passed over.
    pub fn of_this_process() -> Option<Self> {
        let mut words = std::env::args_os()
            .skip(1)
            .map(|word| word.to_string_lossy().into_owned());
        if words.next()? != "hook" {
            return None;
        }
        let words: Vec<String> = words.collect();
        if matches!(words.as_slice(), [only] if only == "--help" || only == "-h") {
            return None;
        }
        Some(Self {
            agent: words
                .into_iter()
                .find(|word| word == PLUGIN || Agent::named(word).is_some())
                .unwrap_or_default(),
        })
    }
}

pub fn run(args: &Args) -> Exit {
    std::panic::set_hook(Box::new(|panic| {
        log_failure(&format!("the hook stopped: {panic}"))
    }));
    // If no thread can be had, the agent's own time limit still applies.
    let _ = std::thread::Builder::new().spawn(|| {
        std::thread::sleep(TIME_LIMIT);
        log_failure("the hook gave up, since its input or git did not finish in time");
        std::process::exit(0);
    });
    if let Ok(Some(reply)) = std::panic::catch_unwind(|| record(&args.agent)) {
        // The agent has gone if this fails.
        let _ = output::write_bytes(reply.to_json().as_bytes());
    }
    Exit::Success
}

fn record(agent: &str) -> Option<Reply> {
    // All input is read even if it is of no use, since the agent would otherwise get a broken pipe.
    let mut payload = Vec::new();
    if !io::stdin().is_terminal()
        && let Err(error) = io::stdin().take(LONGEST_PAYLOAD).read_to_end(&mut payload)
    {
        log_failure(&format!("the hook cannot read its input: {error}"));
        return None;
    }
    if agent == PLUGIN {
        return plugin::reply(&payload);
    }
    let Some(agent) = Agent::named(agent) else {
        log_failure("the hook's command names no agent. Run `perito init` to write it again");
        return None;
    };
    witness(agent, &payload)
}
