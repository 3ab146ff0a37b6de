"""Keeps a long crawl from holding on to memory that it has freed."""

import ctypes
from contextlib import suppress

_M_ARENA_MAX = -8  # from glibc's malloc.h


def limit_malloc_arenas() -> None:
    """Have threads share their memory, so that each can use what another has freed.

    glibc gives each thread an arena of its own, which stays as large as it once was. With the
    threads that write the catalog and the index, those come to a third of a large crawl's memory.
    """
    with suppress(AttributeError):  # another C library
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
