"""What it costs to load the PostgreSQL manual into a search server, in one language and in many.

Usage: python -m benchmarks.loading SERVER_URL

Nothing else may use the server meanwhile, since its whole CPU time is counted. For many languages,
the pages keep their English text and are only labelled with each language in turn.
"""

import sys
import time
from contextlib import closing
from dataclasses import replace
from statistics import median

import httpx
import msgspec

from benchmarks.harness import installation
from benchmarks.judgements import judged_manual
from sitesearch.config.environment import Environment
from sitesearch.index import open_index
from sitesearch.model.document import Document

LANGUAGES = (
    "en de fr es it pt nl sv da no fi ru cs hu ro tr el bg ca et eu ga gl hi hy id lt lv ar zh"
)
ROUNDS = 3


def measure(environment: Environment, documents: list[Document]) -> str:
    with (
        closing(open_index(environment, "loading")) as index,
        httpx.Client(base_url=environment.elasticsearch_url, trust_env=False, timeout=600) as http,
    ):

        def cpu_seconds() -> tuple[float, float]:
            nodes = http.get("/_nodes/stats/process").json()["nodes"].values()
            server = sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000
            return time.process_time(), server

        name, _ = index.replace(documents)  # which warms up both sides
        ours, servers = [], []
        for _ in range(ROUNDS):
            before = cpu_seconds()
            name, _ = index.replace(documents)
            after = cpu_seconds()
            ours.append(after[0] - before[0])
            servers.append(after[1] - before[1])
        http.post(f"/{name}/_forcemerge?max_num_segments=1").raise_for_status()
        http.post(f"/{name}/_refresh").raise_for_status()
        (segment,) = http.get(f"/_cat/segments/{name}?format=json&bytes=b").json()
    size = int(segment["size"]) / len(documents) / 1000
    return f"{median(ours):.1f} s here, {median(servers):.1f} s on the server, {size:.1f} KB a page"


def main(server: str) -> None:
    with judged_manual("postgresql") as judged, installation(server) as product:
        pages = msgspec.convert(
            [*product.crawl(judged.url, concurrency=16).values()], list[Document]
        )
        environment = Environment(
            data_dir=product.folder,
            elasticsearch_url=server,
            index_prefix=product.env["SITESEARCH_INDEX_PREFIX"],
        )
        codes = LANGUAGES.split()
        for count in (1, 3, len(codes)):
            labelled = [replace(page, language=codes[n % count]) for n, page in enumerate(pages)]
            print(f"{count} languages: {measure(environment, labelled)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
