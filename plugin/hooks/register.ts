// A bridge between Claude Code and planpin. It passes events on and returns what comes back, and
// every decision is planpin's. Where there is no usable answer, the client goes on as it would have.

import type { EngineInterface, Register, SessionMessage, Timer, ToolSpec } from "claude-code";
import { PLANPIN, SHIM } from "./programs.ts";

/** What `planpin-hook --mod` prints. A field is absent where planpin has nothing to say. */
type Answer = {
  /** The conversation after a compaction: `text`, then the messages from index `keepFrom` on. */
  conversation?: { text: string; keepFrom: number };
  /** Why nothing is to be compacted. */
  skip?: string;
  /** The word after `/compact` was for planpin, and is no instruction for a summary. */
  dropsInstructions?: boolean;
  /** Context for the model, in place of the entry that starts with `replaces`. */
  context?: { texts: string[]; replaces: string };
  tool?: ToolSpec;
  /** For the user, once. `{ms}` stands for the time taken. */
  message?: string;
  /** For the user, above the input box. */
  banner?: string;
  /** When to ask for the banner again, in Unix milliseconds. */
  askAgainAt?: number;
};

/** Longer than the shim's wait for the daemon and an ordinary one-shot answer together. */
const SHIM_TIMEOUT_MS = 5_000;
const COMMAND_TIMEOUT_MS = 20_000;
/** A timer stands still while the machine sleeps, so a long wait looks at the clock this often. */
const CLOCK_CHECK_MS = 15_000;
/** The client draws the kept messages again within this, and a message is to come below them. */
const REDRAW_MS = 300;
/** How the text of an instant compaction starts. */
const SUPPLIED = /^planpin compacted this conversation/;
const COMMANDS = /^planpin:(status|handoff|pin)$/;

let isInteractive = false;
let banner: string | undefined;
let timer: Timer | undefined;
/** The client takes no tool before it has bound a session, which may follow the first start. */
let waitingTool: ToolSpec | undefined;

export const register: Register = (on) => {
  on("session.start", async ($, e, next) => {
    isInteractive = e.isInteractive;
    await registerTool($);
    return next(e);
  });

  on("session.compact", async ($, e, next) => {
    const began = Date.now();
    const answer = await ask($, "ModCompact", {
      agent_id: e.agentId,
      trigger: e.trigger,
      instructions: e.instructions,
      context_tokens: (await $.session.usage()).context.tokens,
      messages: e.messages.map(outline),
    });
    if (typeof answer.message === "string") {
      const message = answer.message.replace("{ms}", String(Date.now() - began));
      $.clock.after(REDRAW_MS, () => $.ui.log(message));
    }
    if (typeof answer.skip === "string") {
      return { skip: answer.skip };
    }
    const { text, keepFrom } = answer.conversation ?? {};
    if (typeof text === "string" && SUPPLIED.test(text) && Number.isInteger(keepFrom)) {
      return { messages: [{ role: "user", text, toolUses: [] }, ...e.messages.slice(keepFrom)] };
    }
    return next(answer.dropsInstructions ? { ...e, instructions: undefined } : e);
  });

  on("classic.SessionStart", async ($, e, next) => {
    const result = await next(e);
    if (e.agent_id !== undefined) {
      return result;
    }
    const answer = await ask($, "ModStart", { source: e.source });
    show($, answer);
    if (typeof answer.tool?.name === "string") {
      waitingTool = answer.tool;
      await registerTool($);
    }
    if (!Array.isArray(answer.context?.texts)) {
      return result;
    }
    const { texts, replaces } = answer.context;
    const others = (result.additionalContext ?? []).filter((text) => !text.startsWith(replaces));
    return { ...result, additionalContext: [...others, ...texts] };
  });

  on("tool.call", { tool: "mcp__planpin__recall" }, async ($, e) => {
    const { call } = e as { call?: unknown };
    return { result: await run($, ["recall", `--call=${call}`]) };
  });

  on("command.run", { command: "planpin:status" }, async ($) => ({
    text: await run($, ["status"]),
    isTextDisplayOnly: true,
  }));

  on("command.run", { command: "planpin:handoff" }, async ($) => ({
    text: await run($, ["handoff", "--next", "--quiet"]),
    isTextDisplayOnly: true,
  }));

  on("command.run", { command: "planpin:pin" }, async ($, e) => ({
    text: await run($, e.args.trim() === "" ? ["pin"] : ["pin", "--", e.args]),
    isTextDisplayOnly: true,
  }));

  on("turn.start", ($, e, next) => {
    if (e.agentId === undefined) {
      show($, {});
    }
    return next(e);
  });

  on("session.measure", { changed: "promptCache" }, ($, e, next) => {
    if (isInteractive && e.promptCache?.expiresAt !== undefined) {
      show($, { askAgainAt: e.promptCache.expiresAt });
    }
    return next(e);
  });

  on("ui.render", { component: "AbovePrompt" }, ($, e, next) => {
    if (banner === undefined || e.props.hasSurvey || e.props.isWorking) {
      return next(e);
    }
    return $.ui.resolve(e).Text({ color: "warning", children: banner });
  });

  // The client would draw the supplied text as if the user had typed it.
  on("ui.render", { component: "UserMessage", props: { text: SUPPLIED } }, ($, e, next) => {
    if (e.props.isExpanded) {
      return next(e);
    }
    const { Box, Text } = $.ui.resolve(e);
    const firstLine = e.props.text.split("\n", 1)[0];
    return Box({ marginTop: 1, children: Text({ dimColor: true, children: firstLine }) });
  });

  // The client would read a command's output as Markdown, which loses its columns.
  on("ui.render", { component: "CommandOutput", props: { command: COMMANDS } }, ($, e) => {
    const { Box, Text } = $.ui.resolve(e);
    const text = e.props.text.replace(/^planpin: /, "");
    return Box({ paddingLeft: 2, children: Text({ children: text }) });
  });
};

async function registerTool($: EngineInterface): Promise<void> {
  if (waitingTool === undefined) {
    return;
  }
  try {
    await $.tool.register(waitingTool);
    waitingTool = undefined;
  } catch (error) {
    $.ui.log(`the tool is not registered yet: ${error}`, { to: "debug" });
  }
}

/** Sends an event to the shim. On any fault the answer is empty. */
async function ask($: EngineInterface, event: string, fields: object): Promise<Answer> {
  try {
    const [cwd, env] = await Promise.all([$.session.cwd(), variables($)]);
    // The shim looks for the event's name and the folder at the start of its input.
    const head = { hook_event_name: event, session_id: env.CLAUDE_CODE_SESSION_ID, cwd };
    const stdin = JSON.stringify({ ...head, ...fields });
    const result = await $.process.run([SHIM, "--mod"], { stdin, env, timeoutMs: SHIM_TIMEOUT_MS });
    return result.exitCode === 0 && result.stdout !== "" ? { ...JSON.parse(result.stdout) } : {};
  } catch (error) {
    $.ui.log(`no answer to ${event}: ${error}`, { to: "debug" });
    return {};
  }
}

/** Runs a `planpin` command for this session, and gives all that it printed. */
async function run($: EngineInterface, args: string[]): Promise<string> {
  try {
    const options = { env: await variables($), timeoutMs: COMMAND_TIMEOUT_MS };
    const { stdout, stderr } = await $.process.run([PLANPIN, ...args], options);
    return (stdout + stderr).trimEnd();
  } catch (error) {
    return `Could not run ${PLANPIN}: ${error}. \`planpin doctor\` checks the setup.`;
  }
}

/** Those of a hook's variables that planpin needs from the mod. */
async function variables($: EngineInterface) {
  const [id, root] = await Promise.all([$.session.id(), $.session.root()]);
  return { CLAUDE_CODE_SESSION_ID: id, CLAUDE_PROJECT_DIR: root };
}

/** A message's size and links, without its words. */
function outline(message: SessionMessage) {
  const results = message.toolResults ?? [];
  const texts = [
    message.text,
    ...message.toolUses.map((use) => JSON.stringify(use.input)),
    ...results.map((result) => result.text),
  ];
  return {
    id: message.handle,
    role: message.role,
    length: texts.reduce((sum, text) => sum + text.length, 0),
    calls: message.toolUses.map((use) => use.tool_use_id),
    results: results.map((result) => result.tool_use_id),
  };
}

/** Draws the answer's banner, or none, and asks again when the answer says to. */
function show($: EngineInterface, answer: Answer): void {
  const wanted = typeof answer.banner === "string" ? answer.banner : undefined;
  if (banner !== wanted) {
    banner = wanted;
    $.ui.invalidate("ui.render");
  }
  timer?.cancel();
  timer = undefined;
  if (typeof answer.askAgainAt === "number") {
    askAt($, answer.askAgainAt);
  }
}

function askAt($: EngineInterface, at: number): void {
  const own = $.clock.after(Math.min(Math.max(at - Date.now(), 0), CLOCK_CHECK_MS), async () => {
    if (Date.now() < at) {
      askAt($, at);
      return;
    }
    const answer = await ask($, "ModIdle", {});
    // A turn may have begun meanwhile.
    if (timer === own) {
      show($, answer);
    }
  });
  timer = own;
}
