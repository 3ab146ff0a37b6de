"""A real search server on loopback: conda-forge's OpenSearch.

`python -m tests.support.search_server [PORT]` runs one until it is interrupted.
`TEST_OPENSEARCH_VERSION` chooses another of conda-forge's versions.
"""

import contextlib
import fcntl
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import pytest

VERSION = os.environ.get("TEST_OPENSEARCH_VERSION") or "2.19.1"
PACKAGE = f"opensearch={VERSION}"
JAVA_VERSION = 17 if VERSION.startswith("2.") else 21  # the oldest that it runs on
NOBODY = 65534
# Not under the home folder: started by root, the server runs as a user who cannot enter that.
CACHE = Path("/var/tmp") / f"sitesearch-{os.getuid()}"


class Unavailable(Exception):
    """This machine cannot run the server."""


class SearchServer:
    """It keeps its port and data across `stop` and `start`. `close` deletes the data."""

    def __init__(self, port=0):
        self._home, self._java = _install()
        self.port = port or _free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._folder = Path(tempfile.mkdtemp(prefix="server-", dir=CACHE))
        shutil.copytree(self._home / "config", self._folder / "config")
        # Version 3 confines itself with an agent, where version 2 uses Java's security manager.
        agent = "".join(f"-javaagent:{j}\n" for j in self._home.glob("agent/opensearch-agent.jar"))
        # The stock options write logs beside the program. The quick compiler alone starts sooner.
        (self._folder / "config/jvm.options").write_text(
            "-Xms256m\n-Xmx1g\n-XX:+UseSerialGC\n-XX:TieredStopAtLevel=1\n"
            f"-Djava.io.tmpdir={self._folder}\n18-23:-Djava.security.manager=allow\n"
            f"{agent}"
        )
        if os.getuid() == 0:
            for path in [self._folder, *self._folder.rglob("*")]:
                os.chown(path, NOBODY, NOBODY)

    def start(self):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                raise Unavailable(f"port {self.port} is in use")
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": _free_port(),
            "path.data": self._folder / "data",
            "path.logs": self._folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        log = self._folder / "output.log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [self._home / "bin/opensearch", *(f"-E{k}={v}" for k, v in settings.items())],
                env={
                    "PATH": os.environ["PATH"],
                    "OPENSEARCH_JAVA_HOME": str(self._java),
                    "OPENSEARCH_PATH_CONF": str(self._folder / "config"),
                    "OPENSEARCH_TMPDIR": str(self._folder),
                },
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # It refuses to run as root.
                **(
                    {"user": NOBODY, "group": NOBODY, "extra_groups": []} if not os.getuid() else {}
                ),
            )
        deadline = time.monotonic() + 180
        while not self._is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"The search server did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.2)
        return self

    def stop(self):
        """As a crash would."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        self.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _is_ready(self):
        health = f"{self.url}/_cluster/health?wait_for_status=yellow&timeout=1s"
        try:
            with urllib.request.urlopen(health, timeout=5):
                return True
        except OSError:
            return False


@contextlib.contextmanager
def running_server():
    """A server of a test's own, which it may stop. The test is skipped where none can run."""
    try:
        server = SearchServer()
    except Unavailable as reason:
        pytest.skip(f"no search server: {reason}")
    with contextlib.closing(server):
        yield server.start()


@pytest.fixture(scope="session")
def search_server(tmp_path_factory):
    """The URL of the server that all workers share. Never stop it: use `running_server`."""
    if url := os.environ.get("TEST_ELASTICSEARCH_URL"):
        yield url.rstrip("/")
        return
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    address = folder / "search-server.url"
    with contextlib.ExitStack() as owned, (folder / "search-server.users").open("a") as users:
        with _locked(folder / "search-server.lock"):
            fcntl.flock(users, fcntl.LOCK_SH)
            if is_owner := not address.exists():
                address.write_text(owned.enter_context(running_server()).url)
        yield address.read_text()
        if is_owner:
            fcntl.flock(users, fcntl.LOCK_EX)  # once every other worker has done with it
            address.unlink()


def _install():
    """The server's folder and Java's. It is downloaded once."""
    CACHE.mkdir(exist_ok=True)
    if CACHE.lstat().st_uid != os.getuid():
        raise Unavailable(f"{CACHE} belongs to another user")
    CACHE.chmod(0o755)
    prefix = CACHE / PACKAGE.replace("=", "-")
    home = prefix / "libexec/opensearch"
    with _locked(CACHE / "install.lock"):
        java = _java()
        if not (home / "extensions").exists():
            # By its URL, because on Arm the solver finds no Java for it.
            found = json.loads(_micromamba("search", "-c", "conda-forge", "--json", PACKAGE))
            shutil.rmtree(prefix, ignore_errors=True)
            _micromamba("create", "-y", "-p", prefix, found["result"]["pkgs"][0]["url"])
            for name in ("plugins", "extensions"):
                (home / name).mkdir(exist_ok=True)
    return home, java


def _java():
    if system := shutil.which("java"):
        said = subprocess.run([system, "--version"], capture_output=True, text=True).stdout
        if (major := re.search(r"\d+", said)) and int(major[0]) >= JAVA_VERSION:
            return Path(system).resolve().parents[1]
    prefix = CACHE / "openjdk"
    if not (prefix / "lib/jvm/bin/java").exists():
        _micromamba("create", "-y", "-p", prefix, "-c", "conda-forge", "openjdk=21")
    return prefix / "lib/jvm"


def _micromamba(*arguments):
    remedy = f"Install micromamba and Java {JAVA_VERSION}, or set TEST_ELASTICSEARCH_URL"
    if not shutil.which("micromamba"):
        raise Unavailable(f"micromamba is not installed. {remedy}")
    done = subprocess.run(["micromamba", *arguments], capture_output=True, text=True, umask=0o022)
    if done.returncode:
        raise Unavailable(f"micromamba failed: {done.stderr.strip()[-300:]}. {remedy}")
    return done.stdout


@contextlib.contextmanager
def _locked(path):
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def main(port="9200"):
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.closing(SearchServer(int(port))) as server:
            server.start()
            print("OpenSearch is up. Ctrl-C stops it and deletes its data. To use it:")
            print(f"  export ELASTICSEARCH_URL={server.url}", flush=True)
            server.process.wait()
    except Unavailable as reason:
        sys.exit(f"The search server cannot start: {reason}.")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main(*sys.argv[1:])
