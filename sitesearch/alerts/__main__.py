"""The sender process. It waits for the end of its input before it imports anything costly."""

import os
import sys

order = sys.stdin.buffer.read()

from sitesearch.alerts.sender import carry_out  # noqa: E402

carry_out(order)
os._exit(0)  # a normal exit would wait for the thread of a receiver that hangs
