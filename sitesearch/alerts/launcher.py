"""Starting the sender process, which nothing waits for. This module is quick to import."""

import logging
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from sitesearch.config.environment import ALERTS, NO_CONFIG_FILE, Environment, child_environment
from sitesearch.model.run import Problem

logger = logging.getLogger(__name__)


class Order(msgspec.Struct, frozen=True, kw_only=True):
    """What the sender is told, beyond what it can read in the catalog."""

    run_id: int = 0  # a run that has died, if it is still under way when the sender begins
    failed_start: tuple[str, Problem] | None = None  # a crawl's `domain`, and why it was refused
    for_service: bool = False  # the service has reviewed the alerts, and tries again by itself


class Sender:
    """A sender process. It begins its work when this process releases it, or dies."""

    def __init__(self, environment: Environment, order: Order) -> None:
        """With no receivers, no process is started."""
        self._process: subprocess.Popen[bytes] | None = None
        if not environment.alert_urls:
            return
        variables = child_environment(
            SITESEARCH_DATA_DIR=str(environment.data_dir),
            SITESEARCH_CONFIG=NO_CONFIG_FILE,
            PYTHONPATH=":".join(sys.path),
            **{ALERTS: " ".join(environment.alert_urls)},
        )
        try:
            # It inherits no output, because cron and shells wait until that is closed.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "sitesearch.alerts"],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=variables,
                start_new_session=True,
            )
            assert self._process.stdin
            self._process.stdin.write(msgspec.json.encode(order))
        except OSError as error:
            logger.warning("Alerts wait, since no process could be started: %s.", error.strerror)

    def release(self) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError):
                self._process.stdin.close()

    def exit_status(self) -> int | None:
        """None while the process runs."""
        return self._process.poll() if self._process else 0


def send_in_background(environment: Environment, order: Order | None = None) -> Sender:
    """Have the alerts reviewed and sent, and return at once."""
    sender = Sender(environment, order or Order())
    sender.release()
    return sender


def retry_pauses() -> Iterator[float]:
    """Yield the seconds between the tries to reach a receiver."""
    yield from (5, 15, 60, 300)
    while True:
        yield 900
