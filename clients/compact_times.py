"""Reports the duration that Claude Code records for an instant compaction of a long session.

Run it as `clients/run --compact-times`. Each session has as much real text as its tokens imply,
nearly all of it source files that the agent read.
"""

from statistics import median

from rig.agents.claude import Claude
from rig.lab import Lab
from rig.mocks.server import Json, Reply, Request, Step

SIZES = 170_000, 900_000
ROUNDS = 5
PREFIX_TOKENS = 20_000
CHARACTERS_PER_TOKEN = 3.5
CALLS_PER_PROMPT = 40
# The client compacts by itself 33,000 tokens under its window.
AUTOMATIC_WINDOW_MARGIN = 30_000
LARGEST_WINDOW = 1_000_000


def main() -> None:
    print(f"The client's durationMs, over {ROUNDS} compactions each")
    print(f"{'Tokens':>8}{'Trigger':>9}{'Median':>8}{'Most':>6}{'Left':>8}")
    for tokens in SIZES:
        with Lab() as lab:
            claude = Claude(lab, {})
            lab.write("PLAN.md", "# Export\n\nGoal: export orders.\n\n- [ ] Write the header\n")
            lab.install("--instant")
            session = build_session(claude, tokens)
            for trigger in "manual", "auto":
                records = [compact(claude, session, tokens, trigger) for _ in range(ROUNDS)]
                times = [record["durationMs"] for record in records]
                left = records[-1]["postTokens"]
                print(f"{tokens:>8,}{trigger:>9}{median(times):>8g}{max(times):>6}{left:>8,}")
            if claude.mock.requests("summary"):
                raise SystemExit("the client asked for a summary, so these are not instant ones")


def source(number: int) -> str:
    function = "def total_{0}_{1}(order):\n    return sum(order.lines[{1}:]) * RATE_{0}\n\n"
    return "".join(function.format(number, line) for line in range(100))


def read(claude: Claude, number: int, tokens: int) -> Step:
    path = claude.lab.write(f"src/module_{number}.py", source(number))

    def step(_request: Request) -> Reply:
        # Every request holds the whole conversation, so keeping them all would take gigabytes.
        claude.mock.forget("turn")
        return Reply(tool="Read", arguments={"file_path": str(path)}, tokens=tokens)

    return step


def build_session(claude: Claude, tokens: int) -> str:
    calls = int((tokens - PREFIX_TOKENS) * CHARACTERS_PER_TOKEN / len(source(100)))
    session = ""
    for first in range(0, calls, CALLS_PER_PROMPT):
        numbers = range(first, min(calls, first + CALLS_PER_PROMPT))
        claude.mock.script = [read(claude, number, PREFIX_TOKENS) for number in numbers]
        claude.mock.script.append(Reply(f"Module {first} has the rate.", tokens=PREFIX_TOKENS))
        resume = ["--resume", session] if session else []
        session = claude.ask(f"Read the modules from {first} on.", *resume)
    return session


def compact(claude: Claude, original: str, tokens: int, trigger: str) -> Json:
    """Compacts a fork of the session, and gives the client's record of that."""
    window = LARGEST_WINDOW if trigger == "manual" else tokens + AUTOMATIC_WINDOW_MARGIN
    claude.lab.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = str(window)
    before = len(claude.compactions())
    session = claude.open("--resume", original, "--fork-session")
    session.turn("Where were we?", tokens=PREFIX_TOKENS)
    if trigger == "manual":
        session.turn("Go on.", tokens=tokens)
        session.compact()
    else:
        session.turn("Go on.", read(claude, 9_999, tokens))
    session.exit()
    [record] = claude.compactions()[before:]
    return record


if __name__ == "__main__":
    main()
