//! One real session gives the same actions and results from its hooks as from its transcript.
#![cfg(not(target_arch = "wasm32"))]

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};

use perito_session::hook::{self, Hook, HookEvent};
use perito_session::transcript::{SideFiles, Source, Text, TranscriptHeader};
use perito_session::{Action, Agent, Before, Ending, Event, Output};

/// A call's action, how it ended, and for a command the last line that it printed.
type Step = (Action, Option<Ending>, String);

/// The steps in order, with their calls' ids. Some agents give a hook no id.
type Steps = Vec<(String, Step)>;

fn step<'a>(steps: &'a mut Steps, id: &str) -> &'a mut Step {
    &mut steps.iter_mut().rfind(|(own, _)| own == id).unwrap().1
}

struct Folder(PathBuf);

impl SideFiles for Folder {
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.join(folder)).into_iter().flatten();
        entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        fs::read(self.0.join(path)).ok()
    }
}

fn read_end(path: &Path, _length: u64) -> Option<Output> {
    fs::read_to_string(path).ok().map(Output::whole)
}

fn finish(step: &mut Step, ending: Ending, output: &str) {
    if step.0.is_command() && !matches!(ending, Ending::InBackground(_) | Ending::Refused(_)) {
        step.2 = output
            .trim_end()
            .lines()
            .last()
            .unwrap_or_default()
            .to_owned();
    }
    step.1 = Some(ending);
}

fn from_transcript(path: &Path) -> Steps {
    let text = fs::read_to_string(path).unwrap();
    let header = TranscriptHeader::of_file(text.as_bytes()).unwrap();
    let source = Source {
        header: &header,
        name: "",
        text: Text(&RefCell::new(text.as_bytes())),
        side_files: &Folder(path.parent().unwrap().into()),
    };
    let mut steps: Steps = Vec::new();
    for entry in source.read(None).unwrap().entries {
        match entry.event {
            Event::Call(mut call) => {
                // A hook is not told what a file held. The recorder looks at the disk for that.
                if let Action::Write { before, .. } = &mut call.action {
                    *before = Before::Unknown;
                }
                steps.push((call.id, (call.action, None, String::new())));
            }
            Event::Result {
                call_id, result, ..
            } => {
                let output = result.output.tail.unwrap_or(result.output.start);
                finish(step(&mut steps, &call_id), result.ending, &output);
            }
            _ => {}
        }
    }
    steps
}

fn from_hooks(agent: Agent, hooks: &Path, transcript: &Path) -> Steps {
    let mut steps: Steps = Vec::new();
    for line in fs::read_to_string(hooks).unwrap().lines() {
        // The files that a payload names now lie beside the capture.
        let payload: serde_json::Value = line.parse().unwrap();
        let recorded = payload["transcript_path"]
            .as_str()
            .unwrap_or("no transcript is named")
            .trim_end_matches(".jsonl");
        let line = line.replace(recorded, transcript.with_extension("").to_str().unwrap());
        match Hook::read(agent, line.as_bytes(), read_end).unwrap().event {
            HookEvent::CallStart(call) => {
                steps.push((call.id, (call.action, None, String::new())));
            }
            HookEvent::CallEnd(call, end) => {
                finish(step(&mut steps, &call.id), end.ending, &end.output.text)
            }
            _ => {}
        }
    }
    for (id, step) in steps.iter_mut().filter(|(_, step)| step.1.is_none()) {
        if let Some(end) = hook::find_end(agent, transcript, id, read_end) {
            finish(step, end.ending, &end.output.text);
        }
    }
    steps
}

fn assert_same(agent: Agent, hooks: &Path, transcript: &Path) {
    let without_ids =
        |steps: Steps| -> Vec<Step> { steps.into_iter().map(|(_, step)| step).collect() };
    let steps = without_ids(from_hooks(agent, hooks, transcript));
    assert_eq!(
        steps,
        without_ids(from_transcript(transcript)),
        "{}",
        hooks.display()
    );
    let has_ending = |code: i64| {
        steps
            .iter()
            .any(|step| step.1 == Some(Ending::Exited(code)))
    };
    let is_edit = |step: &Step| matches!(step.0, Action::Edit { .. } | Action::Patch { .. });
    assert!(
        has_ending(0) && has_ending(1) && steps.iter().any(is_edit),
        "{steps:#?}"
    );
}

#[test]
fn each_agents_capture_reads_the_same_both_ways() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/captures");
    for definition in perito_session::agents::all() {
        let file = |kind: &str| folder.join(format!("{}.{kind}.jsonl", definition.name));
        assert_same(
            Agent::named(definition.name).unwrap(),
            &file("hooks"),
            &file("transcript"),
        );
    }
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn so_do_sessions_with_subagents_refusals_and_long_output() {
    let folder = Path::new(&std::env::var("PERITO_CORPUS").unwrap()).join("agents");
    assert_same(
        Agent::ClaudeCode,
        &folder.join("claude-code/hooks.jsonl"),
        &folder.join("claude-code/089142fd-6643-4607-adb2-668406e76588.jsonl"),
    );
    assert_same(
        Agent::Codex,
        &folder.join("codex/tools.hooks.jsonl"),
        &folder.join("codex/tools.transcript.jsonl"),
    );
}
