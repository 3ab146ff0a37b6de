"""What `sitesearch import` costs for a large export from a shop or a help centre.

Usage: python -m benchmarks.importing [--short N] [--long N] [--server URL]

A short row, in JSON Lines, has a title, two sentences from two manuals and a price. A long row, in
CSV, has a title, nine sentences, a summary, tags, a picture, two dates and five custom fields, and
every fourth one's body is HTML. No row names its language.
"""

import argparse
import csv
import html
import json
import os
import random
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.generated import path_of, rare_word, sentences, title_of
from benchmarks.harness import installation


def short_row(number: int) -> dict[str, object]:
    rng = random.Random(f"row {number}")
    return {
        "url": f"https://shop.example{path_of(number + 1)}",
        "title": title_of(number),
        "body": " ".join(rng.choices(sentences(), k=2)),
        "price": rng.randrange(100, 50_000) / 100,
    }


def long_row(number: int) -> dict[str, object]:
    rng = random.Random(f"row {number}")
    paragraphs = [" ".join(rng.choices(sentences(), k=3)) for _ in range(3)]
    if number % 4 == 0:
        paragraphs = [f"<p>{html.escape(text)}</p>" for text in paragraphs]
        paragraphs.insert(1, f"<h2>{title_of(rng.randrange(10**4))}</h2>")
    published = rng.randrange(1_500_000_000, 1_700_000_000)
    return {
        "url": f"https://shop.example{path_of(number + 1)}",
        "title": title_of(number),
        "summary": rng.choice(sentences()),
        "body": "\n".join(paragraphs),
        "tags": ", ".join(rare_word(rng.randrange(500)) for _ in range(3)),
        "image": f"https://shop.example/images/{number}.jpg",
        "published_at": f"{datetime.fromtimestamp(published, UTC):%Y-%m-%d}",
        "updated_at": datetime.fromtimestamp(published + rng.randrange(10**7), UTC).isoformat(),
        "sku": f"{rare_word(number)[:2].upper()}-{number:06}",
        "brand": rare_word(rng.randrange(200)).capitalize(),
        "price": rng.randrange(100, 50_000) / 100,
        "stock": rng.randrange(500),
        "on_sale": rng.random() < 0.1,
    }


def write_short_rows(folder: Path, count: int) -> Path:
    with (path := folder / "rows.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(short_row(number))}\n" for number in range(count))
    return path


def write_long_rows(folder: Path, count: int) -> Path:
    with (path := folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, long_row(0))
        writer.writeheader()
        writer.writerows(map(long_row, range(count)))
    return path


def measure(write_rows: Callable[[Path, int], Path], count: int, server: str) -> str:
    """Import a file into a new installation, and say what that cost."""
    with installation(server) as product:
        path = write_rows(product.folder, count)
        began = time.perf_counter()
        process = product.start("sitesearch", "import", str(path))
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"The import failed:\n{(product.folder / 'background.log').read_text()}")
        return (
            f"{path.stat().st_size / 1e6:.0f} MB of {path.suffix[1:]}: "
            f"{usage.ru_utime + usage.ru_stime:.1f} CPU-seconds, "
            f"{time.perf_counter() - began:.1f} s, {usage.ru_maxrss / 1000:.0f} MB of memory"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", type=int, default=200_000)
    parser.add_argument("--long", type=int, default=100_000)
    parser.add_argument("--server", default="")
    options = parser.parse_args()
    kinds = ("short", options.short, write_short_rows), ("long", options.long, write_long_rows)
    for kind, count, write_rows in kinds:
        if count:
            print(f"{count:,} {kind} rows, {measure(write_rows, count, options.server)}")


if __name__ == "__main__":
    main()
