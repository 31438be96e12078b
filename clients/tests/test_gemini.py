"""The brief in Gemini CLI, which has no event for a finished compression."""

from rig.agents.gemini import FULL, Gemini
from rig.mocks.server import Reply

from .case import FIRST_STEP, NEW_STEP, Case, plan

RULE = "Never touch the schema."
READ = Reply(tool="read_file", arguments={"file_path": "README.md"})


class InGemini(Case):
    def setUp(self):
        super().setUp()
        self.gemini = Gemini(self.lab)
        self.mock = self.gemini.mock
        self.lab.install("--agent", "gemini")
        self.commit_plan()

    def test_the_first_request_holds_the_brief_and_later_ones_no_other(self):
        self.mock.script = [READ, READ]
        self.gemini.ask("What is next?")
        for index in 0, 2:
            self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent(index)))

    def test_a_resume_still_has_its_brief_and_is_told_what_changed(self):
        self.gemini.ask("Have a look around.")
        self.lab.write("PLAN.md", plan(NEW_STEP))
        self.gemini.ask("Go on.", "--resume", "latest")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))
        self.assertIn(f"+ - [ ] {NEW_STEP}", self.mock.sent())

    def test_a_resume_keeps_the_prompts_of_headless_runs(self):
        self.gemini.ask("Have a look around.")
        self.gemini.ask("Read the manual.", "--resume", "latest")
        self.gemini.ask("Go on.", "--resume", "latest")
        self.assertIn("Have a look around.", self.mock.sent())
        self.assertIn("Read the manual.", self.mock.sent())

    def test_the_first_tool_after_an_automatic_compression_brings_the_brief_once(self):
        session = self.gemini.open()
        session.turn("Have a look around.", tokens=FULL)
        session.turn("Go on.", READ, READ)
        for index in -2, -1:
            self.assertIn(self.mock.summary, self.mock.sent(index))
            self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent(index)))

    def test_the_prompt_after_compress_brings_the_brief(self):
        session = self.gemini.open()
        session.turn("Have a look around.")
        self.lab.write("PLAN.md", plan(NEW_STEP))
        session.compress()
        session.turn("Go on.")
        self.assertIn(self.mock.summary, self.mock.sent())
        self.assertIn(NEW_STEP, self.pinned_plan(self.mock.sent()))

    def test_the_prompt_after_clear_brings_the_brief(self):
        session = self.gemini.open()
        session.turn("Have a look around.")
        session.clear()
        session.turn("Go on.")
        self.assertNotIn("Have a look around.", self.mock.sent())
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))

    def test_the_users_rule_survives_a_compression(self):
        session = self.gemini.open()
        session.turn(RULE, READ)
        session.turn("Have a look around.")
        session.compress()
        session.turn("Go on.")
        self.assertIn(self.mock.summary, self.mock.sent())
        self.assertEqual(self.mock.sent().count(RULE), 1)
        self.assertIn(RULE, self.mock.sent().partition("planpin-words")[2])
        handoff = self.lab.planpin("handoff").stdout
        self.assertEqual(handoff.count("\nUser ["), 3, handoff)
        self.assertIn("#1 read_file README.md", handoff)

    def test_a_pin_from_its_shell_reaches_the_session(self):
        pin = {"command": "planpin pin 'Keep the rows narrow.'"}
        self.mock.script = [Reply(tool="run_shell_command", arguments=pin)]
        self.gemini.ask("Pin the rule.", "--yolo")
        self.assertIn("has pinned this rule", self.mock.sent())
