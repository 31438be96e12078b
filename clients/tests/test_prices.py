"""Our prices, against the cost that Claude Code reports for the same tokens."""

import json
import tomllib
from pathlib import Path

from rig.mocks.server import Reply

from .case import ClaudeCase

TABLE = Path(__file__).parents[2] / "daemon/crates/core/src/cost/prices.toml"
KINDS = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]


class Prices(ClaudeCase):
    def reported(self, model, **counts):
        """The client's result for one reply with these token counts."""
        self.mock.script = [Reply(usage=dict.fromkeys(KINDS, 0) | counts)]
        ask = ["claude", "-p", "Go on.", "--output-format", "json", "--model", model]
        result = json.loads(self.lab.run(*ask).stdout)
        self.assertIn(model, self.mock.requests()[-1].body["model"])
        return result

    def test_each_row_of_the_table_matches_the_client(self):
        for model, price in tomllib.loads(TABLE.read_text()).items():
            with self.subTest(model):
                counts = dict(zip(KINDS, [1_009, 317, 70_001, 10_007], strict=True))
                rates = [price["input"], price["output"], price["read"], price["input"] * 1.25]
                ours = sum(n * rate for n, rate in zip(counts.values(), rates, strict=True)) / 1e6
                self.assertAlmostEqual(ours, self.reported(model, **counts)["total_cost_usd"])

    def test_status_prices_a_cached_context_as_the_client_does(self):
        for model in "claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5":
            for tokens in 100_000, 100_001:
                with self.subTest(model=model, tokens=tokens):
                    result = self.reported(model, cache_read_input_tokens=tokens)
                    status = self.lab.planpin("status", "--json", "--session", result["session_id"])
                    resume = json.loads(status.stdout)["cost"]["outlook"]["ways"][0]
                    self.assertAlmostEqual(resume["usd_per_call"], result["total_cost_usd"])
