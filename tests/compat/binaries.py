"""The released binary and today's, and the release's own files, as scripts/compat names them."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

VERSION = os.environ["RELEASE_VERSION"]
SOURCE = Path(os.environ["RELEASE_SOURCE"])

type Result = subprocess.CompletedProcess[str]


@dataclass(frozen=True)
class Binary:
    path: str

    def run(self, arguments: str, folder: Path = SOURCE, stdin: str = "") -> Result:
        return subprocess.run(
            [self.path, *arguments.split()],
            cwd=folder,
            env={"PATH": os.defpath},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )

    def output(self, arguments: str, folder: Path = SOURCE) -> str:
        """What a command prints, which must succeed."""
        result = self.run(arguments, folder)
        assert result.returncode == 0, f"{self.path} {arguments}\n{result.stdout}{result.stderr}"
        return result.stdout

    def lint(self, folder: Path) -> tuple[int, dict[str, Any]]:
        result = self.run("lint --format json", folder)
        assert result.stdout, result.stderr
        return result.returncode, json.loads(result.stdout)


OLD = Binary(os.environ["RELEASE_BINARY"])
NEW = Binary(os.environ["KUBEPLUMB"])


def paths_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
