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
    assert_not_stored(&place, "dana");
    let ledger = place.ledger();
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
