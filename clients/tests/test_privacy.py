"""An opt-out stays with its session, wherever the agent goes."""

from pathlib import Path

from .case import RULE, ClaudeCase, bash


class OptOut(ClaudeCase):
    def stored(self, text):
        """The files in the state folder that hold `text`, once the daemon has saved all it has."""
        self.lab.planpin("stop")
        files = Path(self.lab.env["XDG_STATE_HOME"]).rglob("*")
        return [file for file in files if file.is_file() and text.encode() in file.read_bytes()]

    def leave_the_project(self, setting):
        library = self.lab.write(self.lab.home / "lib/README.md", "# Library\n").parent
        self.lab.configure(f'[projects."{self.lab.project}"]\n{setting}\n')
        self.mock.script = [bash("cd ../lib"), bash("pwd")]
        self.claude.ask(RULE, "--add-dir", str(library))
        self.assertIn(str(library), [record.get("cwd") for record in self.claude.records()])

    def test_no_words_are_stored_after_the_agent_enters_an_added_folder(self):
        self.leave_the_project("store_words = false")
        self.assertEqual(self.stored(RULE), [])

    def test_nothing_is_stored_after_the_agent_leaves_a_project_that_is_off(self):
        self.leave_the_project("enabled = false")
        self.assertEqual(self.stored(str(self.lab.home)), [])

    def test_only_the_fork_of_a_forgotten_session_stores_no_words(self):
        other = "Tidy the logging."
        forgotten, kept = self.claude.ask(RULE), self.claude.ask(other)
        self.lab.planpin("forget", "--session", forgotten)
        self.claude.ask("Go on.", "--resume", forgotten, "--fork-session")
        fork = self.claude.ask("Go on.", "--resume", kept, "--fork-session")
        self.assertEqual(self.stored(RULE), [])
        self.assertIn(fork, [file.stem for file in self.stored(other)])
