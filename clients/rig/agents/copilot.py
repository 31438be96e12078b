"""Copilot CLI, headless."""

from ..lab import Lab
from ..mocks.chat import Chat

# A tool call that reports this many tokens is followed by a compaction.
FULL = 99_000


class Copilot:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.mock = lab, Chat(summary_cue="detailed summary")
        lab.callback(self.mock.close)
        lab.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_MODEL": "mock",
            "COPILOT_PROVIDER_BASE_URL": f"{self.mock.url}/v1",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "100000",
        }

    def ask(self, prompt: str, *arguments: str) -> None:
        self.lab.run("copilot", "--prompt", prompt, *arguments)
