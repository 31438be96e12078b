"""What `init`, `install` and `doctor` do for the real clients, older ones included."""

from rig.agents.codex import Codex

from .case import FIRST_STEP, RULE, Case, ClaudeCase

OUR_LINES = "more than three steps"


class Instructions(ClaudeCase):
    def check(self):
        self.lab.planpin("init")
        self.claude.ask("What is next?")
        self.assertEqual(self.mock.sent().count(RULE), 1)
        self.assertEqual(self.mock.sent().count(OUR_LINES), 1)

    def test_agents_md_still_reaches_the_model(self):
        self.lab.write("AGENTS.md", RULE)
        self.check()

    def test_a_parent_folders_agents_md_still_reaches_the_model(self):
        self.lab.write("../AGENTS.md", RULE)
        self.check()

    def test_an_imported_file_brings_our_lines_once(self):
        self.lab.write("AGENTS.md", RULE)
        self.lab.write(".claude/CLAUDE.md", "@../AGENTS.md\n")
        self.check()


class InstructionsInCodex(Case):
    def test_it_gets_our_lines(self):
        codex = Codex(self.lab)
        self.lab.write("AGENTS.md", RULE)
        self.lab.planpin("init")
        codex.ask("What is next?")
        self.assertIn(OUR_LINES, codex.mock.sent())


class OlderClient(ClaudeCase):
    installed = False

    def setUp(self):
        super().setUp()
        self.commit_plan()

    def test_it_starts_with_no_warning_and_is_briefed(self):
        self.lab.use_claude("2.1.248")
        self.lab.install()
        self.claude.open().turn("What is next?")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))
        self.assertIn("2.1.248", self.lab.planpin("doctor").stdout)

    def test_the_plugin_briefs_it(self):
        self.lab.use_claude("2.1.248")
        self.claude.open("--plugin-dir", self.copy_plugin()).turn("What is next?")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))

    def test_one_that_is_too_old_keeps_its_settings(self):
        self.lab.use_claude("2.1.100")
        settings = self.claude.folder / "settings.json"
        before = settings.read_text()
        result = self.lab.planpin("install", "--no-service", check=False)
        self.assertIn("2.1.100 is too old", result.stderr)
        self.assertEqual(settings.read_text(), before)


class Doctor(ClaudeCase):
    def test_it_finds_the_version_and_the_last_brief(self):
        self.commit_plan()
        self.claude.ask("What is next?")
        report = self.lab.planpin("doctor").stdout
        self.assertIn(self.lab.run("claude", "--version").stdout.split()[0], report)
        self.assertIn("reached the transcript", report)


class Countdown(ClaudeCase):
    installed = False

    def test_the_line_is_redrawn_while_the_session_is_left_alone(self):
        self.lab.install("--status-line")
        self.commit_plan()
        session = self.claude.open()
        session.turn("Have a look around.")
        session.wait_for_pattern(r"cache \d min left")
        # The line is redrawn just after a turn. Only the timer can show a second change.
        for steps in 1, 2:
            self.lab.write("PLAN.md", "".join(f"- [ ] Step {n}\n" for n in range(steps + 1)))
            session.wait_for(f"plan 0/{steps + 1}")
