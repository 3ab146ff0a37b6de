"""Measure the word precision, recall and F1 of `sitesearch extract`, and its CPU time for a page.

Usage: python benchmarks/extraction.py PAGES.jsonl.xz

The pages are those of WCXB, the Web Content Extraction Benchmark by Murrough Foley
(github.com/Murrough-Foley/web-content-extraction-benchmark, CC BY 4.0): one JSON object a line,
with the page's `html`, its `type` and its main `text`. The file may also be uncompressed.
"""

import argparse
import json
import lzma
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))


def scores(found: str, truth: str) -> tuple[float, float, float]:
    """Return the precision, recall and F1 of the words in `found`."""
    ours, theirs = words(found), words(truth)
    if not ours or not theirs:
        agree = float(ours == theirs)
        return agree, agree, agree
    shared = (ours & theirs).total()
    return shared / ours.total(), shared / theirs.total(), 2 * shared / (ours + theirs).total()


def extract(files: list[Path]) -> tuple[list[str], float]:
    """Return each file's body, and the CPU seconds of the whole command, start-up included."""
    command = [sys.executable, "-m", "sitesearch", "extract", "--json", *map(str, files)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return [json.loads(line)["body"] for line in output.splitlines()], used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    pages = parser.parse_args().pages
    if not pages.is_file():
        parser.error(f"{pages} is not a file")
    files, labels = [], []
    with tempfile.TemporaryDirectory() as scratch:
        with (lzma.open if pages.suffix == ".xz" else open)(pages, "rb") as lines:
            for number, page in enumerate(map(json.loads, lines)):
                files.append(Path(scratch, f"{number}.html"))
                # The byte-order mark overrides whichever encoding the page once declared.
                files[-1].write_text(page["html"], encoding="utf-8-sig", errors="replace")
                labels.append((page["type"], page["text"]))
        bodies, seconds = extract(files)
    rows = defaultdict(list)
    for body, (kind, truth) in zip(bodies, labels, strict=True):
        rows[kind].append(scores(body, truth))
    rows = {**dict(sorted(rows.items())), "all": [row for group in rows.values() for row in group]}
    print(f"{'':14}{'pages':>6}{'precision':>10}{'recall':>10}{'F1':>10}")
    for kind, group in rows.items():
        means = "".join(f"{mean(column):10.3f}" for column in zip(*group, strict=True))
        print(f"{kind:14}{len(group):6}{means}")
    print(f"Pages that lose half their text: {mean(row[1] < 0.5 for row in rows['all']):.1%}")
    print(f"CPU a page: {1000 * seconds / len(files):.2f} ms")


if __name__ == "__main__":
    main()
