"""Claude Code, headless or in a terminal."""

import json
import re
import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from ..lab import Lab
from ..mocks.anthropic import Anthropic
from ..mocks.server import Json, Reply, Step
from ..terminal import Terminal

KEY = "made-up-key-for-a-loopback-mock"
# A reply that reports this many tokens is followed by an automatic compaction.
FULL = 400_000


class Claude:
    def __init__(self, lab: Lab, settings: Json) -> None:
        """`settings` are the user's own, from before planpin is installed."""
        self.lab, self.mock, self.folder = lab, Anthropic(), lab.home / ".claude"
        lab.callback(self.mock.close)
        lab.env |= {
            "CLAUDE_CONFIG_DIR": str(self.folder),
            "CLAUDE_CODE_TMPDIR": str(lab.tmp),
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.mock.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(lab.project): {"hasTrustDialogAccepted": True}},
        }
        lab.write(self.folder / ".claude.json", json.dumps(first_run_answers))
        lab.write(self.folder / "settings.json", json.dumps(settings, indent=2))

    def ask(self, prompt: str, *arguments: str) -> str:
        """Runs one unattended prompt, and gives the session's id."""
        result = self.lab.run("claude", "-p", prompt, "--output-format", "json", *arguments)
        return str(json.loads(result.stdout)["session_id"])

    def open(self, *arguments: str, mode: str = "acceptEdits") -> "Session":
        return Session(self, ["claude", "--permission-mode", mode, *arguments])

    def records(self) -> list[Json]:
        """The finished lines of every transcript."""
        files = self.folder.glob("projects/**/*.jsonl")
        return [record for file in files for record in _records(file)]

    def compactions(self) -> list[Json]:
        """What the client recorded of each compaction, oldest first: its sizes and duration."""
        records = [it for it in self.records() if "compactMetadata" in it]
        return [it["compactMetadata"] for it in sorted(records, key=lambda it: it["timestamp"])]

    def backdate(self, session: str, by: timedelta) -> None:
        """Makes a closed session older. The client takes its age from these timestamps."""
        [file] = self.folder.glob(f"projects/*/{session}.jsonl")
        records = _records(file)
        for record in records:
            if "timestamp" in record:
                moved = datetime.fromisoformat(record["timestamp"]) - by
                record["timestamp"] = moved.isoformat("T", "milliseconds").replace("+00:00", "Z")
        lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)
        file.write_text("".join(lines))


class Session(Terminal):
    def __init__(self, claude: Claude, command: Sequence[str]) -> None:
        self._mock = claude.mock
        super().__init__(claude.lab, command, input_box="─\n❯")

    def turn(self, prompt: str, *steps: Step, tokens: int = Reply.tokens) -> str:
        """Plays `steps` and a last reply, and gives the screen once the turn is over."""
        last = self.script(*steps, tokens=tokens)
        self.submit(prompt)
        return self.wait_for_end(last)

    def script(self, *steps: Step, tokens: int = Reply.tokens) -> str:
        """Scripts a turn, and gives its last reply, which is unique."""
        last = f"Reply {uuid.uuid4().hex[:6]}."
        self._mock.script += [*steps, Reply(last, tokens=tokens)]
        return last

    def wait_for_end(self, last: str) -> str:
        """The line with the turn's duration is drawn after the Stop hooks have run."""
        return self.wait_for_pattern(rf"(?s){re.escape(last)}.*✻ \w+ for \d")

    def choose(self, label: str) -> None:
        """Picks an option in a dialog."""
        option = rf"\n(?:❯ )?(\d)\. {re.escape(label)}"
        [line] = re.finditer(option, self.wait_for_pattern(option))
        self.press_until_gone(line[1], line[0])

    def exit(self) -> None:
        self.submit("/exit")
        self.wait_for_exit()

    def clear(self) -> None:
        self.submit("/clear")
        self.wait_for_pattern(r"\A(?![\s\S]*(✻|Claude's plan))")

    def compact(self) -> None:
        self.submit("/compact")
        self.wait_for("Compacted")


def _records(transcript: Path) -> list[Json]:
    return [json.loads(line) for line in transcript.read_bytes().split(b"\n")[:-1]]
