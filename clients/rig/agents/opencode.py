"""OpenCode, headless."""

import json
from pathlib import Path

from ..lab import Lab
from ..mocks.chat import Chat

# A reply that reports this many tokens is followed by a compaction.
FULL = 99_000


class OpenCode:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.mock = lab, Chat(summary_cue="anchored summary")
        lab.callback(self.mock.close)
        lab.env |= {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            # Before it loads any plugin, OpenCode installs a package of its own from npm. With no
            # network, npm's retries would take 70 seconds.
            "npm_config_offline": "true",
        }
        model = {"limit": {"context": 100_000, "output": 4_000}}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.mock.url}/v1"},
            "models": {"mock": model, "gpt-5": model},
        }
        config = {"model": "mock/mock", "provider": {"mock": provider}, "snapshot": False}
        lab.write(Path(lab.env["XDG_CONFIG_HOME"], "opencode/opencode.json"), json.dumps(config))

    def ask(self, prompt: str, *arguments: str) -> None:
        self.lab.run("opencode", "run", *arguments, prompt)
