//! Drives the real clients of all agents from `perito init` to the gate.
//!
//! Each client talks to a scripted model, in a network namespace that has only loopback, with a
//! scratch home folder and an emptied environment. No account is needed, and none can be reached.

mod capture;
mod clients;
mod features;
mod model;
mod plugin;
mod project;
mod scenarios;
mod settings;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use self::clients::Client;
use self::project::Project;
use crate::shell::{self, Run, command};
use crate::tools;

#[derive(clap::Args)]
pub struct Options {
    /// Drive only this client
    #[arg(long, value_enum)]
    only: Option<Client>,
    /// Run only the sessions whose name holds this text
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Test this build of the command, instead of making a debug build
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Keep each session's scratch folder. That of a failed session is always kept
    #[arg(long)]
    keep: bool,
    /// Also write the first session of each client to the tests' captures
    #[arg(long)]
    capture: bool,
    /// Set when the task starts itself again inside the namespace
    #[arg(long, hide = true, requires = "binary")]
    inside: bool,
}

pub fn run(options: &Options) -> Result<()> {
    ensure!(
        cfg!(target_os = "linux"),
        "this task needs Linux's network namespaces"
    );
    let clients = match &options.only {
        Some(only) => std::slice::from_ref(only),
        None => Client::value_variants(),
    };
    let perito = match &options.binary {
        Some(path) => path
            .canonicalize()
            .with_context(|| format!("--binary {}", path.display()))?,
        None => {
            command("cargo build --locked --package perito-cli").run()?;
            shell::target_folder()?.join("debug/perito")
        }
    };
    if options.inside {
        return run_sessions(clients, &perito, options);
    }

    tools::peers()?;
    tools::iproute()?;
    for client in clients {
        client.install()?;
    }
    let mut again = command("unshare --net --map-root-user");
    again
        .arg(std::env::current_exe()?)
        .args(["agents", "--inside", "--binary"])
        .arg(perito);
    if let Some(only) = options.only {
        again.args(["--only", only.name()]);
    }
    if let Some(name) = &options.name {
        again.args(["--name", name]);
    }
    if options.keep {
        again.arg("--keep");
    }
    if options.capture {
        again.arg("--capture");
    }
    again.run()
}

fn run_sessions(clients: &[Client], perito: &Path, options: &Options) -> Result<()> {
    // In a new namespace, no interface is up yet.
    ensure!(
        command("ip -o link show up").read()?.is_empty(),
        "this is not a new network namespace"
    );
    command("ip link set lo up").run()?;

    let mut failures = 0;
    let mut run = |client: Client, name: &str, session: &dyn Fn(&mut Project) -> Result<()>| {
        if options
            .name
            .as_ref()
            .is_some_and(|part| !name.contains(part))
        {
            return anyhow::Ok(());
        }
        let mut project = Project::new(perito)?;
        let result = session(&mut project);
        match &result {
            Ok(()) => println!("ok      {}, {name}", client.name()),
            Err(error) => {
                failures += 1;
                println!("FAILED  {}, {name}: {error:#}", client.name());
            }
        }
        if options.keep || result.is_err() {
            println!("        kept in {}", project.keep().display());
        }
        Ok(())
    };
    for &client in clients {
        for (index, scenario) in scenarios::ALL.iter().enumerate() {
            run(client, scenario.name, &|project| {
                scenario.run(client, project)?;
                if options.capture && index == 0 {
                    capture::write(client, project)?;
                }
                Ok(())
            })?;
        }
        for (name, is_for, session) in features::ALL {
            if is_for.contains(&client) {
                run(client, name, &|project| session(client, project))?;
            }
        }
    }
    ensure!(failures == 0, "{failures} sessions failed");
    Ok(())
}
