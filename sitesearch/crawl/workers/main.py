"""The program of a worker process: read a call, make it, send back what it gave.

Its arguments name modules to import before the first call.
"""

import gc
import importlib
import pickle
import signal
import socket
import struct
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress

from sitesearch.model.errors import SitesearchError

HEADER = struct.Struct("!Q")


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(data)) + data


def serve(channel: socket.socket) -> None:
    calls = _calls(channel)
    for initializer, _ in calls:
        initializer()
        break
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    for function, seconds in calls:
        # SIGALRM ends the process even inside a C library, and even if the crawl has been killed.
        signal.setitimer(signal.ITIMER_REAL, seconds)
        answer: tuple[object, Exception | None]
        try:
            answer = function(), None
        except (SitesearchError, MemoryError) as error:
            answer = None, error
        except Exception:
            answer = None, RuntimeError(traceback.format_exc())
        signal.setitimer(signal.ITIMER_REAL, 0)
        channel.sendall(frame(answer))


def _calls(channel: socket.socket) -> Iterator[tuple[Callable[[], object], float]]:
    with channel.makefile("rb") as stream:
        while len(header := stream.read(HEADER.size)) == HEADER.size:
            (size,) = HEADER.unpack(header)
            if len(data := stream.read(size)) == size:
                yield pickle.loads(data)


if __name__ == "__main__":
    gc.disable()  # until it is initialized: importing makes many objects and no garbage
    for module in sys.argv[1:]:
        importlib.import_module(module)
    with suppress(ConnectionError):  # the crawl has gone
        serve(socket.socket(fileno=sys.stdin.fileno()))
