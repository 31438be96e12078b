"""A throwaway home that holds a git project, and the only environment that programs get."""

import os
import platform
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from . import isolation, wait

Result = subprocess.CompletedProcess[str]


class Lab(ExitStack):
    """Leaving it closes what was opened in it, stops its daemon and removes its files."""

    def __init__(self) -> None:
        super().__init__()
        isolation.require()
        self.root = Path(tempfile.mkdtemp(prefix="rig-")).resolve()
        self.home, self.bin, self.tmp = self.root / "home", self.root / "bin", self.root / "tmp"
        self.project = self.home / "project"
        for folder in self.project, self.bin, self.tmp:
            folder.mkdir(parents=True, mode=0o700)
        for name, program in _programs().items():
            (self.bin / name).symlink_to(program.resolve(strict=True))
        self.env = {
            "PATH": f"{self.bin}:{isolation.SYSTEM_PATH}",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "XDG_RUNTIME_DIR": str(self.tmp),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "XDG_STATE_HOME": str(self.home / ".local/state"),
            "PLANPIN_SOCKET": str(self.tmp / "planpin.sock"),
        }
        if "RIG_KEEP" in os.environ:
            print(f"keeping {self.root}")
        else:
            self.callback(shutil.rmtree, self.root, ignore_errors=True)
        self.callback(self.planpin, "stop", check=False)
        self.write(self.home / ".gitconfig", "[user]\nname = User\nemail = user@example.com\n")
        self.run("git", "init", "--quiet", "--initial-branch=main")
        self.write("README.md", "# Demo\n")
        self.commit("Start the demo")

    def run(self, *command: str, check: bool = True) -> Result:
        """Runs a program to its end, in the project."""
        result = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=wait.DEADLINE_SECONDS,
        )
        if check and result.returncode != 0:
            output = result.stdout + result.stderr
            raise AssertionError(f"{command} exited with {result.returncode}:\n{output}")
        return result

    def planpin(self, *arguments: str, check: bool = True) -> Result:
        return self.run("planpin", *arguments, check=check)

    def install(self, *arguments: str) -> None:
        self.planpin("install", "--no-service", *arguments)

    def use_claude(self, version: str) -> None:
        """Makes `claude` one of the older versions in package.json."""
        package = Path(os.environ["RIG_CLIENTS"], f"node_modules/claude-code-{version}")
        native = package.glob("node_modules/@anthropic-ai/claude-code-linux-*/claude")
        program = min(native, key=lambda path: len(str(path)), default=package / "cli.js")
        (self.bin / "claude").unlink()
        (self.bin / "claude").symlink_to(program.resolve(strict=True))

    def configure(self, toml: str) -> None:
        self.write(Path(self.env["XDG_CONFIG_HOME"], "planpin/config.toml"), toml)

    def write(self, path: str | Path, text: str) -> Path:
        """A relative path is taken from the project."""
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def commit(self, subject: str) -> None:
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--message", subject)


def _programs() -> dict[str, Path]:
    """These come first on PATH, so a bare `claude` is always the pinned one."""
    modules = Path(os.environ["RIG_CLIENTS"], "node_modules")
    ours = Path(os.environ["RIG_PROGRAMS"])
    processor = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    opencode_build = "x64-baseline" if processor == "x64" else processor
    return {
        "claude": modules / f"@anthropic-ai/claude-code-linux-{processor}/claude",
        "codex": modules / ".bin/codex",
        "gemini": modules / ".bin/gemini",
        "copilot": modules / f"@github/copilot-linux-{processor}/copilot",
        "opencode": modules / f"opencode-linux-{opencode_build}/bin/opencode",
        "planpin": ours / "planpin",
        "planpin-hook": ours / "planpin-hook",
        "git": Path(isolation.tool("git")),
        "node": Path(isolation.tool("node")),
    }
