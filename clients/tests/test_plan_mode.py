"""Plans made in Claude Code's plan mode, and the way from one to a fresh session."""

import re

from rig.agents.claude import Session
from rig.mocks.server import Reply

from .case import BRIEF, FIRST_STEP, LONG, ClaudeCase, bash

QUESTION = "Would you like to proceed?"
CHAT = "Design the invoice mailer, and think about carrier pigeons too."
DESIGN_DECISION = "Send through the queue, so that a slow server holds up no request."
DESIGN = f"""\
# Invoice mailer

## Goal

Mail each invoice when it is issued.

## Decisions

- {DESIGN_DECISION}

## Steps

- [ ] Add the job
- [ ] Retry on failure
"""


def write_design(request):
    path = re.search(r"/\S+/plans/[\w-]+\.md", request.text)[0]
    return Reply(tool="Write", arguments={"file_path": path, "content": DESIGN})


class PlanModeCase(ClaudeCase):
    settings = {
        "showClearContextOnPlanAccept": True,
        "env": {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"},
    }

    def propose(self):
        """A session that is asking whether to go ahead with the design."""
        session = self.claude.open(mode="plan")
        self.mock.script = [write_design, Reply(tool="ExitPlanMode")]
        session.submit(CHAT)
        session.wait_for(QUESTION)
        return session

    def approve(self, choice="Yes, manually approve edits"):
        session = self.propose()
        last = session.script()
        session.choose(choice)
        session.wait_for_end(last)
        return session


class Binding(PlanModeCase):
    def setUp(self):
        super().setUp()
        self.commit_plan()

    def plan_after(self, reset, session):
        reset()
        session.turn("What is next?")
        return self.pinned_plan(self.mock.sent())

    def test_an_approved_plan_replaces_the_worktrees_plan(self):
        session = self.approve()
        session.compact()
        session.turn("What is next?")
        # The client restores the plan, so the brief only names it.
        self.assertEqual(self.mock.sent().count(DESIGN_DECISION), 1, self.mock.sent())
        self.assertIn("approved in plan mode", self.mock.sent())
        self.assertNotIn(FIRST_STEP, self.mock.sent())

    def test_an_instant_compaction_gives_it_whole(self):
        session = self.approve()
        session.turn("List the rows.", bash(LONG))
        session.submit("/compact instant")
        session.wait_for("no model call")
        session.turn("What is next?")
        self.assertEqual(self.mock.requests("summary"), [])
        self.assertIn(DESIGN.strip(), self.pinned_plan(self.mock.sent()))
        self.assertNotIn("The client restores", self.mock.sent())

    def test_so_does_one_approved_with_clear_context(self):
        session = self.approve("Yes, clear context")
        self.assertNotIn(CHAT, self.mock.sent())
        self.assertNotIn(FIRST_STEP, self.mock.sent())
        self.assertIn(DESIGN_DECISION, self.plan_after(session.compact, session))
        # The client wrote this message, so it is not among the user's words.
        self.assertNotIn("Implement the following plan", self.mock.sent().partition(BRIEF)[2])

    def test_progress_on_an_approved_plan_is_the_task_lists(self):
        session = self.approve()
        tasks = [{"subject": it, "description": it} for it in ("Queue the mail", "Back off")]
        steps = [Reply(tool="TaskCreate", arguments=task) for task in tasks]
        steps.append(Reply(tool="TaskUpdate", arguments={"taskId": "1", "status": "completed"}))
        session.turn("Begin.", *steps)
        session.compact()
        session.turn("What is next?")
        brief = self.mock.sent().partition(BRIEF)[2]
        self.assertIn("Back off", brief)
        self.assertIn("1 of 2", brief)
        self.assertNotIn("0 of 2", brief)

    def test_an_ordinary_clear_only_names_an_approved_plan(self):
        session = self.approve()
        session.clear()
        session.turn("What is next?")
        [design] = self.claude.folder.glob("plans/*.md")
        self.assertIn(design.name, self.mock.sent())
        self.assertNotIn(DESIGN_DECISION, self.mock.sent())

    def test_a_plan_rejected_with_escape_is_not_bound_by_a_clear(self):
        session = self.propose()
        session.press_until_gone("Escape", QUESTION)
        session.wait_for("Rejected Claude's plan")
        self.assertIn(FIRST_STEP, self.plan_after(session.clear, session))
        self.assertNotIn(DESIGN_DECISION, self.mock.sent())

    def test_a_plan_rejected_with_feedback_is_not_bound_by_a_compaction(self):
        session = self.propose()
        last = session.script()
        session.choose("Tell Claude what to change")
        session.submit("Use no queue.", after=r"❯ \d\.")
        session.wait_for_end(last)
        self.assertIn(FIRST_STEP, self.plan_after(session.compact, session))


class Handover(PlanModeCase):
    def check(self):
        return self.lab.planpin("check", check=False)

    def test_a_design_reaches_a_fresh_session_on_another_model_through_the_plan(self):
        self.approve().exit()
        designer = self.mock.requests()[-1].body["model"]

        unsaved = self.check()
        self.assertEqual(unsaved.returncode, 1)
        self.assertIn("planpin use --save", unsaved.stdout + unsaved.stderr)
        self.lab.planpin("use", "--save")
        uncommitted = self.check()
        self.assertEqual(uncommitted.returncode, 1)
        self.assertIn("commit", uncommitted.stdout + uncommitted.stderr)
        self.lab.commit("Plan the mailer")
        self.lab.planpin("check")

        before = len(self.mock.requests())
        Session(self.claude, ["planpin", "start", "--model", "sonnet"]).turn("Begin.")
        first = self.mock.requests()[before]
        self.assertIn("sonnet", first.body["model"])
        self.assertNotEqual(first.body["model"], designer)
        self.assertIn(DESIGN_DECISION, self.pinned_plan(first.text))
        self.assertNotIn("pigeons", first.text)
