"""The fenced examples of a page under docs/, so that a test can run what a reader would copy."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.product import BIN, PROJECT

_PART = re.compile(r"(?ms)^#+ (?P<heading>[^\n]+)$|^```(?P<language>\w*)\n(?P<text>.*?)^```$")


@dataclass(frozen=True)
class Example:
    """One fenced block, and the nearest heading above it."""

    heading: str
    language: str
    text: str

    def run(self, env: dict[str, str], *, cwd: Path, replace: dict[str, str] | None = None) -> str:
        """Run a shell example in bash, and return what it prints. Any command that fails, fails it.

        `env` has the variables that the example uses, such as the service's address and keys.
        `replace` maps text that stands for the reader's own, such as a site's address, to the
        test's. `sitesearch` and `python` are those of the tests' environment.
        """
        script = self.text
        for theirs, ours in (replace or {}).items():
            script = script.replace(theirs, ours)
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            env={**env, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "no_proxy": "*"},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def json(self):
        """The value of a JSON example."""
        return json.loads(self.text)


def examples(page: str, language: str = "", heading: str = "") -> list[Example]:
    """The examples of docs/`page` in order, or only those in a language or under a heading."""
    found, current = [], ""
    for part in _PART.finditer((PROJECT / "docs" / page).read_text(encoding="utf-8")):
        if part["heading"]:
            current = part["heading"]
        elif language in ("", part["language"]) and heading in ("", current):
            found.append(Example(current, part["language"], part["text"]))
    assert found, f"docs/{page} has no such example: {language} {heading}"
    return found


def json_values(output: str) -> list:
    """The JSON values that several commands printed, one after the other."""
    values, decoder = [], json.JSONDecoder()
    while output := output.lstrip():
        value, end = decoder.raw_decode(output)
        values.append(value)
        output = output[end:]
    return values
