"""A worker process that runs one call at a time, in order, and is replaced when it dies."""

import asyncio
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from sitesearch.config.environment import child_environment
from sitesearch.crawl.workers.main import HEADER, frame

T = TypeVar("T")

_Process = tuple["subprocess.Popen[bytes]", socket.socket]
_spare_processes: list[_Process] = []


def start_spare_process(*modules: str) -> None:
    """Start a process for a later `Worker` to use, and have it import these modules."""
    _spare_processes.append(_start(*modules))


def _spare_or_new() -> _Process:
    while _spare_processes:
        process, channel = _spare_processes.pop(0)
        if process.poll() is None:
            return process, channel
        channel.close()  # it was killed while it waited
    return _start()


def _start(*modules: str) -> _Process:
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "sitesearch.crawl.workers.main", *modules],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            # The path finds this package also when Scrapyd runs it from an egg.
            env=child_environment(PYTHONPATH=":".join(sys.path), OPENBLAS_NUM_THREADS="1"),
            start_new_session=True,  # Ctrl-C is for the crawl, which finishes what it began
        )
    return process, ours


class WorkerDied(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(f"a worker process ended with status {status}")
        self.status = status


class Worker:
    """`initializer` is a call that each new process makes first."""

    def __init__(self, initializer: Callable[[], object]) -> None:
        self._initializer = frame((initializer, 0))
        self._calls: deque[tuple[bytes, asyncio.Future[Any]]] = deque()
        self._writer: asyncio.StreamWriter | None = None
        self._task: asyncio.Future[None] | None = None
        self.backlog = 0  # bytes of the calls that have not returned
        self._spawn()

    async def call(self, function: Callable[[], T], seconds: float = 0) -> T:
        """Run it there. Past `seconds` the process is killed, and this raises WorkerDied."""
        message, answer = frame((function, seconds)), asyncio.get_running_loop().create_future()
        self._calls.append((message, answer))
        self.backlog += len(message)
        if self._writer:
            self._writer.write(message)
        self._task = self._task or asyncio.ensure_future(self._exchange_messages())
        result: T = await answer
        return result

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        for _, answer in self._calls:
            if not answer.done():
                answer.set_exception(WorkerDied(0))
        self._calls.clear()
        if self._process.returncode is None:
            self._kill_group()
        self._process.wait()
        (self._writer or self._socket).close()

    def _kill_group(self) -> None:
        """Kill the process and the programs that it has started, such as Tesseract."""
        with suppress(ProcessLookupError, PermissionError):  # all of them have ended
            os.killpg(self._process.pid, signal.SIGKILL)

    def _spawn(self) -> None:
        self._process, self._socket = _spare_or_new()
        self._socket.sendall(self._initializer)

    async def _exchange_messages(self) -> None:
        while True:
            reader, self._writer = await asyncio.open_unix_connection(
                sock=self._socket, limit=2**22
            )
            self._writer.writelines(message for message, _ in self._calls)
            try:
                while True:
                    (size,) = HEADER.unpack(await reader.readexactly(HEADER.size))
                    self._resolve_first(*pickle.loads(await reader.readexactly(size)))
            except (asyncio.IncompleteReadError, ConnectionError):
                self._writer.close()
                self._writer = None
                status = self._process.wait()
                self._kill_group()
                if self._calls:  # the first one killed it, and the others get a new process
                    self._resolve_first(None, WorkerDied(status))
                self._spawn()
                if not self._calls:
                    self._task = None
                    return

    def _resolve_first(self, result: object, error: Exception | None) -> None:
        message, answer = self._calls.popleft()
        self.backlog -= len(message)
        if answer.done():
            return
        if error:
            answer.set_exception(error)
        else:
            answer.set_result(result)
