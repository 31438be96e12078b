"""The plan, the replies and the checks that the tests share."""

import html
import re
import shutil
import unittest
from pathlib import Path

from rig.agents.claude import Claude
from rig.lab import Lab
from rig.mocks.server import Reply

PLUGIN = Path(__file__).resolve().parents[2] / "plugin"
BRIEF = "planpin brief"
GOAL = "Let people export their orders as CSV."
DECISION = "Stream the rows, because some accounts have millions."
FIRST_STEP, NEW_STEP = "Write the header row", "Escape embedded quotes"
RULE = "Never touch the billing tables, they belong to another team."
# Its output is longer than all that an instant compaction keeps as it was.
LONG = "for n in $(seq 500); do echo row $n of the long listing, with some more words; done"


def plan(step=FIRST_STEP):
    return f"""\
# Order export

## Goal

{GOAL}

## Decisions

- {DECISION}

## Steps

- [x] Add the route
- [ ] {step}
- [ ] Document the format
"""


def bash(command="true", tokens=Reply.tokens):
    return Reply(tool="Bash", arguments={"command": command}, tokens=tokens)


def meanwhile(action, reply):
    """A step in which `action` happens while the agent waits for `reply`."""

    def step(_request):
        action()
        return reply

    return step


class Case(unittest.TestCase):
    def setUp(self):
        self.lab = self.enterContext(Lab())

    def commit_plan(self, text=None):
        self.lab.write("PLAN.md", text or plan())
        self.lab.commit("Plan the export")

    def pinned_plan(self, conversation):
        """The plan block of the one brief that `conversation` must hold."""
        self.assertEqual(conversation.count(BRIEF), 1, conversation)
        # Gemini escapes the angle brackets in a hook's text.
        brief = html.unescape(conversation.partition(BRIEF)[2])
        block = re.search(r"<planpin-plan\b.*?</planpin-plan>", brief, re.DOTALL)
        self.assertIsNotNone(block, conversation)
        return block[0]


class ClaudeCase(Case):
    """Claude Code with planpin installed. A hook that fails or times out fails the test."""

    settings = {}
    installed = True

    def setUp(self):
        super().setUp()
        self.claude = Claude(self.lab, {"permissions": {"allow": ["Bash"]}, **self.settings})
        self.mock = self.claude.mock
        if self.installed:
            self.lab.install()

    def copy_plugin(self):
        """The client writes into a plugin that it loads, so it is given a copy."""
        return str(shutil.copytree(PLUGIN, self.lab.tmp / "plugin", dirs_exist_ok=True))

    def tearDown(self):
        attachments = [record.get("attachment", {}) for record in self.claude.records()]
        faults = ("hook_non_blocking_error", "hook_cancelled")
        self.assertEqual([item for item in attachments if item.get("type") in faults], [])
