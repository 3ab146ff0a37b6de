"""Running commands in processes that are forked from one which has imported the product already.

Importing is most of what a command costs on a small site.
"""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from sitesearch.jobs.runners import fork_server

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [
        __name__,
        *fork_server._PRELOADED,
        "scrapy.cmdline",
        "sitesearch.cli.app",
        "sitesearch.index.elasticsearch.engine",
        "sitesearch.index.tantivy.engine",
        "sitesearch.search.searcher",
        "sqlalchemy.dialects.sqlite",
    ]
)
# Python, or a library as it is imported, reads these once. A forked process cannot change them.
_READ_AT_START = ("HF_", "LANG", "LC_", "PYTHON", "SSL_", "TZ")
_APPLIED_AFTER_FORK = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")


def can_fork(env):
    """Whether a forked process with these variables behaves as a new interpreter would."""
    return not any(
        name.startswith(_READ_AT_START) and name not in _APPLIED_AFTER_FORK
        for name, _ in env.items() ^ os.environ.items()
    )


def run_script(arguments, env, cwd, timeout):
    """Run an installed Python script as `subprocess.run` would, and capture what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
        process = _context.Process(target=_run_script, args=(arguments, env, cwd, outputs))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        printed = [output.read_text("utf-8", "replace") for output in outputs]
    return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def start_spider(product, spider, **arguments):
    """Start one run as a command would, and return its process."""
    log = product.folder / "spider.log"
    process = _context.Process(target=_run_spider, args=(product.env, log, spider, arguments))
    process.start()
    return process


def run_spider(product, spider, **arguments):
    """Return the exit status of one run, and what it printed."""
    process = start_spider(product, spider, **arguments)
    process.join()
    printed = (product.folder / "spider.log").read_text()
    assert "Traceback" not in printed, printed
    return process.exitcode, printed


def _run_script(arguments, env, cwd, outputs):
    _set_environment(env)
    os.chdir(cwd)
    for descriptor, output in enumerate(outputs, 1):
        _redirect(descriptor, output)
    sys.argv = list(map(str, arguments))
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        atexit._run_exitfuncs()  # multiprocessing ends its processes without them


def _run_spider(env, log, spider, arguments):
    _set_environment(env)
    _redirect(2, log)
    raise SystemExit(fork_server.Runner().run([(spider, arguments)]))


def _set_environment(env):
    os.environ.clear()
    os.environ.update(env)
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    sys.dont_write_bytecode = "PYTHONDONTWRITEBYTECODE" in env
    tempfile.tempdir = None


def _redirect(descriptor, path):
    with path.open("w") as file:
        os.dup2(file.fileno(), descriptor)
