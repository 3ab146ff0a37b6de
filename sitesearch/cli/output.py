"""Writing to the terminal."""

import re
import sys

import typer

from sitesearch.model.terminal import printable


def say(text: str, *, aside: bool = False) -> None:
    """Results go to standard output, and an `aside` to standard error."""
    typer.echo(printable(text), err=aside)


def print_json(value: object) -> None:
    """One line, with nothing raw in it that a terminal obeys or a reader takes for a line's end."""
    import msgspec

    line = re.sub(
        "[\x7f-\x9f\u2028-\u202e\u2066-\u2069]",
        lambda found: f"\\u{ord(found[0]):04x}",
        msgspec.json.encode(value).decode(),
    )
    sys.stdout.buffer.write(f"{line}\n".encode())
