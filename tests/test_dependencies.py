import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions, version

from packaging.requirements import Requirement
from packaging.version import Version

from tests.support.product import PROJECT


def normalised(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def test_every_package_that_is_imported_is_declared():
    requirements = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    declared = {normalised(re.match(r"[\w.-]+", line)[0]) for line in requirements["dependencies"]}
    imported = set()
    for file in (PROJECT / "sitesearch").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    imported -= {"sitesearch", *sys.stdlib_module_names}
    providers = packages_distributions()
    assert "scrapy" in imported
    assert {
        name for name in imported if declared.isdisjoint(map(normalised, providers[name]))
    } == set()


def test_packages_whose_private_parts_we_use_cannot_be_upgraded_unnoticed():
    lines = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    allowed = {each.name: each.specifier for each in map(Requirement, lines)}
    for name in ("aiohttp", "scrapy", "scrapy-playwright"):
        major, minor, patch = Version(version(name)).release
        # Before 0.1, any release may change anything.
        following = f"{major}.{minor + 1}.0" if major or minor else f"0.0.{patch + 1}"
        assert version(name) in allowed[name] and following not in allowed[name]
