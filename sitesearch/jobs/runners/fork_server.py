"""The fork server, which imports Scrapy once and then forks a process for each local job.

Importing is most of what a small job costs. The server has no threads and opens no files or
connections, so it is safe to fork.
"""

import gc
import importlib
import logging
import os
import signal
import sys
import tempfile
import traceback
from contextlib import closing, suppress

import msgspec

from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.scheduling import jobs
from sitesearch.catalog.scheduling.jobs import Job, JobState
from sitesearch.config.environment import load_environment
from sitesearch.config.logs import announce
from sitesearch.crawl.runner import Runner
from sitesearch.jobs.runners.base import READ_OUTPUT, output_tail
from sitesearch.jobs.runners.local import process_lock
from sitesearch.model.errors import SitesearchError

_PRELOADED = (
    "scrapy.core.engine",
    "scrapy.extensions.feedexport",
    "sitesearch.crawl.http.handler",
    "sitesearch.crawl.extensions.finalizer",
    "sitesearch.crawl.spiders.polls",
    "twisted.internet.asyncioreactor",
    "uvloop",
)


def serve() -> None:
    """Read jobs from stdin, one line of JSON each, and fork a process for each of them."""
    environment = load_environment()
    engine = "elasticsearch" if environment.uses_elasticsearch else "tantivy"
    dialect = "postgresql" if environment.database_url else "sqlite"
    for name in (
        *_PRELOADED,
        f"sitesearch.index.{engine}.engine",
        f"sqlalchemy.dialects.{dialect}",
    ):
        importlib.import_module(name)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel then reaps the jobs that end
    for line in sys.stdin.buffer:
        if line.endswith(b"\n") and os.fork() == 0:
            try:
                _run_job(*msgspec.json.decode(line, type=tuple[Job, dict[str, str]]))
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)


def _run_job(job: Job, arguments: dict[str, str]) -> None:
    """Run one job in the forked process, and store the end of its output in the catalog."""
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    with (
        tempfile.TemporaryFile("a+b") as output,
        closing(open_catalog(load_environment())) as catalog,
        lock(catalog, process_lock(job)),
    ):
        service_log = os.dup(sys.stderr.fileno()) if catalog.environment.json_logs else None
        os.dup2(output.fileno(), sys.stderr.fileno())
        with catalog.write() as connection:
            if not jobs.advance(connection, job, JobState.SENT, JobState.RUNNING):
                return
        try:
            Runner().run([(job.kind.spider, {**arguments, "_job": job.id})])
        except SitesearchError as error:
            announce(str(error), logging.ERROR)
        except Exception:
            traceback.print_exc()
        sys.stderr.flush()
        if service_log is not None:
            output.seek(0)
            with suppress(OSError):  # the service, and whatever read its log, may have gone
                for line in output:
                    os.write(service_log, line)
        output.seek(max(output.seek(0, os.SEEK_END) - READ_OUTPUT, 0))
        with catalog.write() as connection:
            jobs.advance(
                connection, job, JobState.RUNNING, JobState.EXITED, output_tail(output.read())
            )


if __name__ == "__main__":
    serve()
