"""Claude Code's conventions: the plugin, its commands and the status line."""

from .case import FIRST_STEP, NEW_STEP, RULE, ClaudeCase, bash, plan


class Plugin(ClaudeCase):
    # The commands must get by on the permissions that they declare.
    settings = {"permissions": {}}
    installed = False

    def setUp(self):
        super().setUp()
        self.commit_plan()
        self.plugin = self.copy_plugin()

    def test_it_is_valid(self):
        # The client only warns of an unknown event or a malformed hook, unless it is strict.
        for target in self.plugin, f"{self.plugin}/.claude-plugin/plugin.json":
            result = self.lab.run("claude", "plugin", "validate", "--strict", target)
            self.assertIn("Validation passed", result.stdout)

    def test_it_briefs_with_no_hooks_in_the_settings(self):
        self.claude.ask("What is next?", "--plugin-dir", self.plugin)
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))

    def test_with_hooks_in_the_settings_too_nothing_arrives_twice(self):
        self.lab.install()
        session = self.claude.open("--plugin-dir", self.plugin)
        session.turn("Have a look around.")
        self.lab.write("PLAN.md", plan(NEW_STEP))
        session.turn("Go on.", bash())
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))
        self.assertEqual(self.mock.sent().count(NEW_STEP), 1)

    def test_without_mods_its_status_command_asks_the_model(self):
        self.lab.use_claude("2.1.248")
        self.claude.open("--plugin-dir", self.plugin).turn("/planpin:status")
        report = self.mock.sent().partition("has already run")[2].partition("Show that")[0]
        self.assertIn(FIRST_STEP, report)

    def test_without_mods_its_handoff_command_hands_over_too(self):
        self.lab.use_claude("2.1.248")
        session = self.claude.open("--plugin-dir", self.plugin)
        session.turn(RULE)
        session.turn("/planpin:handoff")
        session.clear()
        session.turn("Go on.")
        self.assertNotIn("/planpin:handoff</command-name>", self.mock.sent())
        self.assertIn(RULE, self.mock.sent())


class StatusLine(ClaudeCase):
    installed = False

    def test_it_shows_progress_context_and_cache(self):
        self.commit_plan()
        self.lab.install("--status-line")
        session = self.claude.open()
        session.wait_for("1/3")
        session.turn("Have a look around.", tokens=200_000)
        screen = session.wait_for_pattern(r"context [1-9]\d%")
        self.assertRegex(screen, r"plan 1/3 · context \d+% · cache \d min left")
