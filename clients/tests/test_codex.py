"""The brief in Codex."""

from rig.agents.codex import FULL, Codex
from rig.mocks.server import Reply

from .case import BRIEF, FIRST_STEP, NEW_STEP, Case, meanwhile, plan

RULE = "Never touch the schema."


class InCodex(Case):
    def setUp(self):
        super().setUp()
        self.codex = Codex(self.lab)
        self.mock = self.codex.mock
        self.lab.install("--agent", "codex")
        self.codex.approve_hooks()

    def test_the_first_request_holds_the_brief(self):
        self.commit_plan()
        self.assertIn("SessionStart Completed", self.codex.ask("What is next?"))
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent(0)))

    def test_the_request_after_a_compaction_holds_the_plan_as_it_is_now(self):
        self.commit_plan()
        call = Reply(tool="exec_command", arguments={"cmd": "true"}, tokens=FULL)
        self.mock.script = [meanwhile(lambda: self.lab.write("PLAN.md", plan(NEW_STEP)), call)]
        self.codex.ask("Go on.")
        self.assertIn(self.mock.summary, self.mock.sent())
        self.assertIn(NEW_STEP, self.pinned_plan(self.mock.sent()))

    def test_a_resume_does_not_repeat_the_brief_that_codex_still_holds(self):
        self.commit_plan()
        self.codex.ask("Have a look around.")
        self.codex.ask("resume", "--last", "Go on.")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))

    def test_a_long_plan_in_wide_characters_is_not_cut(self):
        # Codex limits a hook's text in bytes, and each of these characters takes three.
        steps = "".join(f"- [ ] {number}. {'注文を書き出す' * 6}\n" for number in range(300))
        self.commit_plan(plan() + steps)
        self.codex.ask("What is next?")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))
        self.assertNotIn("tokens truncated", self.mock.sent())

    def test_the_users_rule_survives_a_compaction_and_is_not_repeated(self):
        self.commit_plan()
        self.mock.script = [Reply(tool="exec_command", arguments={"cmd": "true"}, tokens=FULL)]
        self.codex.ask(RULE)
        self.assertIn(self.mock.summary, self.mock.sent())
        self.assertEqual(self.mock.sent().count(RULE), 1)

    def test_a_rule_that_a_compaction_drops_is_given_back(self):
        self.commit_plan()
        self.codex.ask(RULE)
        self.codex.ask("resume", "--last", "Read this. " + "The rows are wide. " * 5_000)
        self.mock.script = [Reply(tool="exec_command", arguments={"cmd": "true"}, tokens=FULL)]
        self.codex.ask("resume", "--last", "Go on.")
        self.assertIn(self.mock.summary, self.mock.sent())
        self.assertEqual(self.mock.sent().count(RULE), 1)
        self.assertIn(RULE, self.mock.sent().partition("<planpin-words>")[2])

    def test_every_hook_runs_and_a_change_to_the_plan_is_told_after_a_tool(self):
        self.commit_plan()
        call = Reply(tool="exec_command", arguments={"cmd": "echo wide rows"})
        self.mock.script = [meanwhile(lambda: self.lab.write("PLAN.md", plan(NEW_STEP)), call)]
        progress = self.codex.ask(RULE)
        self.assertIn(f"+ - [ ] {NEW_STEP}", self.mock.sent())
        self.assertNotRegex(progress, "Failed|clamping")
        handoff = self.lab.planpin("handoff").stdout
        self.assertIn(RULE, handoff)
        self.assertIn("#1 $ echo wide rows", handoff)

    def test_a_command_in_its_shell_knows_its_session(self):
        self.commit_plan()
        self.mock.script = [
            Reply(tool="exec_command", arguments={"cmd": "echo is:$CODEX_THREAD_ID"})
        ]
        self.codex.ask("Go on.")
        session = self.mock.sent().rpartition("is:")[2][:36]
        self.assertIn(f"Session: {session}", self.lab.planpin("handoff").stdout)

    def test_its_work_is_in_the_reports_with_no_other_agents_prices(self):
        self.commit_plan()
        self.codex.ask(RULE)
        for command in ("recall", "schema"), ("log", "--since", "12h"), ("status", "--all"):
            self.assertIn(RULE, self.lab.planpin(*command).stdout)
        self.assertNotIn("cache", self.lab.planpin("status").stdout)

    def test_a_pin_is_in_the_request_after_a_compaction(self):
        self.commit_plan()
        self.codex.ask("Have a look around.")
        self.lab.planpin("pin", RULE)
        self.mock.script = [Reply(tool="exec_command", arguments={"cmd": "true"}, tokens=FULL)]
        self.codex.ask("resume", "--last", "Go on.")
        self.assertIn(RULE, self.mock.sent().partition(BRIEF)[2])
