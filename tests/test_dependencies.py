import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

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
