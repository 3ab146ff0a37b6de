"""Running jobs on Scrapyd nodes.

A node is asked only whether a job is still alive. The job's outcome is read from the catalog.
"""

import json
import time
import urllib.request
from base64 import b64encode
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import unquote, urlencode, urlsplit

from sitesearch.catalog.scheduling.jobs import Job, JobKind
from sitesearch.jobs.runners.base import (
    KEPT_OUTPUT,
    READ_OUTPUT,
    Exit,
    NoNode,
    is_frozen,
    output_tail,
)
from sitesearch.model.errors import ConfigError
from sitesearch.model.run import Run, RunStatus

PROJECT = "sitesearch"
ASK_AFTER = 1.5  # after this many seconds without a heartbeat, the job's node is asked
GIVE_UP_AFTER = 10.0  # after this many, a job that its node does not report counts as lost
FAILED_NODE_PAUSE = 5.0
_PRIORITIES = {JobKind.PINGS: 2, JobKind.SITEMAP: 1, JobKind.FEED: 1}
# A proxy in the environment is the crawl's, and must not see a node's login or the egg.
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Node:
    """A client for the JSON API of one Scrapyd. Its failures are raised as NoNode."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise ConfigError(
                "SCRAPYD_URL holds something that is not an address. Write it as "
                "http://127.0.0.1:6800, with commas between several."
            ) from None
        self.login, _, host = parts.netloc.rpartition("@")
        self.url = f"{parts.scheme}://{host}{parts.path.rstrip('/')}"

    def get(self, action: str, **query: str) -> dict[str, Any]:
        return self._parse_answer(self._fetch(f"{action}.json?{urlencode(query)}", None, 2))

    def post(self, action: str, timeout: float = 20, **form: str | bytes) -> dict[str, Any]:
        body = urlencode({"project": PROJECT, **form}).encode()
        return self._parse_answer(self._fetch(f"{action}.json", body, timeout))

    def log_tail(self, job: Job) -> str:
        """Return the end of a job's log, or "" if it cannot be fetched."""
        path = f"logs/{PROJECT}/{job.kind.spider}/{job.id}.log"
        with suppress(NoNode):
            # The start is asked for first, because Twisted fails on a suffix range that is longer
            # than the file.
            log = self._fetch(path, None, 2, {"Range": f"bytes=0-{READ_OUTPUT}"})
            if len(log) > READ_OUTPUT:
                log = self._fetch(path, None, 2, {"Range": f"bytes=-{READ_OUTPUT}"})
            return output_tail(log)
        return ""

    def _fetch(
        self, path: str, body: bytes | None, timeout: float, headers: Mapping[str, str] = {}
    ) -> bytes:
        request = urllib.request.Request(f"{self.url}/{path}", body, dict(headers))
        if self.login:
            token = b64encode(unquote(self.login).encode()).decode()
            request.add_unredirected_header("Authorization", f"Basic {token}")
        try:
            with _DIRECT.open(request, timeout=timeout) as response:
                return bytes(response.read())
        except HTTPError as error:
            remedy = "Put its user:password in" if error.code == 401 else "Check"
            raise NoNode(
                f"Scrapyd at {self.url} answered {error.code}. {remedy} SCRAPYD_URL."
            ) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            cause = getattr(cause, "strerror", "") or cause
            raise NoNode(
                f"Scrapyd at {self.url} does not answer: {cause}. Start it, or mend SCRAPYD_URL."
            ) from None

    def _parse_answer(self, body: bytes) -> dict[str, Any]:
        """Decode an answer and check its status, since Scrapyd sends HTTP 200 for failures too."""
        try:
            answer = dict(json.loads(body))
        except (ValueError, TypeError):
            raise NoNode(f"{self.url} is not a Scrapyd. Check SCRAPYD_URL.") from None
        if answer.get("status") != "ok":
            message = str(answer.get("message")).strip()[-KEPT_OUTPUT:]
            remedy = ". Deploy to it with: make deploy" if message.endswith("not found") else ""
            raise NoNode(f"Scrapyd at {self.url} refused: {message}{remedy}")
        return answer


class Scrapyd:
    """The runner that spreads jobs over Scrapyd nodes."""

    def __init__(self, urls: Sequence[str]) -> None:
        self._nodes = {node.url: node for node in map(Node, urls)}
        self._failures: dict[str, tuple[float, str]] = {}
        self._threads = ThreadPoolExecutor(8, "scrapyd")

    def nodes(self) -> list[str]:
        answers = self._threads.map(lambda url: self._ask(url, "daemonstatus"), self._nodes)
        loads = {
            url: answer.get("running", 0) + answer.get("pending", 0)
            for url, answer in zip(self._nodes, answers, strict=True)
            if answer
        }
        if not loads:
            raise NoNode("\n".join(message for _, message in self._failures.values()))
        return sorted(loads, key=loads.__getitem__)

    def send(self, job: Job, arguments: dict[str, str]) -> None:
        priority = str(_PRIORITIES.get(job.kind, 0))
        form = {**arguments, "spider": job.kind.spider, "jobid": job.id, "priority": priority}
        try:
            self._nodes[job.node].post("schedule", 20, **form)
        except NoNode as error:
            self._failures[job.node] = time.monotonic(), str(error)
            raise

    def exit_of(self, job: Job, run: Run | None, now: float) -> Exit | None:
        if run and run.status in (RunStatus.SUCCEEDED, RunStatus.FAILED, RunStatus.PAUSED):
            return Exit(lost=False)
        silence = now - (run.heartbeat_at if run else job.sent_at)
        if silence < ASK_AFTER:
            return None
        answer = self._ask(job.node, "status", project=PROJECT, job=job.id)
        state = answer and answer.get("currstate")
        if state == "pending" and job.stopping:
            with suppress(NoNode):
                self._nodes[job.node].post("cancel", job=job.id)
            return Exit(lost=False)
        if state == "running" and is_frozen(run):
            with suppress(NoNode):
                self._nodes[job.node].post("cancel", 2, job=job.id, signal="KILL")
            return Exit(lost=True)
        if state == "finished":
            died = run is not None and run.status is not RunStatus.STOPPED
            return Exit(lost=died, output=self._nodes[job.node].log_tail(job))
        return Exit(lost=True) if not state and silence > GIVE_UP_AFTER else None

    def close(self) -> None:
        self._threads.shutdown()

    def _ask(self, url: str, action: str, **query: str) -> dict[str, Any] | None:
        """Query a node, and return None if it fails.

        A node that has just failed is skipped for a while, so that its timeouts do not hold up the
        dispatcher.
        """
        failure = self._failures.get(url)
        if url not in self._nodes or (
            failure and time.monotonic() - failure[0] < FAILED_NODE_PAUSE
        ):
            return None
        try:
            return self._nodes[url].get(action, **query)
        except NoNode as error:
            self._failures[url] = time.monotonic(), str(error)
            return None
