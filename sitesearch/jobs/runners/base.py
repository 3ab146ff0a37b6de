"""What the dispatcher needs of a place where jobs run."""

import re
from typing import Protocol

from msgspec import Struct

from sitesearch.catalog.scheduling.jobs import Job
from sitesearch.config.logs import readable
from sitesearch.model.errors import ErrorCode, SitesearchError
from sitesearch.model.run import Run

KEPT_OUTPUT = 2000  # characters
READ_OUTPUT = 32_000  # bytes, from the end
_ROUTINE = re.compile(r"\d{4}-\d\d-\d\d [\d:]+ \[[\w.]+\] (DEBUG|INFO):")


class NoNode(SitesearchError):
    """There is nowhere to run a job just now."""

    code = ErrorCode.NO_NODE


class Exit(Struct, frozen=True):
    """A job's process is gone. What it achieved is in the catalog."""

    lost: bool  # it did not end by itself, and nobody cancelled it
    output: str = ""


class Runner(Protocol):
    def nodes(self) -> list[str]:
        """Those that answer, the least busy first. Raises NoNode when none does."""

    def send(self, job: Job, arguments: dict[str, str]) -> None:
        """Raises NoNode if the job's node does not take it."""

    def exit_of(self, job: Job, run: Run | None, now: float) -> Exit | None:
        """None while the job is under way."""

    def close(self) -> None:
        """Jobs go on."""


def output_tail(output: bytes) -> str:
    """The end of a job's output, without routine log lines."""
    if len(output) >= READ_OUTPUT:
        output = output.partition(b"\n")[2]  # the first line was cut
    lines = filter(None, map(readable, output.decode(errors="replace").splitlines()))
    return "\n".join(line for line in lines if not _ROUTINE.match(line)).strip()[-KEPT_OUTPUT:]
