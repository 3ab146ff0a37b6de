"""`make deploy`: build the egg, and send it to every node of SCRAPYD_URL, or to scrapy.cfg's.

scrapyd-deploy exits 0 when a node refuses the egg, and leaves the broken version in charge.
"""

import argparse
import configparser
import io
import py_compile
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

from sitesearch.config.environment import load_environment
from sitesearch.jobs.runners.base import NoNode
from sitesearch.jobs.runners.scrapyd import PROJECT, Node
from sitesearch.model.errors import SitesearchError

CHECKOUT = Path(__file__).absolute().parents[1]


def build_egg(source: Path, version: str) -> bytes:
    buffer = io.BytesIO()
    files = [*(source / "sitesearch").rglob("*"), *(source / "settings").glob("*.py")]
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as egg:
        egg.writestr(
            "EGG-INFO/PKG-INFO", f"Metadata-Version: 2.1\nName: {PROJECT}\nVersion: {version}\n"
        )
        egg.writestr("EGG-INFO/entry_points.txt", "[scrapy]\nsettings = settings.production\n")
        for path in sorted(files):
            if path.is_file() and "__pycache__" not in path.parts:
                name = path.relative_to(source).as_posix()
                egg.write(path, name)
                if path.suffix == ".py":
                    egg.writestr(f"{name}c", _compiled(path, name))
    return buffer.getvalue()


def _compiled(path: Path, name: str) -> bytes:
    """Nothing can be cached inside an egg, so each job would compile the project anew."""
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder) / "module.pyc"
        mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
        try:
            py_compile.compile(str(path), str(target), name, doraise=True, invalidation_mode=mode)
        except py_compile.PyCompileError as error:
            raise SitesearchError(f"Nothing was deployed. Mend this first:\n{error}") from None
        return target.read_bytes()


def deploy(node: Node, egg: bytes, version: str) -> None:
    try:
        node.post("addversion", 120, version=version, egg=egg)
        if "site" not in node.get("listspiders", project=PROJECT, _version=version)["spiders"]:
            raise NoNode(f"Scrapyd at {node.url} finds no spider named site in the egg.")
    except NoNode:
        with suppress(NoNode):
            node.post("delversion", version=version)
        raise


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, default=CHECKOUT, help="the checkout to deploy")
    source = parser.parse_args().source
    conf = configparser.ConfigParser()
    conf.read(CHECKOUT / "scrapy.cfg")
    nodes = [Node(url) for url in load_environment().scrapyd_urls or [conf["deploy"]["url"]]]
    version = str(time.time_ns() // 1_000_000)
    egg, status = build_egg(source, version), 0
    for node in nodes:
        try:
            deploy(node, egg, version)
            print(f"Deployed version {version} to {node.url}.")
        except NoNode as error:
            print(f"The deploy failed. {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except SitesearchError as error:
        sys.exit(str(error))
