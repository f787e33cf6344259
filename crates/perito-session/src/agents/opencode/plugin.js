// Written by `perito init`, which replaces any change. It passes each event to `perito hook opencode`.
import { spawnSync } from "node:child_process";

const HOOK = "perito hook opencode".split(" ");

export const Perito = async ({ client, directory }) => {
  // By their ids: each session with its parent and last words, and the tools that have started.
  const sessions = new Map();
  const openCalls = new Set();
  const session = (id) => sessions.get(id) ?? sessions.set(id, {}).get(id);
  const mainOf = (id) => (session(id).parent ? mainOf(session(id).parent) : id);

  // Returns the hook's answer. It waits, since OpenCode does not wait for an event's handler before it
  // exits. OpenCode goes on whatever happens to the hook.
  function send(id, event, members = {}) {
    const payload = {
      hook_event_name: event,
      session_id: mainOf(id),
      agent_id: session(id).parent ? id : undefined,
      cwd: directory,
      ...members,
    };
    const env = { ...process.env, OPENCODE_PROJECT_DIR: directory };
    try {
      return JSON.parse(spawnSync(HOOK[0], HOOK.slice(1), { input: JSON.stringify(payload), env, timeout: 30000 }).stdout);
    } catch {
      return {};
    }
  }

  function endCall(id, tool, callID, state) {
    if (!openCalls.delete(`${id} ${callID}`)) return;
    send(id, "PostToolUse", { tool_name: tool, tool_use_id: callID, tool_input: state.input, tool_response: state });
  }

  function notePart(part) {
    const own = session(part.sessionID);
    if (part.type === "text" && part.messageID === own.answer) own.texts.set(part.id, part.text);
    if (part.type !== "tool") return;
    own.texts?.clear();
    // A call that fails gets no `tool.execute.after`.
    if (part.state.status === "error") endCall(part.sessionID, part.tool, part.callID, part.state);
  }

  function noteMessage(message) {
    const own = session(message.sessionID);
    if (message.role !== "assistant" || message.summary) return;
    // Ids rise with time, and an earlier message can be updated late.
    if (!own.answer || message.id > own.answer) Object.assign(own, { answer: message.id, texts: new Map() });
    if (message.id === own.answer) own.hasFailed = Boolean(message.error);
  }

  async function endTurn(id) {
    const own = session(id);
    if (!own.isBusy) return;
    own.isBusy = false;
    if (own.parent) return send(id, "SubagentStop");
    if (own.hasFailed) return send(id, "Interrupt");
    const answer = send(id, "Stop", { last_assistant_message: [...(own.texts?.values() ?? [])].join("\n") });
    if (answer.decision === "block") {
      const body = { agent: own.agent, model: own.model, parts: [{ type: "text", text: answer.reason }] };
      await client.session.prompt({ path: { id }, body });
    } else if (answer.systemMessage) {
      await client.tui.showToast({ body: { message: answer.systemMessage, variant: "warning" } });
    }
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const own = session(sessionID);
      const model = message.model?.modelID;
      if (!own.hasStarted && !own.parent) send(sessionID, "SessionStart", { model });
      Object.assign(own, { hasStarted: true, isBusy: true, agent: message.agent, model: message.model });
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      send(sessionID, "UserPromptSubmit", { model, prompt: typed.map((part) => part.text).join("\n") });
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = mainOf(sessionID);
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      openCalls.add(`${sessionID} ${callID}`);
      send(sessionID, "PreToolUse", { tool_name: tool, tool_use_id: callID, tool_input: args });
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      endCall(sessionID, tool, callID, { status: "completed", input: args, output: result?.output, metadata: result?.metadata });
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" || type === "session.updated") session(properties.info.id).parent = properties.info.parentID;
      if (type === "message.updated") noteMessage(properties.info);
      if (type === "message.part.updated") notePart(properties.part);
      if (type === "session.idle") await endTurn(properties.sessionID).catch(() => {});
    },
  };
};
