"""One service with 1,000 small sites on loopback: what it costs at rest, and how long sites wait.

Usage: python -m benchmarks.many_sites [--sites N] [--folder DIR]

With --folder, the crawled sites are kept there and used again. It needs Linux.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from benchmarks.harness import crawl, memory, process_tree
from benchmarks.site_farm import PAGES, SiteFarm
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.scheduling.jobs import UNDER_WAY, in_state, jobs
from sitesearch.catalog.scheduling.runs import runs
from sitesearch.catalog.sites import sites
from sitesearch.config.environment import ALERTS, Environment
from sitesearch.jobs.scheduling.control import crawl_states, request_crawl, stop_crawl
from sitesearch.jobs.scheduling.schedule import DAY, POLLS
from sitesearch.model.site import Site
from tests.support.product import Product, Service
from tests.support.site import wait_until

TARGET_CORES = 0.2
DEFAULTS = Site(url="")
COLLECTIONS = ["default", *(f"other{number}" for number in range(1, 10))]
SLOW_SITES = 6  # their crawls fill the four slots, and two more wait
WARM_UP, AT_REST, BUSY, STARVED_AFTER = 15, 90, 45, 300  # seconds


class Installation:
    """The sites, crawled once, with search by meaning and alerts on."""

    def __init__(self, folder: Path, count: int, stack: ExitStack) -> None:
        folder.chmod(0o755)  # started by root, nginx's workers run as another user
        self.farm = SiteFarm(folder / "sites", count + SLOW_SITES)
        stack.enter_context(self.farm.served())
        self.urls, self.slow_urls = self.farm.urls[:count], self.farm.urls[count:]
        product = self.product = Product(folder)
        del product.env["SITESEARCH_EMBEDDINGS"]
        config = [
            f'[[sites]]\nurl = "{url}"\ncollection = "{COLLECTIONS[number % len(COLLECTIONS)]}"\n'
            for number, url in enumerate(self.urls)
        ]
        product.config.write_text("".join(config))
        if not (folder / "data").exists():
            self._crawl_all()
        slow = (f'[[sites]]\nurl = "{url}"\ndelay = 60\nrecrawl = 0\n' for url in self.slow_urls)
        product.config.write_text("".join([*config, *slow]))
        product.output("sites")  # which stores them
        catalog = open_catalog(Environment(data_dir=folder / "data"))
        self.catalog = stack.enter_context(closing(catalog))
        self.ids = {site.settings.url: site.id for site in sites.list_all(self.catalog)}

    def _crawl_all(self) -> None:
        def crawl_collection(name: str) -> None:
            done = self.product.run("sitesearch", "crawl", "--collection", name, timeout=7200)
            assert done.returncode == 0, done.stderr[-2000:]

        began = time.perf_counter()
        self.product.output("sites")
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            list(threads.map(crawl_collection, COLLECTIONS))
        assert self.product.run("sitesearch", "embed", timeout=7200).returncode == 0
        print(f"First crawls and vectors: {time.perf_counter() - began:.0f} s", flush=True)

    def make_due(self, due_at: dict[str, float]) -> None:
        """Date each site's last crawl so that its next poll is due then, and no recrawl is."""
        assert wait_until(lambda: not self._is_fetching_changes(), 120)
        with self.catalog.write() as connection:
            for url, at in due_at.items():
                id, ended = self.ids[url], at - DEFAULTS.poll
                times = {"since": ended, "heartbeat_at": ended, "finished_at": ended}
                connection.execute(runs.update().filter_by(site_id=id).values(times))
                connection.execute(jobs.delete().filter_by(site_id=id))
        self.product.config.touch()  # which has the scheduler read every site's schedule again

    def waits(self, due_at: dict[str, float]) -> list[float]:
        """Wait for these polls. Returns the seconds by which each was late, by nginx's log."""
        found: list[float] = []

        def have_all_come() -> bool:
            time.sleep(1)  # reading the log takes CPU time from the service
            asked = self.farm.sitemap_requests()
            firsts = ([t - at for t in asked[url] if t >= at][:1] for url, at in due_at.items())
            found[:] = [late for first in firsts for late in first]
            return len(found) == len(due_at)

        if not wait_until(have_all_come, STARVED_AFTER):
            sys.exit(f"{len(due_at) - len(found)} sites were not polled in {STARVED_AFTER} s.")
        return found

    def _is_fetching_changes(self) -> bool:
        with self.catalog.read() as connection:
            return any(job.kind in POLLS for job in in_state(connection, UNDER_WAY))

    def count_runs(self) -> int:
        with self.catalog.read() as connection:
            return connection.scalar(sa.select(sa.func.max(runs.c.id)))

    @contextmanager
    def under_strain(self, hanging: list[str]) -> Iterator[None]:
        """Have long crawls fill their slots, and these sites hang."""
        slow_ids = [self.ids[url] for url in self.slow_urls]

        def running() -> int:
            return sum(crawl_states(self.catalog, id)[id].is_running for id in slow_ids)

        try:
            for url in hanging:
                self.farm.set_hanging(url, True)
            for id in slow_ids:
                request_crawl(self.catalog, id)
            assert wait_until(lambda: running() == 4, 60)
            yield
            assert running() == 4, "the long crawls ended too soon"
        finally:
            for url in hanging:
                self.farm.set_hanging(url, False)
            for id in reversed(slow_ids):
                stop_crawl(self.catalog, id)
            wait_until(lambda: not running(), 60)


def cpu_seconds(pid: int) -> dict[int, float]:
    """The CPU time so far of a process and of each of its descendants."""
    seconds = {}
    for each in process_tree(pid):
        with suppress(OSError):
            ticks = Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split()[11:13]
            seconds[each] = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return seconds


def describe(seconds: list[float]) -> str:
    return f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"


def search_times(service: Service) -> str:
    times = []
    for _ in range(200):
        began = time.perf_counter()
        assert service.search("river")["hits"]
        times.append(1000 * (time.perf_counter() - began))
        time.sleep(0.03)
    slowest = statistics.quantiles(times, n=20)[-1]
    return f"median {statistics.median(times):.0f} ms, 95th percentile {slowest:.0f} ms"


def spread(urls: list[str], start: float, seconds: float) -> dict[str, float]:
    return {url: start + seconds * number / len(urls) for number, url in enumerate(urls)}


def measure_rest(installation: Installation, service: Service) -> float:
    """Return the cores that are used while polls are spread evenly over their interval."""
    due_at = spread(installation.urls, time.time() + 1, DEFAULTS.poll)
    installation.make_due(due_at)
    time.sleep(WARM_UP)
    runs_before, began = installation.count_runs(), time.time()
    first, last = cpu_seconds(service.pid), {}
    while time.time() < began + AT_REST:
        time.sleep(0.5)
        last |= cpu_seconds(service.pid)
    cores = (sum(last.values()) - sum(first.values())) / (time.time() - began)
    waits = installation.waits({u: at for u, at in due_at.items() if 0 <= at - began < AT_REST})
    new_runs = installation.count_runs() - runs_before
    print(f"At rest: {cores:.3f} cores, {memory(service.pid) / 1e6:.0f} MB")
    print(f"  {len(waits)} polls started {new_runs} runs, and waited: {describe(waits)}")
    print(f"  a search: {search_times(service)}", flush=True)
    return cores


def measure_changes(installation: Installation, service: Service, hanging: list[str]) -> None:
    """Change a page on some of the sites whose polls fall due, among hanging ones."""
    searched = installation.urls[:: len(COLLECTIONS)][-8:]
    others = [url for url in installation.urls if url not in (*searched, *hanging)]
    start = time.time() + 3
    changed, unchanged = spread(searched, start + 5, BUSY - 5), spread(others, start, DEFAULTS.poll)
    words = {url: f"w{uuid.uuid4().hex[:12]}" for url in changed}
    for url, word in words.items():
        installation.farm.change_page(url, word)
    installation.make_due(changed | unchanged | dict.fromkeys(hanging, start))
    delays = []
    for url, word in words.items():
        time.sleep(max(changed[url] - time.time(), 0))
        assert wait_until(lambda word=word: service.search(f'"{word}"')["hits"], 120)
        delays.append(time.time() - changed[url])
    waits = installation.waits(changed | {u: t for u, t in unchanged.items() if t < start + BUSY})
    print(f"  {len(waits)} polls waited: {describe(waits)}")
    print(f"  from its poll's due time to a searchable changed page: {describe(delays)}")


def measure_backlog(installation: Installation, service: Service, hanging: list[str]) -> None:
    """Make every poll due at once, as it is after the service has been stopped for a while."""
    due_at = dict.fromkeys(installation.urls, time.time() + 3)
    installation.make_due(due_at)
    time.sleep(8)
    searches = search_times(service)
    waits = installation.waits({url: at for url, at in due_at.items() if url not in hanging})
    print(f"  with every poll due at once, they waited: {describe(waits)}")
    print(f"  a search meanwhile: {searches}", flush=True)


def main(folder: Path, count: int) -> str | None:
    print(f"{count:,} sites of {PAGES} pages, in {len(COLLECTIONS)} collections", flush=True)
    with ExitStack() as stack:
        installation = Installation(folder, count, stack)
        product, urls = installation.product, installation.urls
        recrawl = statistics.median(crawl(product, url)[1] for url in urls[:3])
        installation.make_due(dict.fromkeys(urls, time.time() + DEFAULTS.poll))
        product.env[ALERTS] = installation.farm.alerts_url
        service = stack.enter_context(product.serve())
        service.search("river")  # which loads the index and the model
        cores = measure_rest(installation, service)
        hanging = random.Random(0).sample(urls[1 :: len(COLLECTIONS)], count // 20)
        print(f"With every crawl slot taken, and {len(hanging)} sites hanging:")
        with installation.under_strain(hanging):
            measure_changes(installation, service, hanging)
            measure_backlog(installation, service, hanging)
    by_default, daily = (count * recrawl / every for every in (DEFAULTS.recrawl, DAY))
    print(f"An unchanged recrawl takes {recrawl:.1f} CPU-s. With the recrawls, the total is")
    print(f"  {cores + by_default:.3f} cores by default, and {cores + daily:.3f} if they are daily")
    return None if cores + daily < TARGET_CORES else f"That is over the target of {TARGET_CORES}."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=1000)
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (chosen := (arguments.folder or Path(scratch)).resolve()).mkdir(exist_ok=True)
        sys.exit(main(chosen, arguments.sites))
