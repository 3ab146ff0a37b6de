"""A worker's process, started ahead of its first call."""

import asyncio
import os

from sitesearch.crawl.workers import process


def test_a_spare_process_that_was_killed_costs_no_call(monkeypatch):
    async def pid_of_a_worker():
        worker = process.Worker(int)
        try:
            return await worker.call(os.getpid)
        finally:
            worker.close()

    monkeypatch.setattr(process, "_spare_processes", [])
    process.start_spare_process()
    process.start_spare_process()
    (killed, _), (alive, _) = process._spare_processes
    killed.kill()
    killed.wait()
    assert asyncio.run(pid_of_a_worker()) == alive.pid
