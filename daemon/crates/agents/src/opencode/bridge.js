// Written by `planpin install --agent opencode`, which replaces any edits.
// It passes OpenCode's events to planpin's shim, and hands the answers on. planpin decides the rest.

import { execFile } from "node:child_process";

const SHIM = "planpin-hook";
const TIMEOUT_MS = 10_000;

/** Gives the shim's answer, which is empty on any fault. */
function runShim(payload) {
  return new Promise((resolve) => {
    const done = (_error, output) => resolve(output);
    const shim = execFile(SHIM, ["--agent", "opencode"], { timeout: TIMEOUT_MS }, done);
    shim.stdin.on("error", () => {});
    shim.stdin.end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

export async function Planpin({ client, directory }) {
  // Both are by session id. A brief is a promise of its text.
  const briefs = new Map();
  const parents = new Map();
  // Events reach planpin one at a time, in order.
  let queue = Promise.resolve();

  /** Gives planpin's text for the model, if it has any. */
  async function send(name, id, fields) {
    const payload = { hook_event_name: name, cwd: directory, session_id: id };
    queue = queue.then(() => runShim({ ...payload, parent_id: parents.get(id), ...fields }));
    const answer = await queue;
    if (answer.systemMessage) {
      const body = { message: answer.systemMessage, variant: "info" };
      client.tui.showToast({ body }).catch(() => {});
    }
    return answer.hookSpecificOutput?.additionalContext;
  }

  function start(id, source) {
    briefs.set(id, send("SessionStart", id, { source }));
  }

  return {
    async event({ event: { type, properties } }) {
      if (type === "session.created") {
        parents.set(properties.info.id, properties.info.parentID);
        start(properties.info.id, "startup");
      } else if (type === "session.compacted") {
        start(properties.sessionID, "compact");
      } else if (type === "session.idle") {
        await send("TurnEnd", properties.sessionID);
      }
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      if (!briefs.has(sessionID)) start(sessionID, "resume");
      const text = await send("Prompt", sessionID);
      // A synthetic part is sent to the model, and is not shown as the user's.
      const place = { id: `${parts.at(-1)?.id ?? "prt_"}p`, sessionID, messageID: message.id };
      if (text) parts.push({ ...place, type: "text", text, synthetic: true });
    },

    async "tool.execute.after"({ sessionID, tool, args }, result) {
      // The result of an MCP tool has no text to add a notice to.
      if (typeof result?.output !== "string") return;
      const text = await send("ToolDone", sessionID, { tool, args });
      if (text) result.output += `\n\n${text}`;
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      // Only its prompt tells the request for a session's title from the agent's own.
      if (system[0]?.startsWith("You are a title generator")) return;
      const brief = await briefs.get(sessionID);
      // Some models refuse a second system message, so the brief joins the last one.
      if (brief) system.push([...system.splice(-1), brief].join("\n\n"));
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.PLANPIN_OPENCODE_SESSION = sessionID;
    },

    async dispose() {
      await Promise.all([...briefs.keys()].map((id) => send("SessionEnd", id)));
    },
  };
}
