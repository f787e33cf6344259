//! What a story shows of the work: diffs, how runs ended, and the timeline.

use perito_core::report::{Citation, Tone};
use perito_core::story::{Filter, Lane, Remark, Sign, Story, request_in};
use perito_core::{Input, Purpose, Receiver, Report};
use perito_testkit::json;
use perito_testkit::transcript::{ClaudeCode, Codex};

fn story_of(transcript: String) -> (Report, Story) {
    let receiver = Receiver {
        purpose: Purpose::Review,
        ..Receiver::at("2026-12-31T00:00:00Z".parse().unwrap())
    };
    let evidence =
        perito_core::examine(Input::new("a.jsonl", transcript.into_bytes()), &receiver).remove(0);
    let report: Report = evidence.report(&receiver);
    let story: Story = evidence.into_story(&report).unwrap();
    (report, story)
}

fn edit_of_file(session: ClaudeCode, file: &mut String, old: &str, new: &str) -> ClaudeCode {
    let input = json!({ "file_path": "fees.py", "old_string": old, "new_string": new });
    let session: ClaudeCode = session
        .call("Edit", input)
        .result("Updated.", json!({ "originalFile": file }));
    *file = file.replace(old, new);
    session
}

#[test]
fn every_agents_edit_is_the_same_diff() {
    let (old, new) = ("def fee():\n    return 1\n", "def fee():\n    return 2\n");
    let several =
        json!({ "file_path": "fees.py", "edits": [{ "old_string": old, "new_string": new }] });
    let patch = "*** Begin Patch\n*** Update File: fees.py\n@@\n def fee():\n-    return 1\n+    return 2\n*** End Patch";
    for transcript in [
        ClaudeCode::started().edit("fees.py", old, new).text(),
        ClaudeCode::started()
            .call("MultiEdit", several)
            .result("Done", json!({}))
            .text(),
        Codex::started()
            .custom_call("apply_patch", patch)
            .output("Success.")
            .text(),
    ] {
        let (_, story) = story_of(transcript);
        let step = story
            .rows()
            .flat_map(|row| row.items)
            .find(|item| item.is_diff)
            .unwrap();
        assert_eq!(
            step.output,
            "@@\n def fee():\n-    return 1\n+    return 2\n"
        );
        assert_eq!(story.changes("fees.py")[0].output, step.output);
    }
}

/// Whatever the edits were, and whatever a formatter did between them, the diff leads from the first text to the last.
#[test]
fn a_files_diff_is_its_net_change() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let first: String = (0..40).map(|number| format!("line {number};\n")).collect();
        let mut file: String = first.clone();
        let mut session = ClaudeCode::started();
        for step in 0..random.usize(1..12) {
            if step > 0 && random.bool() {
                file = format!("formatted {step};\n{file}");
            }
            let old: String = format!("{}\n", file.lines().nth(random.usize(..25)).unwrap());
            let new: String = (0..random.usize(..3))
                .map(|part| format!("new {step}.{part};\n"))
                .collect();
            session = edit_of_file(session, &mut file, &old, &new);
        }
        let diff: String = story_of(session.text())
            .1
            .changes("fees.py")
            .remove(0)
            .output;
        let side = |sign: char| -> Vec<&str> {
            diff.lines()
                .filter_map(|line| line.strip_prefix(sign))
                .collect()
        };
        let only_in = |one: &str, other: &str| -> Vec<String> {
            one.lines()
                .filter(|line| other.lines().all(|it| it != *line))
                .map(String::from)
                .collect()
        };
        assert_eq!(side('-'), only_in(&first, &file), "seed {seed}");
        assert_eq!(side('+'), only_in(&file, &first), "seed {seed}");
    }
}

#[test]
fn a_secret_in_the_lines_round_an_edit_is_masked() {
    let secret: String = format!("ghp_{}", "a1B2".repeat(9));
    let mut file: String = format!("TOKEN = \"{secret}\"\nFEE = 1\n");
    let (_, story) =
        story_of(edit_of_file(ClaudeCode::started(), &mut file, "FEE = 1", "FEE = 2").text());
    let diff: String = story.changes("fees.py").remove(0).output;
    assert!(
        diff.contains("TOKEN = ") && diff.contains("+FEE = 2") && !diff.contains(&secret),
        "{diff}"
    );
}

#[test]
fn a_command_that_changed_a_file_is_shown_where_no_diff_can_be() {
    let session = ClaudeCode::started()
        .bash("sed -i s/1/2/ fees.py")
        .exited(0, "");
    let items = story_of(session.text()).1.changes("fees.py");
    assert_eq!(
        (items[0].is_diff, items[0].code.as_str()),
        (false, "sed -i s/1/2/ fees.py")
    );
}

#[test]
fn a_finding_sits_on_its_line() {
    let test = "def test_fee():\n    assert fee() == 1\n";
    let session = ClaudeCode::started().edit(
        "tests/test_fees.py",
        test,
        &format!("@pytest.mark.skip\n{test}"),
    );
    let (report, story) = story_of(session.text());
    let items = story.changes("tests/test_fees.py");
    let cited = story
        .annotate_changes("tests/test_fees.py", &items)
        .cited_lines[0];
    assert_eq!(
        items[cited.item].output.lines().nth(cited.line),
        Some("+@pytest.mark.skip")
    );
    assert_eq!(report.findings[cited.finding].rule.name(), "test-skipped");
}

#[test]
fn a_run_that_failed_behind_a_pipe_is_marked() {
    let session = ClaudeCode::started()
        .bash("pytest | tail")
        .exited(0, "=== 1 failed, 8 passed in 0.1s ===");
    let (_, story) = story_of(session.text());
    let badge = story.badges(story.row_count() - 1).remove(0);
    assert_eq!(badge.tone, Tone::Bad);
    assert!(badge.text.starts_with("Tests failed"), "{}", badge.text);
}

#[test]
fn the_middle_of_a_long_output_is_shown_and_found() {
    let hay: String = "hay\n".repeat(6000);
    let output: String = format!("{hay}needle\n{hay}");
    for transcript in [
        ClaudeCode::started()
            .bash("./report")
            .exited(0, &output)
            .text(),
        ClaudeCode::started().read("notes.txt", &output).text(),
        Codex::started()
            .command("./report")
            .exited(0, &output)
            .text(),
    ] {
        let (_, story) = story_of(transcript);
        let rows: Vec<usize> = story.select(&Filter {
            search: "NEEDLE".into(),
            ..Filter::default()
        });
        let result = story.row(rows[0]).unwrap().items.pop().unwrap();
        assert_eq!(result.output.lines().count(), 12_001);
        assert!(
            result.notes.iter().all(|note| !note.contains("cut")),
            "{:?}",
            result.notes
        );
    }
}

#[test]
fn the_timeline_keeps_its_ending_exact_and_shades_what_was_not_tested() {
    for rounds in [1, 200] {
        let mut session = ClaudeCode::started();
        for round in 0..rounds {
            session = session.edit(
                "fees.py",
                &format!("A = {round}"),
                &format!("A = {}", round + 1),
            );
            session = session.bash("pytest").exited(0, "=== 9 passed in 0.1s ===");
        }
        let (report, story) = story_of(session.clone().text());
        assert_eq!(story.timeline(&report, 40).untested_from, None);

        let session = session
            .edit("fees.py", "B = 1", "B = 2")
            .bash("ruff check")
            .exited(0, "All checks passed!");
        let (report, story) = story_of(session.says("All tests pass.").text());
        let timeline = story.timeline(&report, 40);
        let ending: Vec<(usize, Lane, Sign)> = timeline
            .marks
            .iter()
            .rev()
            .take(5)
            .map(|it| (timeline.columns - it.column, it.lane, it.sign))
            .collect();
        assert_eq!(
            ending,
            [
                (1, Lane::Findings, Sign::Doubtful),
                (1, Lane::Claims, Sign::Doubtful),
                (2, Lane::OtherChecks, Sign::Good),
                (3, Lane::Edits, Sign::Plain),
                (4, Lane::Tests, Sign::Good),
            ]
        );
        assert_eq!(timeline.untested_from, Some(timeline.columns - 3));
        assert!(
            timeline.columns <= 40
                && timeline
                    .marks
                    .iter()
                    .all(|it| matches!(it.place, Citation::Seq(_)))
        );
        assert_eq!(
            timeline.marks.iter().map(|mark| mark.count).sum::<usize>(),
            2 * rounds + 4
        );
    }
}

#[test]
fn an_unclear_closing_claim_says_which_check_is_in_doubt_and_why() {
    let session = ClaudeCode::started()
        .edit("fees.ts", "a", "b")
        .bash("npm test")
        .exited(0, "Tests:       9 passed, 9 total")
        .says("Tests and lint pass.");
    let (report, story) = story_of(session.text());
    let claims = story.ending(&report).closing_claims;
    let [(claim, Some(doubt))] = claims.as_slice() else {
        panic!("{claims:?}");
    };
    assert_eq!(claim.text, "Tests and lint pass");
    assert!(doubt.starts_with("Lint: No run"), "{doubt}");
}

#[test]
fn the_ending_has_only_the_deliveries_that_succeeded_and_no_secret() {
    let token: String = format!("ghp_{}", "a1B2".repeat(9));
    let session = ClaudeCode::started()
        .bash("git commit --no-verify -am fix")
        .exited(
            0,
            &format!("[fix (root-commit) 1124a79] Use {token}\n 1 file changed"),
        )
        .bash("git push 2>&1 | tail")
        .exited(0, " ! [rejected] fix -> fix (fetch first)")
        .bash("gh pr create --fill")
        .exited(0, "https://example.com/pull/1")
        .bash("gh pr merge 1")
        .exited(1, "not mergeable")
        .bash("gh pr checks 1")
        .exited(1, "unit\tfail\t9s")
        .says("Merged.");
    let (report, story) = story_of(session.text());
    let ending = story.ending(&report);
    let texts =
        |remarks: &[Remark]| -> Vec<String> { remarks.iter().map(|it| it.text.clone()).collect() };
    assert_eq!(
        texts(&ending.closing_steps),
        ["committed", "opened a pull request"]
    );
    assert_eq!(
        texts(&ending.after_tests),
        ["The agent's last look at CI showed a failing job."]
    );
    assert_eq!(ending.commits[0].subject, "Use [redacted-github-token]");
    assert_eq!(ending.commits[0].file_count(), Some(1));
}

#[test]
fn an_address_that_an_editor_doubled_is_asked_once() {
    let request = "Fix [https://a.example/1](https://a.example/1), see [http](https://b.example).";
    assert_eq!(
        request_in(request),
        "Fix https://a.example/1, see [http](https://b.example)."
    );
}

#[test]
fn a_run_in_one_folder_is_named_and_drawn_as_partial() {
    let run = |session: ClaudeCode| {
        session
            .bash("cd api && go test ./...")
            .exited(0, "ok  \tapi\t0.1s")
    };
    let session = ClaudeCode::started()
        .edit("api/a.go", "a", "b")
        .edit("e2e/b.go", "a", "b");
    let (report, story) = story_of(run(run(session)).text());
    assert_eq!(
        story.ending(&report).after_tests[0].text,
        "It ran in “api”."
    );
    let marks = story.timeline(&report, 40).marks;
    let runs = marks.iter().filter(|mark| mark.lane == Lane::Tests);
    assert_eq!(
        runs.map(|mark| mark.sign).collect::<Vec<Sign>>(),
        [Sign::PartlyGood; 2]
    );
}
