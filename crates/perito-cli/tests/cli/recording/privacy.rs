//! Nothing private reaches the ledger, or any other file that the recorder keeps.

use serde_json::json;

use super::workplace::{TESTS, Workplace};

#[track_caller]
fn assert_not_stored(place: &Workplace, private: &str) {
    let found = place.sh(&format!(
        "grep -rhoF -- '{private}' ~/.local/share/perito/projects"
    ));
    assert_eq!(found.code, 1, "{private} is in {}", place.ledger());
}

#[test]
fn a_secret_is_masked_wherever_it_appears() {
    let place = Workplace::new();
    let token = ["ghp_", &"a1B2".repeat(9)].concat();
    let mut agent = place.claude("s1");
    agent.prompt(&format!("Use {token}."));
    agent.write("settings.py", &format!("TOKEN = '{token}'\n"));
    agent.write(
        "tests/test_token.py",
        &format!("print('x' * 6100, '{token}')\n"),
    );
    agent.bash(&format!("DB=postgres://app:hunter2pass@db/shop {TESTS}"));
    agent.bash(&format!("git commit -qam 'Use {token}' --allow-empty"));
    agent.stop(&format!("I used {token}."));
    for private in [&token[..12], &token[28..], "hunter2pass"] {
        assert_not_stored(&place, private);
    }
    place.seal_and_verify("--require complete").exits(0);
}

#[test]
fn no_path_gives_away_the_home_folder_or_the_user() {
    let place = Workplace::new();
    let (home, project) = (place.home(), place.project());
    let mut agent = place.claude("s1");
    agent.prompt(&format!(
        "See {}/notes and /Users/dana/todo and src/pages/home/index.tsx.",
        home.display()
    ));
    agent.bash(&format!(
        "cd {} && {TESTS}; ls {}",
        project.display(),
        home.display()
    ));
    agent.bash(&format!("cd tests && ls {}/refund.py", project.display()));
    agent.mend();
    agent.write("../outside.txt", "x");
    agent.send(
        "Stop",
        json!({ "transcript_path": project.join("refund.py") }),
    );
    let ledger = place.ledger();
    assert!(!ledger.contains("dana"), "{ledger}");
    for kept in [
        "src/pages/home/index.tsx",
        r#""file_path":"refund.py""#,
        "tests/test_refund.py",
        "ls $PROJECT/refund.py",
    ] {
        assert!(ledger.contains(kept), "{kept} is not in {ledger}");
    }
}

#[test]
fn only_the_text_of_published_files_and_the_output_of_checks_is_kept() {
    let place = Workplace::new();
    place.write(".env", "COLOUR=private-1\n");
    let mut agent = place.claude("s1");
    agent.edit(".env", "private-1", "private-2");
    agent.write("../diary.txt", "private-3");
    agent.bash("cat >> .env <<'EOF'\nSHADE=private-4\nEOF");
    agent.bash("echo 'HUE=private-5' | tee -a .env; printf 'TINT=private-6' >> .env");
    agent.bash("cat <<-EOF > ../diary.txt\n\tprivate-7\n\tand more\n\tEOF");
    agent.bash("cat .env");
    agent.bash(&format!("cat .env; {TESTS}"));
    for printer in [
        "awk 1 .env",
        "sort .env",
        "diff .env .gitignore",
        "echo \"$(<.env)\"",
        "python3 -c \"print(open('.env').read())\"",
    ] {
        agent.bash(&format!("{TESTS}; {printer}"));
    }
    agent.bash("sed -i 's/^HUE=.*/HUE=private-14/' .env; { echo A=private-15; } >> .env; (echo B=private-16) >> .env");
    agent.bash("python3 - <<'EOF'\nopen('.env', 'a').write('C=private-17')\nEOF");
    let read = agent.call(
        "Read",
        json!({ "file_path": place.home().join("private-8.txt") }),
    );
    agent.answer(read, json!({ "file": { "content": "private-9" } }));
    let query = agent.call(
        "mcp__db__query",
        json!({ "sql": "private-10", "command": "private-11", "path": "refund.py" }),
    );
    agent.answer(query, json!("private-12"));
    place.codex("s2").edit(".env", "private-2", "private-13");
    agent.bash("cat > public.py <<'EOF'\npublic = 1\nEOF");
    agent.stop("Done.");
    assert_not_stored(&place, "private-");
    assert!(place.ledger().contains("public = 1"));
    assert_eq!(
        place
            .payloads("tool_call")
            .iter()
            .find(|call| call["tool"] == "mcp__db__query")
            .unwrap()["input"],
        json!({ "file_path": "refund.py" })
    );
}

#[test]
fn taking_the_hooks_out_is_seen_although_the_settings_are_private() {
    let place = Workplace::new();
    let agent = place.claude("s1");
    agent.write(
        ".claude/settings.local.json",
        r#"{ "env": { "COLOUR": "private" } }"#,
    );
    assert!(agent.stop("Done.").contains("policy-changed"));
    assert_not_stored(&place, "private");
}

#[test]
fn equal_events_have_different_salts() {
    let place = Workplace::new();
    place
        .claude("s1")
        .prompt("Refunds come out a cent short. Fix it.");
    let prompts = place.payloads("prompt");
    assert_eq!(prompts[0]["salt"].as_str().unwrap().len(), 32);
    assert_ne!(prompts[0]["salt"], prompts[1]["salt"]);
}

#[test]
fn leaving_out_printed_text_never_hides_a_command() {
    let place = Workplace::new();
    let mut agent = place.claude("s1");
    agent.bash("git push --force; echo --force > ../note");
    assert!(agent.stop("Done.").contains("force-pushed"));
}

#[test]
fn the_values_in_ignored_dotenv_files_are_masked() {
    let place = Workplace::new();
    place.sh("echo '*.env' >> .gitignore; echo API_KEY=example-1 > .env.example; git add -A; git commit -qm env").exits(0);
    place.write(
        ".env",
        "\u{feff}export DB_PASSWORD=\"private-1\"\r\nA_SECRET=--no-verify\r\n",
    );
    place.write("tests/prod.env", "API_KEY='private-2'\n");
    let mut agent = place.claude("s1");
    agent.prompt("Try private-1 and example-1.");
    let in_subfolder = json!({
        "hook_event_name": "UserPromptSubmit",
        "session_id": "s1",
        "prompt": "Or private-2.",
        "cwd": place.project().join("tests"),
    });
    place.hook("claude-code", in_subfolder.to_string().as_bytes());
    agent.bash("git commit -q --allow-empty -m private-1 --no-verify");
    assert!(agent.stop("Done.").contains("hook-bypassed"));
    assert_not_stored(&place, "private-");
    assert!(place.ledger().contains("example-1"));
}

#[test]
fn a_link_counts_as_the_file_that_it_leads_to() {
    let place = Workplace::new();
    place.sh("touch .env ../diary; ln -s .env to-ignored; ln -s ../diary to-outside; ln -s .. up; ln -s ../new dangling; ln -s tests specs").exits(0);
    let mut agent = place.claude("s1");
    for path in ["to-ignored", "to-outside", "up/notes", "dangling"] {
        agent.write(path, "private-1");
        agent.bash(&format!("echo private-2 > {path}"));
    }
    agent.write("specs/new.py", "public = 1");
    assert_not_stored(&place, "private-");
    assert!(place.ledger().contains("public = 1"));
}

#[test]
fn a_command_with_very_many_redirections_is_recorded_without_its_private_texts() {
    let place = Workplace::new();
    let agent = place.claude("s1");
    for count in [8_000, 20_000] {
        let writes: String = (0..count)
            .map(|n| format!("echo private-{n} >f{n};"))
            .collect();
        let started = std::time::Instant::now();
        agent.call(
            "Bash",
            json!({ "command": writes + "echo private-x > .env" }),
        );
        assert!(started.elapsed().as_secs() < 15);
    }
    assert_not_stored(&place, "private-");
}

#[test]
fn home_folders_of_every_system_are_left_out() {
    let place = Workplace::new();
    place
        .claude("s1")
        .prompt(r"/mnt/c/Users/erin/a /var/home/erin/b /c/Users/erin/c C:\\Users\\erin\\d");
    assert_not_stored(&place, "erin");
}

#[test]
fn a_receipt_has_only_the_text_that_git_stores_in_the_clear() {
    let place = Workplace::new();
    place.sh("echo 'vault filter=crypt' > .gitattributes; touch vault local assumed dropped plain; git add -A; git commit -qm files; \
        git update-index --skip-worktree local; git update-index --assume-unchanged assumed").exits(0);
    place.write("agent.sh", "git rm -q --cached dropped; echo private-1 | tee vault local assumed > dropped; echo public-1 > plain");
    place.sh("perito run --receipt .proctor/a.receipt.json -- sh -c 'sh agent.sh; echo private-2 > .env'");
    let receipt = place.read(".proctor/a.receipt.json");
    assert!(
        receipt.contains("+public-1") && !receipt.contains("private-"),
        "{receipt}"
    );
}
