"""Scrapy's signal manager, with less work for the six signals that each page causes."""

from collections.abc import Callable
from typing import Any

from pydispatch import dispatcher
from scrapy import signals
from scrapy.extensions.corestats import CoreStats
from scrapy.signalmanager import SignalManager

# Every crawl has these receivers. Each only counts, which costs far less than dispatching to it.
_COUNTERS = {
    signals.response_received: CoreStats.response_received,
    signals.item_scraped: CoreStats.item_scraped,
}


class FastSignalManager(SignalManager):
    """Calls Scrapy's own counters directly, and dispatches only a signal that others receive."""

    def __init__(self, sender: Any) -> None:
        super().__init__(sender)
        self._counters: dict[Any, Callable[..., None]] = {}

    def connect(self, receiver: Any, signal: Any, **keywords: Any) -> None:
        if signal in _COUNTERS and getattr(receiver, "__func__", None) is _COUNTERS[signal]:
            self._counters[signal] = receiver
        else:
            super().connect(receiver, signal, **keywords)

    def send_catch_log(self, signal: Any, **keywords: Any) -> list[tuple[Any, Any]]:
        if signal is signals.response_received and (count := self._counters.get(signal)):
            count(spider=None)
        if not self._is_received(signal, keywords):
            return []
        return super().send_catch_log(signal, **keywords)

    async def send_catch_log_async(self, signal: Any, **keywords: Any) -> list[tuple[Any, Any]]:
        if signal is signals.item_scraped and (count := self._counters.get(signal)):
            count(item=None, spider=None)
        if not self._is_received(signal, keywords):
            return []
        return await super().send_catch_log_async(signal, **keywords)

    def _is_received(self, signal: Any, keywords: dict[str, Any]) -> bool:
        for sender in (keywords.get("sender", self.sender), dispatcher.Any):
            by_signal = dispatcher.connections.get(id(sender), ())
            if signal in by_signal or dispatcher.Any in by_signal:
                return True
        return False
