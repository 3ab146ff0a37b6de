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
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sitesearch.config.environment import load_environment, scrapy_settings_module
from sitesearch.jobs.runners.base import NoNode
from sitesearch.jobs.runners.scrapyd import PROJECT, Node
from sitesearch.model.errors import SitesearchError

CHECKOUT = Path(__file__).absolute().parents[1]


def build_egg(source: Path, version: str) -> bytes:
    buffer = io.BytesIO()
    modules = settings_modules(source)
    packages = {"sitesearch", *(module.partition(".")[0] for module in modules)}
    files = {
        path: path.relative_to(root) for name in packages for root, path in _files(source, name)
    }
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as egg:
        egg.writestr(
            "EGG-INFO/PKG-INFO", f"Metadata-Version: 2.1\nName: {PROJECT}\nVersion: {version}\n"
        )
        egg.writestr("EGG-INFO/entry_points.txt", f"[scrapy]\nsettings = {modules[0]}\n")
        for path, relative in sorted(files.items()):
            if path.is_file() and "__pycache__" not in path.parts:
                name = relative.as_posix()
                egg.write(path, name)
                if path.suffix == ".py":
                    egg.writestr(f"{name}c", _compiled(path, name))
    return buffer.getvalue()


def settings_modules(source: Path) -> list[str]:
    """The modules that SCRAPY_SETTINGS_MODULE and scrapy.cfg name. Jobs start with the first.

    The others go into the egg too, since a site may remember any of them.
    """
    conf = configparser.ConfigParser()
    conf.read(source / "scrapy.cfg")
    named = dict(conf["settings"]) if conf.has_section("settings") else {}
    first = [scrapy_settings_module(), named.get("production"), named.get("default")]
    return [*filter(None, first), *named.values(), "sitesearch.crawl.settings"]


def _files(source: Path, name: str) -> Iterator[tuple[Path, Path]]:
    """Each file of a top-level package or module, with the folder that it is imported from."""
    # Where the source has no sitesearch, the copy that is installed on the node runs.
    for root in [source] if name == "sitesearch" else [source, *map(Path, sys.path)]:
        if found := [*(root / name).rglob("*"), *root.glob(f"{name}.py")]:
            yield from ((root, path) for path in found)
            return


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
    parser.add_argument(
        "--source", type=Path, default=CHECKOUT, help="a checkout, or a project of your own"
    )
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
