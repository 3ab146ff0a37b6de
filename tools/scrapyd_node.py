"""`make scrapyd`: a Scrapyd on loopback, with the port and login of the first SCRAPYD_URL."""

import configparser
import importlib.util
import os
import shutil
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sitesearch.config.environment import Environment, child_environment, load_environment
from sitesearch.jobs.runners.scrapyd import Node
from sitesearch.model.errors import ConfigError, SitesearchError

TOOLS = Path(__file__).absolute().parent


def absolute_paths(environment: Environment) -> dict[str, str]:
    """Return the variables that name paths, made absolute for a process in another folder."""
    certificates, browser = environment.elasticsearch_ca_certs, environment.browser
    return {
        "SITESEARCH_DATA_DIR": str(environment.data_dir),
        "ELASTICSEARCH_CA_CERTS": certificates and _absolute(certificates),
        "SITESEARCH_BROWSER": _absolute(browser) if "/" in browser else browser,
    }


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())


def main() -> None:
    if not importlib.util.find_spec("scrapyd"):
        raise ConfigError("Scrapyd is not installed. Install it with: pip install '.[scrapyd]'")
    environment = load_environment()
    conf = configparser.ConfigParser()
    conf.read(TOOLS.parent / "settings" / "scrapyd.conf")
    options = conf["scrapyd"]
    for node in map(Node, environment.scrapyd_urls[:1]):
        options["http_port"] = str(urlsplit(node.url).port or options["http_port"])
        user, _, password = unquote(node.login).replace("%", "%%").partition(":")
        options["username"], options["password"] = user, password

    # Scrapyd reads its settings, finds its runner and keeps its eggs in the folder that it is in.
    folder = environment.folder(f"scrapyd-{options['http_port']}")
    with (folder / "scrapyd.conf").open("w") as file:
        conf.write(file)
    shutil.copy(TOOLS / "scrapyd_runner.py", folder)
    variables = child_environment(
        **absolute_paths(environment), SITESEARCH_CONFIG=str(environment.config_file or "")
    )
    os.chdir(folder)
    os.execve(sys.executable, [sys.executable, "-m", "scrapyd", "--pidfile="], variables)


if __name__ == "__main__":
    try:
        main()
    except SitesearchError as error:
        sys.exit(str(error))
