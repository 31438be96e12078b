"""The user's words across compactions, and the opt-in ways to hand over instead."""

import json

from rig import wait
from rig.agents.claude import FULL
from rig.mocks.server import Reply

from .case import BRIEF, FIRST_STEP, RULE, ClaudeCase, bash

# The client gives up on a context that fills again within three replies of a compaction.
FILL_CONTEXT = [bash(), bash(), bash(), bash(), bash(tokens=FULL)]


def wait_for_a_stored_reply(claude):
    wait.until(
        lambda: any(record["type"] == "assistant" for record in claude.records()),
        lambda: "the reply never reached the transcript",
    )


class Words(ClaudeCase):
    def test_a_spoken_rule_outlives_five_automatic_compactions(self):
        self.commit_plan()
        self.mock.script = FILL_CONTEXT * 5
        self.claude.ask(RULE)
        self.assertEqual(len(self.mock.requests("summary")), 5)
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))
        before, _, brief = self.mock.sent().partition(BRIEF)
        self.assertNotIn(RULE, before)
        self.assertIn(RULE, brief)

    def test_a_short_prompt_is_quoted_once_after_compact(self):
        session = self.claude.open()
        session.turn("Have a look around.")
        session.compact()
        session.turn("Go on.")
        brief = self.mock.sent().partition(BRIEF)[2]
        self.assertEqual(brief.count("Have a look around."), 1, brief)

    def test_the_summariser_is_asked_to_keep_decisions_and_its_summary_is_saved(self):
        self.mock.script = list(FILL_CONTEXT)
        self.claude.ask(RULE)
        [request] = self.mock.requests("summary")
        self.assertIn("rejected", request.text.partition("Additional Instructions")[2])
        self.assertIn(self.mock.summary, self.lab.planpin("summary").stdout)


class Blocking(ClaudeCase):
    def setUp(self):
        super().setUp()
        self.commit_plan()
        self.lab.configure("[handoff]\nblock = true\n")

    def blocked_session(self):
        session = self.claude.open()
        session.turn(RULE)
        session.submit("/compact")
        self.assertIn("/clear to continue from it", session.wait_for("Compaction blocked"))
        self.assertEqual(self.mock.requests("summary"), [])
        return session

    def test_an_unattended_run_is_never_blocked(self):
        self.mock.script = list(FILL_CONTEXT)
        self.claude.ask(RULE)
        self.assertIn(self.mock.summary, self.mock.sent(len(FILL_CONTEXT)))

    def test_clear_after_a_blocked_compact_continues_from_the_handoff(self):
        session = self.blocked_session()
        session.clear()
        self.assertRegex(session.turn("Go on."), r"SessionStart:clear says: .*handoff")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))
        self.assertIn(RULE, self.mock.sent())
        self.assertNotIn("Incomplete", self.mock.sent().partition(BRIEF)[2])
        self.assertEqual(self.mock.requests("summary"), [])

    def test_a_second_compact_goes_through(self):
        self.blocked_session().compact()
        self.assertEqual(len(self.mock.requests("summary")), 1)

    def test_an_automatic_compaction_goes_through(self):
        # Unless the window is given, the client may raise it instead of compacting.
        session = self.claude.open("--autocompact", "400k")
        session.turn(RULE, tokens=360_000)
        wait_for_a_stored_reply(self.claude)
        session.turn("Work.", bash(tokens=370_000))
        self.assertEqual(len(self.mock.requests("summary")), 1)
        self.assertIn(RULE, self.mock.sent().partition(BRIEF)[2])


class Precomputed(ClaudeCase):
    """The client prepares a summary well before it needs one."""

    def precomputed_session(self):
        self.commit_plan()
        file = self.claude.folder / ".claude.json"
        flags = {"tengu_sepia_moth": True, "tengu_amber_packet": True}
        cached = {"cachedFeatureFlags": flags, "cachedGrowthBookFeatures": flags}
        file.write_text(json.dumps(json.loads(file.read_text()) | cached))
        self.lab.env["CLAUDE_CODE_GB_DISK_CACHE_WHEN_TELEMETRY_OFF"] = "1"
        session = self.claude.open("--autocompact", "400k")
        session.turn(RULE, bash(), tokens=300_000)
        wait_for_a_stored_reply(self.claude)
        session.turn("Work.", bash(tokens=360_000), bash(tokens=361_000), tokens=362_000)
        wait.until(lambda: self.mock.requests("summary"), lambda: "no summary was precomputed")
        session.turn("Work on.", tokens=363_000)
        self.assertNotIn(self.mock.summary, self.mock.sent())
        return session

    def assert_one_summary_was_paid_for(self):
        self.assertIn(self.mock.summary, self.mock.sent())
        self.assertEqual(len(self.mock.requests("summary")), 1)

    def test_compact_uses_it(self):
        session = self.precomputed_session()
        session.compact()
        session.turn("Go on.")
        self.assert_one_summary_was_paid_for()

    def test_an_automatic_compaction_uses_it_with_our_instructions(self):
        self.precomputed_session().turn("Go on.", bash(tokens=368_000))
        self.assert_one_summary_was_paid_for()
        self.assertIn("options that were rejected", self.mock.requests("summary")[0].text)

    def test_it_is_not_blocked_and_compact_still_is(self):
        self.lab.configure("[handoff]\nblock = true\n")
        session = self.precomputed_session()
        session.submit("/compact")
        session.wait_for("Compaction blocked")


class ModelWritten(ClaudeCase):
    def test_the_model_gets_the_conversation_and_no_mentioned_file(self):
        self.lab.configure("[handoff]\nmodel = true\n")
        private = self.lab.write(self.lab.home / "private.txt", "The safe is behind the clock.")
        # The mention is the agent's, since the client itself reads a file that a prompt mentions.
        self.mock.script = [Reply(f"There may be more in @{private} as well.")]
        self.mock.side = Reply("The model's own account of the work.")
        self.claude.ask(RULE)

        self.assertIn(self.mock.side.text, self.lab.planpin("handoff", "--model").stdout)
        [request] = [request for request in self.mock.requests("side") if RULE in request.text]
        self.assertIn(str(private), request.text)
        self.assertNotIn(private.read_text(), json.dumps(request.body))
        # A child that ran the hooks again would have been briefed.
        self.assertNotIn(BRIEF, request.text)
