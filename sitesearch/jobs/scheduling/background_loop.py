"""An event loop in a thread of its own, for code that has none or must not hold up its own."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

CLOSE_SECONDS = 5.0


class BackgroundLoop:
    """Runs coroutines that other threads submit."""

    def __init__(self, name: str, max_blocking_calls: int) -> None:
        """`max_blocking_calls` may run at once, such as look-ups of names, which can hang."""
        self._loop, self._closed = asyncio.new_event_loop(), asyncio.Event()
        self._loop.set_default_executor(ThreadPoolExecutor(max_blocking_calls, name))
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self) -> None:
        """Cancel what is under way, and wait for it to clean up."""
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._closed.set)
            self._thread.join(CLOSE_SECONDS)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closed.wait())
