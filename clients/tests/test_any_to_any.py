"""One task, carried from agent to agent, to another clone and around a loop."""

import html
import shutil

from rig.agents import copilot, opencode
from rig.agents.codex import Codex
from rig.agents.gemini import Gemini
from rig.mocks.server import Reply
from rig.terminal import Terminal

from .case import FIRST_STEP, RULE, ClaudeCase, bash
from .test_more_agents import shell

PIN = "Keep the old route working."
FINDING = "The totals are wrong because the cursor skips the last page."
BY_CODEX = "The last page is lost to an off-by-one in fetch_page."
BY_GEMINI = "The fix also needs an index on created_at."
WHOLE = "## The conversation"
LIMIT = Reply("This request would exceed your rate limit.", status=429)


def long_talk():
    """Makes a handoff several times as long as any agent's usual limit on a hook."""
    return " ".join(f"Point {number} is 注文 {number * 7919}." for number in range(1_200))


class AnyToAny(ClaudeCase):
    def setUp(self):
        super().setUp()
        self.lab.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
        self.commit_plan()

    def add(self, name, client):
        agent = client(self.lab)
        self.lab.install("--agent", name)
        if name == "codex":
            agent.approve_hooks()
        return agent

    def hand_to(self, name, *arguments):
        self.lab.planpin("start", "--agent", name, "--handoff", "--", *arguments)

    def assert_holds(self, request, *texts):
        for text in texts:
            self.assertIn(text, html.unescape(request))

    def offer_a_long_handoff(self):
        self.mock.script = [Reply(FINDING)]
        self.claude.ask(f"{RULE} {long_talk()}")
        self.lab.planpin("pin", PIN)
        handoff = self.lab.planpin("handoff", "--next").stdout
        self.assertGreater(len(handoff), 20_000)
        return handoff[handoff.index(WHOLE) :].strip()

    def test_a_task_goes_from_claude_at_its_limit_to_codex_to_gemini_and_back(self):
        codex, gemini = self.add("codex", Codex), self.add("gemini", Gemini)
        session = self.claude.open()
        self.mock.script = [bash(), Reply(FINDING)]
        session.submit(f"Find out why the totals are wrong. {RULE}")
        session.wait_for_end(FINDING)
        self.mock.script = [LIMIT]
        session.submit("Now fix it.")
        session.wait_for("429")

        codex.mock.script = [Reply(BY_CODEX)]
        self.hand_to("codex", "exec", "Carry on in Codex.")
        self.assert_holds(codex.mock.sent(0), RULE, FINDING, "Now fix it.", WHOLE)
        self.assertIn(FIRST_STEP, self.pinned_plan(codex.mock.sent(0)))
        for message in codex.mock.requests()[0].body["input"]:
            self.assertFalse(message.get("role") == "user" and RULE in str(message), message)

        gemini.mock.script = [Reply(BY_GEMINI)]
        self.hand_to("gemini", "-p", "Carry on in Gemini.")
        self.assert_holds(gemini.mock.sent(0), RULE, FINDING, BY_CODEX, WHOLE)
        self.assertIn(FIRST_STEP, self.pinned_plan(gemini.mock.sent(0)))

        before = len(self.mock.requests())
        self.hand_to("claude", "-p", "Carry on in Claude.")
        self.assert_holds(self.mock.sent(before), RULE, BY_GEMINI, "Carry on in Codex.")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent(before)))

        handoff = self.lab.planpin("handoff").stdout
        self.assert_holds(handoff, RULE, FINDING, BY_CODEX, BY_GEMINI)
        self.assertEqual(handoff.count(WHOLE), 1, handoff)
        self.assertNotIn(str(self.lab.root), handoff)

    def test_codex_takes_a_long_handoff_whole(self):
        codex = self.add("codex", Codex)
        conversation = self.offer_a_long_handoff()
        codex.ask("Go on.")
        self.assert_holds(codex.mock.sent(0), conversation, PIN)

    def test_start_opens_codex_in_a_terminal_on_the_handoff(self):
        codex = self.add("codex", Codex)
        with (self.lab.home / ".codex/config.toml").open("a") as config:
            config.write(f'[projects."{self.lab.project}"]\ntrust_level = "trusted"\n')
        self.mock.script, codex.mock.script = [Reply(FINDING)], [Reply(BY_CODEX)]
        self.claude.ask(RULE)
        start = ["planpin", "start", "--agent", "codex", "--handoff", "--", "Go on."]
        Terminal(self.lab, start, input_box="›").wait_for(BY_CODEX)
        self.assert_holds(codex.mock.sent(0), WHOLE, RULE, FINDING)

    def test_gemini_takes_a_long_handoff_whole(self):
        gemini = self.add("gemini", Gemini)
        conversation = self.offer_a_long_handoff()
        gemini.ask("Go on.")
        self.assert_holds(gemini.mock.sent(0), conversation, PIN)

    def test_opencode_takes_it_whole_and_keeps_the_words_through_a_compaction(self):
        self.takes_it_and_compacts(self.add("opencode", opencode.OpenCode), opencode.FULL)

    def test_copilot_takes_it_whole_and_keeps_the_words_through_a_compaction(self):
        self.takes_it_and_compacts(self.add("copilot", copilot.Copilot), copilot.FULL)

    def takes_it_and_compacts(self, agent, full):
        conversation = self.offer_a_long_handoff()
        agent.mock.script = [shell(), shell(tokens=full), shell(), shell(), shell()]
        agent.ask("Go on.")
        self.assert_holds(agent.mock.sent(0), conversation, PIN)
        self.assert_holds(agent.mock.sent(), agent.mock.summary, RULE, FINDING, PIN)
        self.assertNotIn(WHOLE, agent.mock.sent())
        agent.ask("Something else.")
        self.assertNotIn(RULE, agent.mock.sent())

    def test_a_file_carries_the_work_to_another_clone(self):
        self.mock.script = [bash(f"cat {self.lab.project}/README.md"), Reply(FINDING)]
        self.claude.ask(RULE)
        handoff = self.lab.planpin("handoff").stdout
        self.assertNotIn(str(self.lab.root), handoff)
        file = self.lab.write(self.lab.home / "handoff.md", handoff)
        self.lab.project = shutil.copytree(self.lab.project, self.lab.home / "clone")
        self.lab.planpin("start", "--from", str(file), "--", "-p", "Go on.")
        self.assert_holds(self.mock.sent(), 'comes from the file "handoff.md"', RULE, FINDING)

    def test_claude_with_the_mod_takes_a_long_file_whole(self):
        self.lab.install("--instant")
        file = self.lab.write(self.lab.home / "handoff.md", long_talk())
        self.lab.planpin("start", "--from", str(file), "--", "-p", "Go on.")
        self.assert_holds(self.mock.sent(), "comes from the file", long_talk())
        self.assertIn("mcp__planpin__recall", str(self.mock.requests()[-1].body))
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))

    def test_the_iterations_of_a_loop_continue_from_each_other_in_any_agent(self):
        codex, gemini = self.add("codex", Codex), self.add("gemini", Gemini)
        self.lab.env["PLANPIN_LOOP"] = "night"
        self.mock.script, codex.mock.script = [Reply(FINDING)], [Reply(BY_CODEX)]
        self.claude.ask(RULE)
        codex.ask("Do the next step.")
        self.assert_holds(codex.mock.sent(0), RULE, FINDING)
        gemini.mock.script = [Reply(BY_GEMINI)]
        gemini.ask("Do the next step.")
        self.assert_holds(gemini.mock.sent(0), RULE, FINDING, BY_CODEX)
        self.claude.ask("Do the next step.")
        self.assert_holds(self.mock.sent(), RULE, BY_GEMINI)
