"""Writing to the terminal."""

import re
import sys
from typing import TYPE_CHECKING

import typer

from sitesearch.model.errors import SitesearchError
from sitesearch.model.terminal import printable

if TYPE_CHECKING:
    from sitesearch.model.run import Problem


def echo(text: str, *, err: bool = False) -> None:
    """Print a result to standard output, or with `err`, a remark to standard error."""
    typer.echo(printable(text), err=err)


def fail_on(problem: "Problem | None") -> None:
    """End the command with the problem's message and exit status 1, if there is a problem."""
    if problem:
        raise SitesearchError(problem.message, problem.code)


def print_json(value: object) -> None:
    """Print a value as one line of JSON.

    Characters that a terminal would obey, or that a reader could take for the end of a line, are
    escaped.
    """
    import msgspec

    line = re.sub(
        "[\x7f-\x9f\u2028-\u202e\u2066-\u2069]",
        lambda match: f"\\u{ord(match[0]):04x}",
        msgspec.json.encode(value).decode(),
    )
    sys.stdout.buffer.write(f"{line}\n".encode())
