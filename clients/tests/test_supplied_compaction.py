"""A compaction whose text comes from someone's plugin, and not from the model."""

import json

from .case import RULE, ClaudeCase, bash

SUPPLIED = "Text that a plugin wrote in place of the summary."
KEPT = "Now add the header row."
# It keeps the newest turn, which the client then writes to the transcript again.
MODULE = f"""\
export function register(on) {{
  on("session.compact", async ($, e) => {{
    const newest = e.messages.findLastIndex((message) => message.text.includes("{KEPT}"));
    const supplied = {{ role: "user", text: "{SUPPLIED}", toolUses: [] }};
    return {{ messages: [supplied, ...e.messages.slice(newest)] }};
  }});
}}
"""


class SuppliedCompaction(ClaudeCase):
    def test_only_the_users_own_words_are_quoted_and_each_once(self):
        mod = self.claude.folder / "skills/compactor"
        self.lab.write(mod / ".claude-plugin/plugin.json", json.dumps({"name": "compactor"}))
        self.lab.write(mod / "hooks/hooks.json", json.dumps({"modules": ["./register.js"]}))
        self.lab.write(mod / "hooks/register.js", MODULE)
        session = self.claude.open()
        session.turn(RULE)
        session.turn(KEPT, bash("echo header"))
        session.compact()
        session.turn("Go on.")
        self.assertIn(SUPPLIED, self.mock.sent())
        self.assertEqual(self.mock.requests("summary"), [])

        self.assertIn(RULE, self.lab.planpin("handoff").stdout)
        self.assertNotIn(SUPPLIED, self.lab.planpin("recall", "plugin", check=False).stdout)
        self.assertEqual(self.lab.planpin("recall", "header", "row").stdout.count(KEPT), 1)
