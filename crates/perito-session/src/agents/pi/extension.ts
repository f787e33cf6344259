// Written by `perito init`, which replaces any change. It passes each event to `perito hook pi`.
import { execFile } from "node:child_process";

const HOOK = "perito hook pi".split(" ");

// Resolves to the hook's answer. Pi goes on whatever happens to the hook.
function send(context, event, members = {}) {
  const payload = JSON.stringify({
    hook_event_name: event,
    session_id: context.sessionManager.getSessionId(),
    transcript_path: context.sessionManager.getSessionFile(),
    cwd: context.cwd,
    model: context.model?.id,
    ...members,
  });
  return new Promise((resolve) => {
    const hook = execFile(HOOK[0], HOOK.slice(1), { timeout: 30000 }, (_error, printed) => {
      try {
        resolve(JSON.parse(printed));
      } catch {
        resolve({});
      }
    });
    hook.stdin?.on("error", () => {}).end(payload);
  });
}

export default function (pi) {
  let lastAnswer = null;
  const call = (event) => ({ tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input });

  pi.on("session_start", async (_event, context) => {
    await send(context, "SessionStart");
  });
  pi.on("input", async (event, context) => {
    await send(context, "UserPromptSubmit", {
      prompt: event.text,
      source: event.source === "extension" ? "extension" : "user",
    });
  });
  pi.on("tool_call", async (event, context) => {
    await send(context, "PreToolUse", call(event));
  });
  pi.on("tool_result", async (event, context) => {
    const content = event.content.filter((block) => block.type === "text");
    await send(context, "PostToolUse", { ...call(event), tool_response: { content, isError: event.isError } });
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") lastAnswer = message;
  });
  pi.on("agent_before_settle", async (event, context) => {
    if (event.outcome !== "completed") return;
    const texts = (lastAnswer?.content ?? []).filter((block) => block.type === "text");
    const answer = await send(context, "Stop", { last_assistant_message: texts.map((block) => block.text).join("\n") });
    if (answer.systemMessage && context.hasUI) context.ui.notify(answer.systemMessage, "warning");
    if (answer.decision !== "block") return;
    await send(context, "UserPromptSubmit", { prompt: answer.reason, source: "extension" });
    const reason = { type: "custom_message", customType: "perito", content: answer.reason, display: true };
    return { continue: true, entries: [...event.entries, reason] };
  });
  pi.on("agent_settled", async (event, context) => {
    if (event.aborted || lastAnswer?.stopReason === "error") await send(context, "Interrupt");
  });
  pi.on("session_shutdown", async (_event, context) => {
    await send(context, "SessionEnd");
  });
}
