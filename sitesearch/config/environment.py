"""The one place that reads environment variables."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from sitesearch.model.errors import ConfigError

# The form of a collection's name and of the index prefix.
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
NAME_RULE = "up to 64 lower-case letters, digits, - and _, starting with a letter or digit"
# The model for search by meaning: its name on the Hugging Face Hub, and the revision.
DEFAULT_EMBEDDINGS = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
NO_CONFIG_FILE = "-"  # as SITESEARCH_CONFIG, it keeps ./sitesearch.toml from being read
ALERTS = "SITESEARCH_ALERTS"
_SCHEME = "[A-Za-z0-9]+://"


@dataclass(frozen=True, kw_only=True)
class Environment:
    """The installation's settings. docs/configuration.md describes their variables."""

    data_dir: Path
    named_config_file: Path | None = None
    default_config_file: Path | None = None  # read only if it exists
    index_prefix: str = "sitesearch"
    elasticsearch_url: str = field(default="", repr=False)  # may hold a user and password
    elasticsearch_api_key: str = field(default="", repr=False)
    elasticsearch_ca_certs: str = ""
    elasticsearch_cloud_id: str = ""
    database_url: str = field(default="", repr=False)
    secret: str = field(default="", repr=False)
    scrapyd_urls: tuple[str, ...] = field(default=(), repr=False)
    browser: str = ""
    event_days: int = 30
    json_logs: bool | None = None  # None leaves it to the Scrapy settings profile
    kibana_url: str = field(default="", repr=False)
    kibana_api_key: str = field(default="", repr=False)
    # A model's hub name or folder, or a service's URL. With none, search is by keywords alone.
    embeddings: str = field(default="", repr=False)
    embeddings_model: str = ""
    embeddings_api_key: str = field(default="", repr=False)
    embeddings_languages: tuple[str, ...] | None = None  # none in it: all. None: the model decides
    alert_urls: tuple[str, ...] = field(default=(), repr=False)  # Apprise's URLs of the receivers
    service_proxy: str = field(default="", repr=False)  # for the receivers and the embeddings

    @property
    def config_file(self) -> Path | None:
        """The file that defines sites. The default one may be created while a service runs."""
        default = self.default_config_file
        return self.named_config_file or (default if default and default.exists() else None)

    @property
    def uses_elasticsearch(self) -> bool:
        return bool(self.elasticsearch_url or self.elasticsearch_cloud_id)

    @property
    def keeps_events(self) -> bool:
        """Whether events are recorded for the events index."""
        return self.uses_elasticsearch and self.event_days > 0

    def folder(self, name: str = "") -> Path:
        """Return the data folder, or the folder `name` in it.

        A missing folder is created, with access for its owner only.
        """
        try:
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.data_dir / name).mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise ConfigError(
                f"The data folder {self.data_dir} cannot be used: {error.strerror}. "
                "Set SITESEARCH_DATA_DIR to a folder that you may write to."
            ) from error
        return self.data_dir / name


def load_environment() -> Environment:
    """Read and validate the environment variables. Raises ConfigError for a wrong value."""
    prefix = _read("SITESEARCH_INDEX_PREFIX") or "sitesearch"
    if not NAME.fullmatch(prefix):
        raise ConfigError(f"SITESEARCH_INDEX_PREFIX is {prefix!r}. Use {NAME_RULE}.")
    return Environment(
        data_dir=_data_dir(),
        named_config_file=_named_config_file(),
        default_config_file=_default_config_file(),
        index_prefix=prefix,
        elasticsearch_url=_read("ELASTICSEARCH_URL"),
        elasticsearch_api_key=_read("ELASTICSEARCH_API_KEY"),
        elasticsearch_ca_certs=_read("ELASTICSEARCH_CA_CERTS"),
        elasticsearch_cloud_id=_read("ELASTICSEARCH_CLOUD_ID"),
        database_url=_read("SITESEARCH_DATABASE_URL"),
        secret=_read("SITESEARCH_SECRET"),
        scrapyd_urls=tuple(_read("SCRAPYD_URL").replace(",", " ").split()),
        browser=_read("SITESEARCH_BROWSER"),
        event_days=_event_days(),
        json_logs=_json_logs(),
        kibana_url=_read("KIBANA_URL"),
        kibana_api_key=_read("KIBANA_API_KEY"),
        embeddings=_embeddings(),
        embeddings_model=_read("SITESEARCH_EMBEDDINGS_MODEL"),
        embeddings_api_key=_read("SITESEARCH_EMBEDDINGS_API_KEY"),
        embeddings_languages=_embeddings_languages(),
        alert_urls=_alert_urls(),
        service_proxy=_read("SITESEARCH_SERVICE_PROXY"),
    )


def credential(variable: str, key: str) -> str:
    """Return the credential in an environment variable.

    `key` is the site setting that names the variable, and is used in the error message.
    """
    value = _read(variable)
    if not value:
        raise ConfigError(
            f"{key} names the environment variable {variable}, which is not set. "
            "Set it wherever the crawl runs."
        )
    if not value.isprintable():
        raise ConfigError(f"{variable} holds a line break or control character. Remove it.")
    return value


def scrapy_settings_module() -> str:
    return _read("SCRAPY_SETTINGS_MODULE")


def scrapy_project() -> str:
    """Return the key under [settings] in scrapy.cfg that names the settings module."""
    return _read("SCRAPY_PROJECT") or "default"


def child_environment(**changes: str) -> dict[str, str]:
    """Return this process's environment variables with `changes`, for a child process.

    The URLs of the alerts' receivers are left out, since no job, worker or browser needs them.
    """
    return {name: value for name, value in os.environ.items() if name != ALERTS} | changes


def replace_crawl_proxy(environment: Environment) -> None:
    """Have this process, which must not crawl, use SITESEARCH_SERVICE_PROXY or else no proxy."""
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        os.environ[name] = os.environ[name.upper()] = environment.service_proxy


def _read(name: str) -> str:
    return os.environ.get(name, "").strip()


def _alert_urls() -> tuple[str, ...]:
    # A URL may itself hold commas and spaces, as between the addresses of an e-mail.
    parts = re.split(rf"""[\s,;'"]+(?={_SCHEME})""", _read(ALERTS).strip(",;'\" "))
    urls = tuple(dict.fromkeys(filter(None, parts)))
    if urls and not re.match(_SCHEME, urls[0]):
        raise ConfigError(
            f"{ALERTS} does not start with a receiver's URL. Write each as Apprise does, such as "
            "mailtos://USER:PASSWORD@example.com or jsons://example.com/hook, with spaces between."
        )
    return urls


def _event_days() -> int:
    days = _read("SITESEARCH_EVENT_DAYS") or str(Environment.event_days)
    if not re.fullmatch("[0-9]{1,4}", days):
        raise ConfigError(
            f"SITESEARCH_EVENT_DAYS is {days!r}. Give a number of days below 10000, or 0 for none."
        )
    return int(days)


def _embeddings() -> str:
    given = _read("SITESEARCH_EMBEDDINGS")
    if given.lower() in ("off", "false", "no", "none", "0"):
        return ""
    is_default = given.lower() in ("", "on", "true", "yes", "1")
    return DEFAULT_EMBEDDINGS if is_default or DEFAULT_EMBEDDINGS.startswith(f"{given}@") else given


def _embeddings_languages() -> tuple[str, ...] | None:
    given = _read("SITESEARCH_EMBEDDINGS_LANGUAGES")
    tags = given.lower().replace(",", " ").split()
    if tags == ["all"]:
        return ()
    if not all(re.fullmatch(r"[a-z]{2,3}([-_]\w+)*", tag) for tag in tags):
        raise ConfigError(
            f"SITESEARCH_EMBEDDINGS_LANGUAGES is {given!r}. Give codes such as de,fr, or: all"
        )
    return tuple(sorted({re.split("[-_]", tag)[0] for tag in tags})) or None


def _json_logs() -> bool | None:
    if not (given := _read("SITESEARCH_LOG_FORMAT").lower()):
        return _read("SCRAPY_PROJECT") == "production" or None
    if given not in ("json", "text"):
        raise ConfigError(f"SITESEARCH_LOG_FORMAT is {given!r}. Choose json or text.")
    return given == "json"


def _data_dir() -> Path:
    if given := _read("SITESEARCH_DATA_DIR"):
        return Path(given).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("sitesearch")


def _named_config_file() -> Path | None:
    given = _read("SITESEARCH_CONFIG")
    return None if given in ("", NO_CONFIG_FILE) else Path(given).expanduser().absolute()


def _default_config_file() -> Path | None:
    return None if _read("SITESEARCH_CONFIG") else Path("sitesearch.toml").absolute()
