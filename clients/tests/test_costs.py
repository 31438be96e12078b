"""What the user is told when going on would be costly."""

import re
import time
import uuid
from datetime import UTC, datetime, timedelta

from rig import wait
from rig.mocks.server import Reply

from .case import ClaudeCase

TOKENS = 182_340
CACHE_LIFETIME = timedelta(minutes=5)
# Time for the client to start while the cache is still warm.
START_ALLOWANCE = timedelta(seconds=20)


def messages(screen):
    """The events whose hooks have shown the user a message, other than the plan's name."""
    return re.findall(r"(\S+) says: (?!planpin: the plan is )", screen)


class Costs(ClaudeCase):
    def resume(self, idle):
        self.commit_plan()
        self.mock.script = [Reply(tokens=TOKENS)]
        session = self.claude.ask("Have a look around.")
        self.claude.backdate(session, idle)
        return self.claude.open("--resume", session)

    def test_a_cold_resume_is_warned_of_once_before_the_first_prompt(self):
        session = self.resume(timedelta(minutes=90))
        screen = session.wait_for("SessionStart:resume says:")
        self.assertIn("182,340 tokens", screen)
        self.assertRegex(screen, r"9[01] min")
        self.assertIn("$0.91", screen)
        self.assertEqual(messages(session.turn("Go on.")), ["SessionStart:resume"])
        self.assertNotIn("182,340", self.mock.sent())

    def test_a_warm_resume_is_silent(self):
        self.assertEqual(messages(self.resume(timedelta()).turn("Go on.")), [])

    def test_the_first_prompt_after_the_cache_expires_is_warned_of_once(self):
        session = self.resume(CACHE_LIFETIME - START_ALLOWANCE)
        # Time passing is itself the condition here.
        time.sleep(START_ALLOWANCE.total_seconds() + 1)
        self.assertIn("182,340 tokens", session.turn("Go on.", tokens=TOKENS))
        self.assertEqual(messages(session.turn("And on.")), ["UserPromptSubmit"])

    def test_a_costly_model_switch_gets_a_message(self):
        self.commit_plan()
        session = self.claude.open()
        session.turn("Have a look around.", tokens=300_000)
        session.submit("/model sonnet")
        session.choose("Yes, switch")
        screen = session.wait_for("Set model to")
        self.assertEqual(screen.count("300,000 tokens"), 1, screen)
        self.assertIn("$0.75", screen)
        # The client draws a line break in this event's message as a replacement character.
        self.assertNotIn("\N{REPLACEMENT CHARACTER}", screen)

    def test_a_declined_model_switch_is_neither_priced_nor_recorded(self):
        self.commit_plan()
        session = self.claude.open()
        session.turn("Have a look around.", tokens=300_000)
        session.submit("/model sonnet")
        session.choose("No")
        self.assertNotIn("re-sends", session.turn("Go on.", tokens=300_000))
        self.assertNotIn("sonnet", self.lab.planpin("log").stdout)


class HeldPrompt(ClaudeCase):
    def idle_session(self, *steps):
        """An open session whose cache, by its transcript, expired long ago."""
        self.lab.configure("[cost]\nhold_prompt = true\n")
        identifier = str(uuid.uuid4())
        session = self.claude.open("--session-id", identifier)
        last = session.script(*steps, tokens=TOKENS)
        session.submit("Have a look around.")
        session.wait_for_end(last)
        wait.until(
            lambda: any(it.get("subtype") == "turn_duration" for it in self.claude.records()),
            lambda: "the turn never reached the transcript",
        )
        self.claude.backdate(identifier, timedelta(minutes=90))
        return session

    def test_a_typed_prompt_is_held(self):
        session = self.idle_session()
        session.submit("Go on.")
        session.wait_for("Send the prompt again")
        self.assertEqual(len(self.mock.requests()), 1)

    def test_a_scheduled_prompt_runs(self):
        def schedule(_request):
            due = datetime.now(UTC) + timedelta(seconds=75)
            minute = (due + offset).minute
            cron = {"cron": f"{minute} * * * *", "prompt": "Check it.", "recurring": False}
            return Reply(tool="CronCreate", arguments=cron)

        # The client runs a task early if it is due on the hour or the half hour, in local time.
        is_near = not 5 <= datetime.now(UTC).minute % 30 < 25
        self.lab.env["TZ"] = "Asia/Kathmandu" if is_near else "UTC"
        offset = timedelta(minutes=45 if is_near else 0)
        screen = self.idle_session(schedule).wait_for("the cache has expired")
        self.assertNotIn("Send the prompt again", screen)
        wait.until(lambda: len(self.mock.requests()) == 3, lambda: "the prompt never ran")
