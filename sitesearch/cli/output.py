"""Writing to the terminal."""

import sys

import typer

from sitesearch.model.terminal import printable


def say(text: str, *, aside: bool = False) -> None:
    """Results go to standard output, and an `aside` to standard error."""
    typer.echo(printable(text), err=aside)


def print_json(value: object) -> None:
    """One line."""
    import msgspec

    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
