"""The brief in OpenCode and Copilot CLI, which go through the same tests."""

from rig.agents import copilot, opencode
from rig.mocks.server import Reply

from .case import BRIEF, DECISION, FIRST_STEP, GOAL, NEW_STEP, Case, meanwhile, plan

NOTICE = "planpin notice"


def shell(command="true", tokens=Reply.tokens):
    arguments = {"command": command, "description": "Run it"}
    return Reply(tool="bash", arguments=arguments, tokens=tokens)


class InEither:
    def setUp(self):
        super().setUp()
        self.agent = self.client(self.lab)
        self.mock = self.agent.mock
        self.lab.install("--agent", self.name)
        self.commit_plan()

    def changing_the_plan(self, reply, text=None):
        return meanwhile(lambda: self.lab.write("PLAN.md", text or plan(NEW_STEP)), reply)

    def assert_apart_from_prompt(self, text, prompt):
        for message in self.mock.requests()[0].body["messages"]:
            self.assertFalse(text in str(message) and prompt in str(message), message)

    def test_a_start_and_a_resume_each_get_one_brief_until_planpin_is_uninstalled(self):
        self.agent.ask("What is next?")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent(0)))
        self.assertIn("Plan the export", self.mock.sent(0))
        self.assert_apart_from_prompt(BRIEF, "What is next?")
        self.assertFalse(
            [request for request in self.mock.requests("side") if BRIEF in request.text]
        )
        self.lab.planpin("doctor")

        self.lab.write("PLAN.md", plan(NEW_STEP))
        self.agent.ask("Go on.", "--continue")
        self.assertIn("What is next?", self.mock.sent())
        self.assertIn(NEW_STEP, self.pinned_plan(self.mock.sent()))

        self.lab.planpin("uninstall")
        self.agent.ask("And now?")
        self.assertNotIn(BRIEF, self.mock.sent())

    def test_after_a_compaction_a_long_plan_arrives_whole_as_it_is_now(self):
        steps = "".join(f"- [ ] {number}. {'注文を書き出す' * 6}\n" for number in range(300))
        full = self.changing_the_plan(shell(tokens=self.full), plan(NEW_STEP) + steps)
        self.mock.script = [shell(), full, shell(), shell(), shell()]
        self.agent.ask("Go on.")
        self.assertIn(self.mock.summary, self.mock.sent())
        self.assertIn(NEW_STEP, self.pinned_plan(self.mock.sent()))
        self.assertIn("Plan the export", self.mock.sent().partition("</planpin-plan>")[2])

    def test_only_a_change_to_the_plan_by_someone_else_is_a_notice(self):
        own_edit = self.edit(str(self.lab.project / "PLAN.md"), FIRST_STEP, "Name the columns")
        self.mock.script = [own_edit, self.changing_the_plan(shell())]
        self.agent.ask("Go on.")
        self.assertNotIn(NOTICE, self.mock.sent(1))
        self.assertIn("Name the columns", self.mock.sent(2).partition(NOTICE)[2])
        self.assertIn(NEW_STEP, self.mock.sent(2).partition(NOTICE)[2])

    def test_a_project_can_be_set_up_alone_and_a_message_to_the_user_spoils_no_brief(self):
        self.lab.configure("not_a_setting = 1")
        self.lab.planpin("uninstall")
        self.lab.install("--agent", self.name, "--project")
        self.agent.ask("What is next?")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent(0)))


class InOpenCode(InEither, Case):
    name, client, full = "opencode", opencode.OpenCode, opencode.FULL

    def edit(self, path, old, new):
        return Reply(tool="edit", arguments={"filePath": path, "oldString": old, "newString": new})

    def test_the_agents_own_patch_to_the_plan_is_no_notice(self):
        hunks = f"*** Add File: a.rs\n+a\n*** Update File: PLAN.md\n@@\n-{GOAL}\n+Export all.\n"
        patch = {"patchText": f"*** Begin Patch\n{hunks}*** End Patch"}
        self.mock.script = [Reply(tool="apply_patch", arguments=patch)]
        self.agent.ask("Go on.", "--model", "mock/gpt-5")
        self.assertIn("Export all.", (self.lab.project / "PLAN.md").read_text())
        self.assertNotIn(NOTICE, self.mock.sent())

    def test_a_subagent_gets_the_decisions_and_no_brief(self):
        task = {"description": "Look", "prompt": "Look around.", "subagent_type": "general"}
        self.mock.script = [Reply(tool="task", arguments=task)]
        self.agent.ask("Go on.")
        self.assertIn(DECISION, self.mock.sent(1))
        self.assertNotIn(BRIEF, self.mock.sent(1))


class InCopilot(InEither, Case):
    name, client, full = "copilot", copilot.Copilot, copilot.FULL

    def edit(self, path, old, new):
        return Reply(tool="edit", arguments={"path": path, "old_str": old, "new_str": new})

    def test_the_hooks_of_claude_code_in_the_project_take_no_part(self):
        self.lab.install("--project")
        self.mock.script = [self.changing_the_plan(shell())]
        self.agent.ask("Go on.")
        self.assertIn(FIRST_STEP, self.pinned_plan(self.mock.sent()))
        self.assertEqual(self.mock.sent().count(NOTICE), 1)
        self.assertNotIn('"claude"', self.lab.planpin("log", "--json").stdout)
