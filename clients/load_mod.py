"""Has Claude Code validate the plugin in a folder, and load it once, which writes its types there.

Run it as `clients/run --load-mod FOLDER`, with an absolute path.
"""

import sys
from pathlib import Path

from rig import wait
from rig.agents.claude import Claude
from rig.lab import Lab


def main(plugin: Path) -> None:
    with Lab() as lab:
        claude = Claude(lab, {})
        manifest = plugin / ".claude-plugin/plugin.json"
        print(lab.run("claude", "plugin", "validate", "--strict", str(manifest)).stdout)
        claude.open("--plugin-dir", str(plugin))
        project = plugin / "tsconfig.json"
        wait.until(project.exists, lambda: f"the client wrote no {project}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
