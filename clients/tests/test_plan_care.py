"""Keeping the agent and its subagents on the plan while they work."""

import os
import time

from rig.agents.claude import FULL
from rig.mocks.server import Reply

from .case import DECISION, FIRST_STEP, GOAL, NEW_STEP, RULE, ClaudeCase, bash, meanwhile, plan

STALE = "commits since"
SUBTASK = "List the columns that an order has."


def edit(file, old, new):
    """The client lets the agent edit only a file that it has read."""
    arguments = {"file_path": str(file), "old_string": old, "new_string": new}
    read = Reply(tool="Read", arguments={"file_path": str(file)})
    return [read, Reply(tool="Edit", arguments=arguments)]


class ChangedPlan(ClaudeCase):
    def setUp(self):
        super().setUp()
        self.commit_plan()

    def change_plan(self):
        self.lab.write("PLAN.md", plan(NEW_STEP))

    def test_a_change_between_turns_arrives_with_the_next_prompt_once(self):
        session = self.claude.open()
        session.turn("Have a look around.")
        self.change_plan()
        session.turn("Go on.", bash())
        session.turn("And on.")
        self.assertEqual([r.text.count(NEW_STEP) for r in self.mock.requests()], [0, 1, 1, 1])

    def test_a_change_during_a_turn_arrives_after_the_next_tool_once(self):
        read = Reply(tool="Read", arguments={"file_path": str(self.lab.project / "README.md")})
        self.mock.script = [meanwhile(self.change_plan, read), bash()]
        self.claude.ask("Go on.")
        self.assertEqual([r.text.count(NEW_STEP) for r in self.mock.requests()], [0, 1, 1])

    def test_the_agents_own_edit_brings_no_notice(self):
        self.mock.script = [*edit(self.lab.project / "PLAN.md", FIRST_STEP, NEW_STEP), bash()]
        self.claude.ask("Go on.", "--permission-mode", "acceptEdits")
        self.assertIn(NEW_STEP, (self.lab.project / "PLAN.md").read_text())
        self.assertEqual(self.mock.sent().count("planpin"), self.mock.sent(0).count("planpin"))

    def test_its_own_edit_by_a_command_that_then_fails_brings_no_notice(self):
        self.mock.script = [bash(f"sed -i 's/{FIRST_STEP}/{NEW_STEP}/' PLAN.md && false"), bash()]
        self.claude.ask("Go on.")
        self.assertIn(NEW_STEP, (self.lab.project / "PLAN.md").read_text())
        self.assertNotIn("planpin notice", self.mock.sent())


class StalePlan(ClaudeCase):
    def setUp(self):
        super().setUp()
        then = int(time.time()) - 3 * 3600
        file = self.lab.write("PLAN.md", plan())
        os.utime(file, (then, then))
        self.lab.run("git", "add", "--all")
        dates = [f"GIT_{who}_DATE={then} +0000" for who in ("AUTHOR", "COMMITTER")]
        self.lab.run("env", *dates, "git", "commit", "--amend", "--reset-author", "--no-edit")

    def test_the_brief_says_so_with_evidence(self):
        for number in range(6):
            self.lab.write(f"part{number}.txt", "work")
            self.lab.commit(f"Add part {number}")
        self.claude.ask("What is next?")
        self.assertIn("last changed 3 h ago; 6 commits since", self.mock.sent(0))

    def test_a_long_turn_gets_one_notice(self):
        commit = "touch part{0}.txt && git add . && git commit -qm 'Add part {0}'"
        self.mock.script = [bash(commit.format(number)) for number in range(7)]
        self.claude.ask("Go on.")
        notices = [request.text.count(STALE) for request in self.mock.requests()]
        self.assertEqual(notices[:3], [0, 0, 0])
        self.assertEqual(notices[-1], 1)


class Subagent(ClaudeCase):
    def run_subagent(self, *steps):
        """The conversations of the subagent's turns."""
        self.commit_plan()
        task = {"description": "List columns", "prompt": SUBTASK, "run_in_background": False}
        self.mock.script = [Reply(tool="Agent", arguments=task), *steps, Reply("Five columns.")]
        self.claude.ask(f"Ask a subagent. {RULE}")
        return [request.text for request in self.mock.requests()[1:-1]]

    def assert_has_only_the_subagent_text(self, conversation):
        self.assertEqual(conversation.count(GOAL), 1, conversation)
        self.assertEqual(conversation.count(DECISION), 1, conversation)
        self.assertNotIn(FIRST_STEP, conversation)
        self.assertNotIn(RULE, conversation)

    def test_it_starts_with_the_goal_and_decisions(self):
        [conversation] = self.run_subagent()
        self.assertIn(SUBTASK, conversation)
        self.assert_has_only_the_subagent_text(conversation)

    def test_it_has_them_again_after_its_own_compaction(self):
        conversation = self.run_subagent(bash(), bash(tokens=FULL))[-1]
        self.assertIn(self.mock.summary, conversation)
        self.assert_has_only_the_subagent_text(conversation)
        # The parent has not been compacted, so it has no summary.
        self.assertNotIn(self.mock.summary, self.lab.planpin("summary", check=False).stdout)


class Init(ClaudeCase):
    def test_an_unattended_run_ticks_a_step_in_a_new_plan(self):
        self.lab.planpin("init")
        file = self.lab.project / "PLAN.md"
        step = next(line for line in file.read_text().splitlines() if line.startswith("- [ ]"))
        ticked = step.replace("[ ]", "[x]")
        self.mock.script = edit(file, step, ticked)
        self.claude.ask("Do the first step.", "--permission-mode", "acceptEdits")
        self.assertIn("a template that has not been filled in", self.mock.sent(0))
        self.assertIn(ticked, file.read_text())
