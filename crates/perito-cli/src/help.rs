//! The overview of the commands, in groups by who needs them.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 4] = [
    (
        "I was sent evidence",
        &["verify", "show", "timestamp", "extract"],
    ),
    (
        "I use an agent",
        &["review", "init", "run", "status", "seal", "handback"],
    ),
    ("I run a team", &["gate", "waive", "audit"]),
    ("Other commands", &["completions", "man", "hook"]),
];

/// Clap puts all commands under one heading, so the list is written into its template.
pub fn with_groups(cli: Command) -> Command {
    let (heading, literal) = (
        *cli.get_styles().get_header(),
        *cli.get_styles().get_literal(),
    );
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n\n");
    for (title, names) in GROUPS {
        // Writing to a string cannot fail.
        let _ = writeln!(template, "{heading}{title}:{heading:#}");
        for command in names.iter().filter_map(|name| cli.find_subcommand(name)) {
            let about: String = command
                .get_about()
                .map(ToString::to_string)
                .unwrap_or_default();
            let _ = writeln!(
                template,
                "  {literal}{:<12}{literal:#} {about}",
                command.get_name()
            );
        }
        template.push('\n');
    }
    let _ = write!(
        template,
        "{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    cli.help_template(template)
}
