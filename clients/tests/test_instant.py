"""Instant compaction, and the summary that remains the last resort."""

import json
import re
from pathlib import Path

from rig import wait
from rig.agents.claude import FULL
from rig.mocks.server import Reply

from .case import BRIEF, FIRST_STEP, LONG, NEW_STEP, RULE, ClaudeCase, bash, plan

LEAD = "planpin compacted this conversation"
FINDING = "The totals are off because refunds are counted twice."
PIN = "Keep the CSV in UTF-8."
SKILL = "Deploy to staging before production."
NESTED = "Amounts in this folder are in cents."
LINE = r"planpin: [\d,]+ → about [\d,]+ tokens in \d+ ms, no model call"


def call(tool, **arguments):
    return Reply(tool=tool, arguments=arguments)


class InstantCase(ClaudeCase):
    settings = {"permissions": {"allow": ["Bash", "Skill", "Agent"]}}
    config = ""

    def setUp(self):
        super().setUp()
        self.lab.configure(self.config)
        self.lab.install("--instant")
        self.lab.write(".claude/skills/deploy/SKILL.md", f"---\ndescription: Deploy\n---\n{SKILL}")
        self.commit_plan()

    def assert_once(self, *texts):
        for text in texts:
            self.assertEqual(self.mock.sent().count(text), 1, f"{text} in:\n{self.mock.sent()}")

    def assert_instant(self):
        self.assertEqual(self.mock.requests("summary"), [])
        self.assert_once(LEAD, BRIEF)

    def assert_summarised(self, times=1):
        self.assertEqual(len(self.mock.requests("summary")), times)
        self.assertNotIn(LEAD, self.mock.sent())
        self.assert_once(self.mock.summary, BRIEF)

    def compact(self, session, argument=""):
        """Waits on the transcript, since the screen still shows earlier compactions."""
        before = len(self.claude.compactions())
        session.submit(f"/compact {argument}".strip())
        wait.until(lambda: len(self.claude.compactions()) > before, session.screen)


class Instant(InstantCase):
    def test_everything_is_there_once_after_five_compactions_and_a_resume(self):
        def check():
            self.assert_instant()
            self.assert_once(FINDING, PIN, FIRST_STEP, SKILL)
            self.assertIn(RULE, self.mock.sent())

        self.mock.script = [call("Skill", skill="deploy"), Reply(FINDING)]
        name = self.claude.ask(RULE)
        session = self.claude.open("--resume", name)
        session.submit(f"/planpin:pin {PIN}")
        session.turn("List the rows.", bash(LONG), tokens=167_000)
        for number in range(5):
            self.compact(session)
            session.turn(f"Go on with part {number}.", tokens=167_000)
            check()
        screen = session.wait_for_pattern(LINE)
        self.assertNotIn("<planpin-", screen)
        session.exit()
        self.claude.ask("And now?", "--resume", name)
        check()
        preview = self.lab.planpin("brief", "--compact", "--session", name).stdout
        for text in LEAD, FINDING, PIN, FIRST_STEP, SKILL:
            self.assertEqual(preview.count(text), 1, preview)
        self.assertEqual(self.lab.planpin("log").stdout.count("manual, instant: 167,000 to"), 5)

    def test_it_restores_what_the_client_restores_after_a_summary(self):
        self.lab.env["ENABLE_TOOL_SEARCH"] = "true"
        self.lab.write("money/CLAUDE.md", NESTED)
        rates = str(self.lab.write("money/rates.txt", "1.2"))
        session = self.claude.open()
        session.turn(
            RULE,
            call("ToolSearch", query="select:WebFetch"),
            call("Read", file_path=rates),
            call("Bash", command="sleep 600", run_in_background=True),
            bash(LONG),
        )
        job = re.search(r"with ID: (\w+)", self.mock.sent())[1]
        session.turn("Now deploy.", call("Skill", skill="deploy"))
        self.compact(session)
        session.turn("Go on.")
        self.assert_instant()
        self.assert_once(NESTED, SKILL, f"{job}.output", "Now deploy.", "money/rates.txt")
        self.assertRegex(self.mock.sent(), r"Tools loaded earlier[^#]*WebFetch")

    def test_in_the_middle_of_an_unattended_turn_the_unread_result_is_kept(self):
        self.mock.script = [bash("echo early-$((1+1))"), bash(LONG), bash(f"{LONG}; echo", FULL)]
        self.claude.ask(RULE)
        self.assert_instant()
        self.assert_once("early-2")
        self.assertIn("not answered yet", self.mock.sent())
        messages = self.mock.requests()[-1].body["messages"]
        blocks = [block for it in messages for block in it["content"] if isinstance(block, dict)]
        [use] = [block for block in blocks if block["type"] == "tool_use"]
        [result] = [block for block in blocks if block["type"] == "tool_result"]
        self.assertEqual(use["id"], result["tool_use_id"])
        self.assertEqual(result["content"].count("of the long listing"), 500)

    def test_a_prompt_that_sets_it_off_is_kept_and_the_plan_is_read_again(self):
        session = self.claude.open()
        session.turn(RULE, bash(), tokens=FULL)
        self.lab.write("PLAN.md", plan(NEW_STEP))
        session.turn("Now the footer.")
        self.assert_instant()
        self.assert_once("Now the footer.")
        self.assertIn(NEW_STEP, self.pinned_plan(self.mock.sent()))

    def test_ten_in_a_row_do_not_grow(self):
        session = self.claude.open()
        session.turn(RULE, bash(LONG))
        for _ in range(10):
            self.compact(session)
        sizes = [record["postTokens"] for record in self.claude.compactions()]
        self.assertEqual(len(set(sizes[1:])), 1, sizes)
        session.turn("Go on.")
        self.assert_instant()

    def test_the_agent_fetches_a_shortened_output_with_no_permission(self):
        self.mock.script = [bash(LONG), bash(tokens=FULL), call("mcp__planpin__recall", call=1)]
        self.claude.ask(RULE)
        self.assert_instant()
        self.assertNotIn("row 250 of", self.mock.sent(-2))
        self.assertIn("row 250 of", self.mock.sent())

    def test_a_subagent_is_left_to_the_client(self):
        task = call("Agent", description="Look", prompt="Look around.", run_in_background=False)
        self.mock.script = [task, bash(), bash(tokens=FULL)]
        self.claude.ask(RULE)
        self.assertEqual(len(self.mock.requests("summary")), 1)
        self.assertFalse(any(LEAD in request.text for request in self.mock.requests()))

    def test_no_summary_is_computed_ahead(self):
        file = self.claude.folder / ".claude.json"
        flags = {"tengu_sepia_moth": True, "tengu_amber_packet": True}
        cached = {"cachedFeatureFlags": flags, "cachedGrowthBookFeatures": flags}
        file.write_text(json.dumps(json.loads(file.read_text()) | cached))
        self.lab.env["CLAUDE_CODE_GB_DISK_CACHE_WHEN_TELEMETRY_OFF"] = "1"
        session = self.claude.open()
        session.turn(RULE, bash(), bash(tokens=340_000), bash(tokens=340_000), tokens=340_000)
        screen = session.turn("Go on.", bash(tokens=FULL))
        self.assert_instant()
        self.assertNotIn("Not compacted", screen)
        # The same sizes do bring one about in the other mode.
        self.lab.configure("")
        session.turn("And on.", bash(tokens=340_000), bash(tokens=340_000), tokens=340_000)
        wait.until(lambda: self.mock.requests("summary"), lambda: "no summary was computed ahead")


class InstantWithoutWords(InstantCase):
    config = "store_words = false\n"

    def test_it_works_and_stores_nothing(self):
        self.mock.script = [bash(LONG), bash(tokens=FULL), call("mcp__planpin__recall", call=1)]
        self.claude.ask(RULE)
        self.assert_instant()
        self.assertIn(RULE, self.mock.sent())
        self.assertIn("row 250 of", self.mock.sent())
        self.lab.planpin("stop")
        files = Path(self.lab.env["XDG_STATE_HOME"]).rglob("*")
        stored = b"".join(file.read_bytes() for file in files if file.is_file())
        self.assertNotRegex(stored, b"billing|long listing")


class InstantWithBlocking(InstantCase):
    config = "[handoff]\nblock = true\n"

    def test_a_bare_compact_is_blocked_once_and_a_choice_is_not(self):
        session = self.claude.open()
        session.turn(RULE)
        session.submit("/compact")
        session.wait_for("/compact again")
        self.compact(session)
        session.turn("Go on.")
        self.assert_instant()
        self.compact(session, "summary")
        session.turn("And on.")
        self.assert_summarised()


class InstantOrSummary(InstantCase):
    def test_the_word_after_the_command_chooses(self):
        session = self.claude.open()
        session.turn(RULE)
        self.compact(session, "Summary")
        self.assertNotIn("Additional Instructions", self.mock.requests("summary")[-1].text)
        session.turn("Go on.")
        self.assert_summarised()

        self.compact(session, "keep the rates")
        self.assertIn("Additional Instructions:\nkeep the", self.mock.requests("summary")[-1].text)
        session.turn("And on.")
        self.assert_summarised(times=2)

        self.lab.configure("")
        self.compact(session, "instant")
        session.turn("And on again.")
        self.assertEqual(len(self.mock.requests("summary")), 2)
        self.assert_once(LEAD, BRIEF)
        self.compact(session)
        session.turn("Last.")
        self.assert_summarised(times=3)

    def test_the_summary_is_used_when_the_words_do_not_fit(self):
        self.lab.configure('[compact]\nmode = "instant"\n[handoff]\nbudget = 4000\n')
        name = self.claude.ask(" ".join(f"Rule {number} holds." for number in range(400)))
        session = self.claude.open("--resume", name)
        session.turn("Go on.", bash(tokens=FULL))
        self.assert_summarised()
        session.wait_for("the model's summary is used, since what was said no longer fits")

    def test_the_summary_is_used_when_a_third_is_out_of_reach(self):
        self.lab.write(".claude/skills/deploy/SKILL.md", "Deploy the next service.\n" * 900)
        self.lab.env["CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"] = "1"
        self.mock.script = [call("Skill", skill="deploy"), bash(), bash(tokens=12_000)]
        self.claude.ask(RULE)
        self.assert_summarised()
        self.assertIn("would not shrink to a third", self.lab.planpin("log").stdout)


class InstantFaults(InstantCase):
    def fill_the_context(self):
        self.mock.script = [bash(), bash(tokens=FULL)]
        self.claude.ask(RULE)

    def test_with_the_shim_missing_hanging_or_printing_junk_the_client_summarises(self):
        shim = self.lab.tmp / "shim"
        programs = self.claude.folder / "skills/planpin/hooks/programs.ts"
        programs.write_text(f'export const SHIM = "{shim}";\nexport const PLANPIN = "planpin";\n')
        faults = [
            None,
            "echo 'not JSON'",
            """echo '{"conversation": {"text": 7}, "context": 7, "tool": 7}'""",
            # planpin gives its answer, and the client never gets it.
            'tee "$0.input" | planpin-hook --mod; grep -q ModCompact "$0.input" && exec sleep 60',
        ]
        for number, fault in enumerate(faults, 1):
            with self.subTest(fault):
                if fault:
                    self.lab.write(shim, f"#!/bin/sh\n{fault}\n").chmod(0o700)
                self.fill_the_context()
                self.assert_summarised(times=number)
                self.assertIn(RULE, self.mock.sent())

    def test_with_the_mod_turned_off_the_client_summarises_and_doctor_says_why(self):
        self.lab.run("claude", "plugin", "disable", "planpin@skills-dir")
        self.fill_the_context()
        self.assert_summarised()
        doctor = self.lab.planpin("doctor", check=False).stdout
        self.assertRegex(doctor, r"FAIL .*instant compaction, but .* turns the planpin plugin off")
        self.assertIn("started without the mod", doctor)

    def test_a_client_with_no_mods_summarises_and_still_loads_the_plugin(self):
        self.lab.use_claude("2.1.248")
        self.lab.install()
        self.assertFalse((self.claude.folder / "skills").exists())
        session = self.claude.open("--plugin-dir", self.copy_plugin())
        session.turn(RULE, bash())
        session.compact()
        session.turn("Go on.")
        self.assert_summarised()
