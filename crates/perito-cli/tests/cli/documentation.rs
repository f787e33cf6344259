//! The docs' commands and the GitHub Action's script run as they are written.

use perito_core::VariantArray;
use perito_core::report::Rule;
use perito_testkit::{Key, Ledger, Packet};

use crate::support::*;

fn read(name: &str) -> String {
    std::fs::read_to_string(checkout().join(name)).unwrap()
}

/// The README and the pages for users, each with its path in the checkout.
pub fn manual() -> Vec<(String, String)> {
    let mut paths: Vec<String> = vec!["README.md".to_owned()];
    for folder in ["docs/guides", "docs/reference", "docs/reference/formats"] {
        for entry in checkout().join(folder).read_dir().unwrap() {
            paths.push(format!("{folder}/{}", entry.unwrap().file_name().display()));
        }
    }
    paths.retain(|path| path.ends_with(".md"));
    paths.sort();
    paths
        .into_iter()
        .map(|path| (path.clone(), read(&path)))
        .collect()
}

pub fn code_block_after(page: &str, heading: &str) -> String {
    read(page)
        .split_once(heading)
        .unwrap()
        .1
        .split("```")
        .nth(1)
        .unwrap()
        .split_once('\n')
        .unwrap()
        .1
        .to_owned()
}

#[test]
fn the_readme_shows_real_output() {
    let block: String = code_block_after("README.md", "");
    let examples: Vec<&str> = block.split("$ perito ").skip(1).collect();
    assert_eq!(examples.len(), 2);
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap();
        let printed: String = perito_in(&checkout(), command).exits(0).stdout;
        for part in shown.split("…\n") {
            assert!(printed.contains(part), "{printed}");
        }
    }
}

#[test]
fn each_example_exits_as_its_table_says() {
    let table = read("examples/README.md");
    let rows: Vec<Vec<_>> = table
        .lines()
        .filter(|line| line.starts_with("| `perito "))
        .map(|line| line.split('|').map(str::trim).collect())
        .collect();
    assert!(rows.len() >= 9);
    for row in rows {
        perito_in(
            &checkout().join("examples"),
            row[1].trim_matches('`').trim_start_matches("perito "),
        )
        .exits(row[2].parse().unwrap());
    }
}

#[test]
fn the_list_of_rules_is_made_from_the_rules() {
    let mut rules = Rule::VARIANTS.to_vec();
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.severity()));
    let mut list = String::new();
    for rule in rules {
        let proctors: String = rule
            .proctor_rule()
            .map_or(String::new(), |id| format!(", {id}"));
        let (severity, description) = (rule.severity(), rule.description());
        list += &format!(
            "- **`{rule}`** ({severity}{proctors}). {description}.\n  Example: {}.\n",
            example_of(rule)
        );
    }
    let page = "docs/reference/findings.md";
    assert!(
        read(page).contains(&list),
        "{page} must have this list:\n\n{list}"
    );
}

/// The first sentence after the title of the rule's file.
fn example_of(rule: Rule) -> String {
    let source: String = read(&format!(
        "crates/perito-review/src/rules/{}.rs",
        rule.name().replace('-', "_")
    ));
    let comment: Vec<&str> = source
        .lines()
        .skip(2)
        .map_while(|line| line.strip_prefix("//! "))
        .collect();
    comment
        .join(" ")
        .split(". ")
        .next()
        .unwrap()
        .trim_end_matches('.')
        .to_owned()
}

/// The commands that a help text lists, other than `help`.
fn commands_in(help: &str) -> Vec<&str> {
    help.lines()
        .skip_while(|line| !["I was sent evidence:", "Commands:"].contains(line))
        .take_while(|line| *line != "Options:")
        // A description that wraps goes on in a line that is indented further.
        .filter(|line| line.starts_with("  ") && !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .filter(|command| *command != "help")
        .collect()
}

/// Whole flags, so that `--format` in the manual cannot stand in for `--for`.
fn flags_in(text: &str) -> Vec<&str> {
    text.split(|character: char| !character.is_ascii_alphanumeric() && character != '-')
        .filter(|word| word.starts_with("--") && *word != "--help")
        .collect()
}

#[test]
fn every_command_and_flag_is_documented() {
    let pages: String = manual().into_iter().map(|(_, text)| text).collect();
    let documented = flags_in(&pages);
    let overview = perito_in(&checkout(), "--help").exits(0).stdout;
    let commands = commands_in(&overview);
    // The overview is put together by hand, and the manual pages are not.
    let scratch = Scratch::new();
    for page in scratch.run("perito man pages; ls pages").stdout.lines() {
        let name: Option<&str> = page
            .strip_prefix("perito-")
            .and_then(|rest| rest.split(['-', '.']).next());
        assert!(
            name.is_none_or(|name| commands.contains(&name)),
            "--help lacks {page}"
        );
    }
    assert!(commands.contains(&"verify"), "{overview}");
    for command in commands {
        assert!(
            read("docs/reference/cli.md").contains(&format!("`perito {command}")),
            "docs/reference/cli.md lacks the command {command}"
        );
        let help_of = |command: &str| {
            perito_in(&checkout(), &format!("{command} --help"))
                .exits(0)
                .stdout
        };
        let own_help = help_of(command);
        let mut help = own_help.clone();
        for subcommand in commands_in(&own_help) {
            help += &help_of(&format!("{command} {subcommand}"));
        }
        for flag in flags_in(&help) {
            assert!(
                documented.contains(&flag),
                "the manual lacks {flag}, of {command}"
            );
        }
    }
}

/// A branch with one commit and its packet, whose base names the signer.
fn pull_request(ledger: Ledger) -> Scratch {
    let scratch = Scratch::new();
    let base = "git init -q -b main work; cd work; mkdir .perito; cp ../allowed_signers .perito/; git add .; git commit -qm base";
    let branch = "git update-ref refs/remotes/origin/main HEAD; git switch -qc fix; echo x > a.py; git add .; git commit -qm fix; git rev-parse HEAD";
    let id = scratch.run(&format!("{base}; {branch}")).exits(0).stdout;
    scratch.write(
        "work/.testigo/proofs/fix.proofpack.json",
        Packet::of(&ledger.commit(id.trim(), "fix", &["a.py"])).file(),
    );
    scratch
        .run("cd work; git add .; git commit -qm evidence")
        .exits(0);
    scratch
}

#[test]
fn the_ci_recipe_passes_good_work_and_stops_the_rest() {
    let recipe = format!(
        "cd work\n{}",
        code_block_after("docs/guides/ci.md", "## Verifying without the gate")
    );
    let green = || Ledger::started().check("pytest", true);
    pull_request(green()).run(&recipe).exits(0);
    pull_request(green().bash("git push -f"))
        .run(&recipe)
        .exits(4);

    // The branch cannot vouch for itself by adding its own key to the list.
    let scratch = pull_request(green());
    scratch.write(
        "work/.perito/allowed_signers",
        format!("me {}", Key::stranger().openssh()),
    );
    scratch.write(
        "work/.testigo/proofs/fix.proofpack.json",
        perito_testkit::pretty(&Packet::of(&green()).sign(&Key::stranger())),
    );
    scratch.run(&recipe).exits(1);
}

#[test]
fn the_action_can_keep_to_the_evidence_that_a_branch_adds() {
    let scratch = pull_request(Ledger::started());
    let run = |changed_only| {
        let inputs = format!(
            "PERITO_CHANGED_ONLY={changed_only} PERITO_PATHS=.testigo PERITO_KEYS=../signer.pub PERITO_REPO=. PERITO_BASE=origin/main"
        );
        scratch.run(&format!(
            "cd work; {inputs} bash '{}'",
            checkout().join("action/verify.sh").display()
        ))
    };
    // It is not part of the branch's change, and its commit is not in this history.
    scratch.write(
        "work/.testigo/proofs/old.proofpack.json",
        scratch.read(PACKET),
    );
    run(false).exits(4);
    run(true).exits(0);
    scratch
        .run("cd work; git update-ref refs/remotes/origin/main HEAD")
        .exits(0);
    run(true).exits(2).says("No evidence was added");
}

#[test]
fn the_actions_script_gates_and_summarises() {
    let scratch = Scratch::new();
    scratch.write("a b; touch injected.json", scratch.read(PACKET));
    let run = |inputs: &[(&str, &str)]| {
        let mut shell = scratch.shell(&format!(
            "rm -f summary outputs; bash '{}'",
            checkout().join("action/verify.sh").display()
        ));
        shell
            .envs([
                ("GITHUB_STEP_SUMMARY", "summary"),
                ("GITHUB_OUTPUT", "outputs"),
            ])
            .envs(inputs.iter().copied());
        Ran::of(&mut shell)
    };
    let key = (
        "PERITO_KEYS",
        &*format!("{}\r\n\n", Key::sender().openssh()),
    );
    run(&[
        ("PERITO_PATHS", "a b; touch injected.json\nrecord.json\n"),
        key,
    ])
    .exits(0);
    assert!(
        String::from_utf8(scratch.read("summary"))
            .unwrap()
            .contains("2 checked: 2 verified")
            && !scratch.path().join("injected.json").exists()
    );
    run(&[
        ("PERITO_PATHS", "shortcuts.proofpack.json"),
        ("PERITO_ALLOWED_SIGNERS", "allowed_signers"),
        ("PERITO_FAIL_ON", "high"),
    ])
    .exits(4);
    assert_eq!(scratch.read("outputs"), b"exit-code=4\n");
    run(&[
        ("PERITO_PATHS", PACKET),
        key,
        ("PERITO_REQUIRE", "checks\ncomplete"),
    ])
    .exits(4)
    .says("complete");
    run(&[("PERITO_PATHS", PACKET)]).exits(3);
    run(&[("PERITO_PATHS", "--allow-unconfirmed")]).exits(2);

    let action = read("action/action.yml");
    let script = read("action/verify.sh");
    let variables = |text: &str| -> std::collections::BTreeSet<String> {
        text.split(|character: char| !character.is_ascii_uppercase() && character != '_')
            .filter(|word| word.starts_with("PERITO_"))
            .map(Into::into)
            .collect()
    };
    assert_eq!(variables(&action), variables(&script));
}
