"""What the model has after Claude Code's own summary: pins, and what the summary lacks."""

from rig import wait
from rig.mocks.server import Reply

from .case import BRIEF, FIRST_STEP, RULE, ClaudeCase, bash

PIN = "Keep every public name as it is."
TASK = "Count the exports."
# A short message is repeated even if the summary has it.
OTHER_RULE = "Write each date in the customer's own time zone. " * 3 + "Never use the server's."


class Pins(ClaudeCase):
    def setUp(self):
        super().setUp()
        self.commit_plan()
        self.session = self.claude.open()
        self.session.turn(RULE, bash(f"planpin pin '{PIN}'"))

    def test_a_pin_opens_the_brief_until_it_is_revoked(self):
        self.session.compact()
        self.session.turn("What is next?")
        brief = self.mock.sent().partition(BRIEF)[2]
        self.assertLess(brief.index(PIN), brief.index(FIRST_STEP))

        self.lab.planpin("unpin", "1")
        self.session.turn("Go on.")
        self.assertIn("has revoked", self.mock.sent())
        self.session.compact()
        self.session.turn("And now?")
        self.assertNotIn(PIN, self.mock.sent().partition(BRIEF)[2])

    def test_a_subagent_gets_it(self):
        def of_subagent():
            return [it.text for it in self.mock.requests() if RULE not in it.text]

        self.mock.script = [Reply(tool="Agent", arguments={"description": "Count", "prompt": TASK})]
        self.session.submit("Delegate.")
        wait.until(of_subagent, lambda: "the subagent made no request")
        self.assertIn(TASK, of_subagent()[0])
        self.assertIn(PIN, of_subagent()[0])


class Summary(ClaudeCase):
    def test_the_brief_adds_only_the_words_that_the_summary_lacks(self):
        session = self.claude.open()
        session.turn(RULE)
        session.turn(OTHER_RULE)
        session.turn("Go on.")
        self.mock.summary = f"The user said: {OTHER_RULE}"
        session.compact()
        session.turn("What is next?")
        brief = self.mock.sent().partition(BRIEF)[2]
        self.assertIn(RULE, brief)
        self.assertNotIn(OTHER_RULE, brief)


class JobBeside(ClaudeCase):
    def test_commands_mean_the_persons_session(self):
        self.claude.open().turn(RULE)
        self.claude.ask(TASK)

        def handoff():
            return self.lab.planpin("handoff").stdout

        wait.until(lambda: RULE in handoff(), handoff)
        self.assertNotIn(TASK, handoff())
