"""What the mod adds in either mode of compaction, and how it is placed."""

import json
import uuid
from datetime import timedelta

from rig.agents.claude import FULL
from rig.mocks.server import Reply

from .case import BRIEF, FIRST_STEP, RULE, ClaudeCase, bash

BANNER = "the cache has expired, so a prompt re-sends 182,340 tokens"


class Mod(ClaudeCase):
    def setUp(self):
        super().setUp()
        self.commit_plan()

    def say_many(self, count):
        """A closed session with `count` typed messages. Gives its id and the messages."""
        name = self.claude.ask(RULE)
        [file] = self.claude.folder.glob(f"projects/*/{name}.jsonl")
        records = [it for it in self.claude.records() if it["type"] in ("user", "assistant")]
        prompt, reply = records[0], records[-1]
        said = [f"Column {number} must be quoted, and is never empty." for number in range(count)]
        parent = reply["uuid"]
        with file.open("a") as transcript:
            for text in said:
                typed = prompt | {"message": {"role": "user", "content": text}}
                answer = reply | {"message": reply["message"] | {"id": f"msg_{uuid.uuid4().hex}"}}
                for record in typed, answer:
                    own = str(uuid.uuid4())
                    place = {"uuid": own, "parentUuid": parent, "timestamp": reply["timestamp"]}
                    transcript.write(json.dumps(record | place) + "\n")
                    parent = own
        return name, said

    def assert_all_there(self, said):
        self.assertEqual([text for text in said if text not in self.mock.sent()], [])
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))

    def test_after_a_summary_400_typed_messages_come_back(self):
        name, said = self.say_many(400)
        self.mock.script = [bash(tokens=FULL)]
        self.claude.ask("Go on.", "--resume", name)
        self.assertEqual(len(self.mock.requests("summary")), 1)
        self.assert_all_there(said)

    def test_the_commands_ask_no_model_and_the_next_session_gets_the_whole_handoff(self):
        name, said = self.say_many(400)
        session = self.claude.open("--resume", name)
        requests = len(self.mock.requests())
        session.submit("/planpin:pin Don't rename $HOME or `ids`.")
        session.submit("/planpin:status")
        session.wait_for("1 of 3 steps done")
        session.submit("/planpin:handoff")
        session.wait_for("To continue from it")
        self.assertEqual(len(self.mock.requests()), requests)
        session.submit("/clear")
        session.wait_for("continuing from the handoff")
        session.turn("Go on.")
        self.assert_all_there(said)
        self.assertEqual(self.mock.sent().count("Don't rename $HOME or `ids`."), 1)
        self.assertNotIn("/handoffs/", self.mock.sent())

    def test_a_line_appears_when_the_cache_expires_and_goes_with_the_next_prompt(self):
        self.mock.script = [Reply(tokens=182_340)]
        name = self.claude.ask(RULE)
        self.claude.backdate(name, timedelta(seconds=292))
        session = self.claude.open("--resume", name)
        self.assertRegex(session.wait_for(BANNER), rf"{BANNER}, about \$0.91\. Cheapest: .*\n")
        self.assertNotIn(BANNER, session.turn("Go on.", tokens=182_340))

    def test_beside_the_users_own_plugin_it_runs_once(self):
        self.lab.install("--instant")
        self.mock.script = [bash(), bash(tokens=FULL)]
        self.claude.ask(RULE, "--plugin-dir", self.copy_plugin())
        self.assertEqual(self.mock.requests("summary"), [])
        self.assertEqual(self.mock.sent().count(BRIEF), 1)
        self.assertEqual(self.mock.sent().count("planpin compacted"), 1)

    def test_a_projects_copy_runs_and_stays_out_of_git(self):
        self.lab.planpin("uninstall")
        self.assertFalse((self.claude.folder / "skills").exists())
        self.lab.install("--project", "--instant")
        self.claude.open().turn(RULE, bash(), bash(tokens=FULL))
        self.assertIn("planpin compacted", self.mock.sent())
        self.assertNotIn("skills", self.lab.run("git", "status", "--short", "-uall").stdout)
        self.lab.planpin("uninstall", "--project")
        self.assertFalse((self.lab.project / ".claude/skills").exists())
