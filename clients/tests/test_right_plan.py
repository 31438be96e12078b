"""Which plan the model is given, and what the user sees of that."""

import os
import time
from datetime import timedelta

from rig.mocks.server import Reply

from .case import DECISION, FIRST_STEP, ClaudeCase, plan

IMPORT = "# Importer\n\nGoal: read the old ledgers.\n\n- [ ] Parse the rows\n"
SEARCH = "# Search\n\nGoal: find any order.\n\n- [ ] Index the titles\n"


class RightPlan(ClaudeCase):
    settings = {"permissions": {"allow": ["Bash", "Write", "Read", "Agent"]}}

    def write_old_plan(self):
        self.lab.write("PLAN.md", plan())
        then = time.time() - timedelta(days=330).total_seconds()
        os.utime(self.lab.project / "PLAN.md", (then, then))

    def writing(self, text):
        path = str(self.lab.project / "PLAN.md")
        read = Reply(tool="Read", arguments={"file_path": path})
        return [read, Reply(tool="Write", arguments={"file_path": path, "content": text})]

    def test_an_old_plan_takes_one_line_and_reaches_no_subagent(self):
        self.write_old_plan()
        task = {"description": "Look", "prompt": "Look around.", "subagent_type": "Explore"}
        self.mock.script = [Reply(tool="Agent", arguments=task)]
        self.claude.ask("Why is the sky blue?")
        requests = self.mock.requests()
        self.assertIn('PLAN.md ("Order export"), last changed 330 days ago.', requests[0].text)
        self.assertGreater(len(requests), 2)
        for request in requests:
            self.assertNotIn(DECISION, request.text)

    def test_a_mention_makes_it_the_sessions_own(self):
        self.write_old_plan()
        session = self.claude.open()
        session.turn("Carry on with @PLAN.md now.")
        session.compact()
        session.turn("What is next?")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))

    def test_the_user_sees_which_plan_is_injected(self):
        self.commit_plan()
        self.claude.open().wait_for("the plan is PLAN.md, 1 of 3 steps done")

    def test_a_roadmap_is_not_advised_for_a_fresh_start(self):
        self.commit_plan()
        self.mock.script = [Reply(tokens=180_000)]
        debugging = self.claude.ask("Why does the login fail?")
        self.claude.backdate(debugging, timedelta(hours=2))
        screen = self.claude.open("--resume", debugging).wait_for("Cheapest")
        self.assertNotIn("fresh on PLAN.md", screen)

    def test_each_of_two_sessions_gets_its_own_plan_back(self):
        first = self.claude.open()
        first.turn("Plan the importer.", *self.writing(IMPORT))
        self.mock.script = self.writing(SEARCH)
        self.claude.ask("Plan the search.")
        self.assertEqual((self.lab.project / "PLAN.md").read_text(), SEARCH)
        first.compact()
        first.wait_for("another session has replaced PLAN.md")
        first.turn("What is next?")
        given = self.pinned_plan(self.mock.sent())
        self.assertIn("Parse the rows", given)
        self.assertNotIn("Index the titles", given)

    def test_a_resumed_session_hears_of_another_branch(self):
        self.commit_plan()
        session = self.claude.ask("Start.")
        self.lab.run("git", "switch", "-qc", "hotfix")
        self.claude.ask("Go on.", "--resume", session)
        self.assertIn("the checkout is now on branch hotfix", self.mock.sent())
