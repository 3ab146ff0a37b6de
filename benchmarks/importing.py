"""What `sitesearch import` costs for a large export from a shop or a help centre.

Usage: python -m benchmarks.importing [--rows N] [--format csv|jsonl] [--server URL]

Each row has a title, about 150 words from two manuals, a summary, tags, a picture, two dates and
five custom fields. Every fourth body is HTML. No row names its language.
"""

import argparse
import csv
import html
import json
import os
import random
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.generated import path_of, rare_word, sentences, title_of
from benchmarks.harness import installation


def row_of(number: int) -> dict[str, object]:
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


def write_rows(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, row_of(0))
            writer.writeheader()
            writer.writerows(map(row_of, range(count)))
        else:
            file.writelines(f"{json.dumps(row_of(number))}\n" for number in range(count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--format", choices=["csv", "jsonl"], default="csv")
    parser.add_argument("--server", default="")
    options = parser.parse_args()
    with installation(options.server) as product:
        path = product.folder / f"rows.{options.format}"
        write_rows(path, options.rows)
        began = time.perf_counter()
        process = product.start("sitesearch", "import", str(path))
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"The import failed:\n{(product.folder / 'background.log').read_text()}")
        print(
            f"{options.rows:,} rows, {path.stat().st_size / 1e6:.0f} MB of {options.format}: "
            f"{usage.ru_utime + usage.ru_stime:.1f} CPU-seconds, "
            f"{time.perf_counter() - began:.1f} s, {usage.ru_maxrss / 1000:.0f} MB of memory"
        )


if __name__ == "__main__":
    main()
