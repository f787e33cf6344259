//! How a command ended, for the agents that call a tool a success after any exit code.

use perito_session::hook::{Hook, HookEvent};
use perito_session::{Agent, Ending, RefusedBy};
use serde_json::{Value, json};

const STOPPED: Ending = Ending::Interrupted {
    exit_code: None,
    has_failed: false,
};
const KILLED: Ending = Ending::Interrupted {
    exit_code: None,
    has_failed: true,
};

#[track_caller]
fn assert_ending(agent: Agent, payload: &Value, expected: &Ending) {
    let hook = Hook::read(agent, payload.to_string().as_bytes(), |_, _| None).unwrap();
    let HookEvent::CallEnd(_, end) = hook.event else {
        panic!("{payload} ends no call");
    };
    assert_eq!(&end.ending, expected, "{payload}");
}

fn after(event: &str, tool: &str, response: Value) -> Value {
    json!({
        "hook_event_name": event, "session_id": "s", "tool_name": tool,
        "tool_input": { "command": "pytest" }, "tool_response": response,
    })
}

#[test]
fn opencode() {
    let completed =
        |metadata: Value| json!({ "status": "completed", "output": "", "metadata": metadata });
    let failed = |error: &str| json!({ "status": "error", "error": error });
    for (state, ending) in [
        (completed(json!({ "exit": 1 })), Ending::Exited(1)),
        (completed(json!({ "exit": null })), STOPPED),
        (completed(json!({})), Ending::Unstated),
        (
            failed("The user rejected permission to use this tool."),
            Ending::Refused(RefusedBy::User),
        ),
        (failed("Tool execution aborted"), KILLED),
        (failed("Something new"), Ending::MayNotHaveRun),
    ] {
        assert_ending(
            Agent::Opencode,
            &after("PostToolUse", "bash", state),
            &ending,
        );
    }
}

#[test]
fn pi() {
    for (text, is_error, ending) in [
        (
            "F\n\nCommand exited with code 2",
            json!(true),
            Ending::Exited(2),
        ),
        (
            "Command exited with code 0",
            json!(true),
            Ending::MayNotHaveRun,
        ),
        (
            "..\n\nCommand timed out after 5 seconds",
            json!(true),
            KILLED,
        ),
        ("OK", json!(false), Ending::Exited(0)),
        ("OK", Value::Null, Ending::Unstated),
    ] {
        let result = json!({ "content": [{ "type": "text", "text": text }], "isError": is_error });
        assert_ending(Agent::Pi, &after("PostToolUse", "bash", result), &ending);
    }
}

#[test]
fn gemini() {
    for (text, ending) in [
        (
            "<untrusted_context>\nOutput: F\nExit Code: 1\nProcess Group PGID: 7\n</untrusted_context>",
            Ending::Exited(1),
        ),
        ("Output: Exit Code: 0\nExit Code: 1", Ending::Exited(1)),
        ("Output: ok\nProcess Group PGID: 7", Ending::Exited(0)),
        ("Output: ..\nSignal: 9\nProcess Group PGID: 7", KILLED),
        ("Output: (empty)\nError: spawn failed", STOPPED),
        (
            "Command: pytest\nDirectory: (root)\nOutput: ..\nError: (none)\nExit Code: (none)",
            STOPPED,
        ),
        (
            "Command moved to background (PID: 7). Output hidden.",
            Ending::InBackground("7".into()),
        ),
        ("The tests passed, in a model's summary.", Ending::Unstated),
    ] {
        let payload = after(
            "AfterTool",
            "run_shell_command",
            json!({ "llmContent": text }),
        );
        assert_ending(Agent::Gemini, &payload, &ending);
    }
}

#[test]
fn copilot() {
    for (text, ending) in [
        (
            "F\n<shellId: 0 completed with exit code 1>",
            Ending::Exited(1),
        ),
        (
            "<exited with exit code 0>\n<exited with exit code 2>",
            Ending::Exited(2),
        ),
        (
            "<exited with exit code 0>\n<command with shellId: 3 is still running after 30 seconds>",
            Ending::InBackground("3".into()),
        ),
        ("OK", Ending::Unstated),
    ] {
        let payload = json!({
            "sessionId": "s", "toolName": "bash", "toolArgs": { "command": "pytest" },
            "toolResult": { "resultType": "success", "textResultForLlm": text },
        });
        assert_ending(Agent::Copilot, &payload, &ending);
    }
}
