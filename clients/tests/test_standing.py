"""Where a handoff says that the work stands, after work that the main agent did not do itself."""

import re

from rig import wait
from rig.mocks.server import Reply

from .case import RULE, ClaudeCase, bash

CHECK = "sh check | tail"
FAILS, PASSES = "echo '1 failed, 2 passed'\n", "echo '3 passed'\n"
SUBAGENT = {"description": "Mend the check", "prompt": "Mend it.", "run_in_background": True}


class Standing(ClaudeCase):
    def setUp(self):
        super().setUp()
        self.lab.write("check", FAILS)
        self.session = self.claude.open()
        self.session.turn(RULE, bash(CHECK))
        self.handoff_with('FAILED "1 failed, 2 passed"')
        self.lab.write("check", PASSES)

    def handoff_with(self, text):
        """The handoff once it holds `text`, since the transcript lags."""

        def handoff():
            return self.lab.planpin("handoff").stdout

        wait.until(lambda: text in handoff(), handoff)
        return handoff()

    def test_the_users_run_replaces_a_failure(self):
        # The client draws the "!" in place of its prompt, so the pattern gets an alternative.
        self.session.submit(f"!{CHECK}", after=re.escape(f"! {CHECK}") + "|")
        self.assertNotIn("FAILED", self.handoff_with('"3 passed"'))

    def test_a_subagent_is_pending_until_it_ends_and_then_its_run_counts(self):
        # The two agents ask for their next replies in either order.
        def step(request):
            waits = bash(f"until [ -e go ]; do sleep 0.1; done; {CHECK}")
            return Reply("Started.") if RULE in request.text else waits

        self.mock.script += [Reply(tool="Agent", arguments=SUBAGENT), step, step]
        self.session.submit("Mend it in the background.")
        self.handoff_with("Agent(Mend the check) (started in the background)")
        wait.until(lambda: not self.mock.script, lambda: "an agent never asked for its reply")
        self.mock.script.append(Reply("It was a typo."))
        self.lab.write("go", "")
        handoff = self.handoff_with("| It was a typo.")
        self.assertIn("run by a subagent", handoff)
        self.assertNotRegex(handoff, "FAILED|started in the background")

    def test_a_fork_of_a_compacted_session_has_the_summary(self):
        self.session.compact()
        self.session.exit()
        fork = self.claude.ask("continue", "--continue", "--fork-session")
        self.assertIn(self.mock.summary, self.lab.planpin("handoff", "--session", fork).stdout)
