"""What all the machines that share a PostgreSQL catalog must agree on."""

import socket

import sqlalchemy as sa

from sitesearch.catalog.access import installation
from sitesearch.catalog.db.database import Catalog, store
from sitesearch.config.environment import Environment
from sitesearch.config.secret import derive, load_secret, random_value
from sitesearch.model.errors import ConfigError

# Names in the installation's table.
SECRET, INDEX, FOUNDER = "secret_fingerprint", "index_place", "founder"
_SERVER = "server "
_ADOPT = "stop sitesearch on every machine, and run here: sitesearch catalog adopt"


def admit(catalog: Catalog) -> None:
    """Refuse a machine that disagrees with the others. The first one sets the terms."""
    ours = terms(catalog.environment)
    agreed = {name: installation.set_default(catalog, name, value) for name, value in ours.items()}
    problems = []
    if agreed[INDEX] != ours[INDEX]:
        problems.append(_other_index(agreed[INDEX], ours[INDEX], agreed[FOUNDER]))
    if agreed[SECRET] != ours[SECRET]:
        problems.append(
            "Its secret is not the catalog's, so sites would refuse its User-Agent and signatures. "
            f"Set SITESEARCH_SECRET to the secret in use on {agreed[FOUNDER]}: that variable, or "
            f"else the file named secret in that folder. To change the secret on purpose, {_ADOPT}"
        )
    if problems:
        opening = f"This machine may not use the catalog at {catalog.location}."
        raise ConfigError("\n".join([opening, *problems]))


def terms(environment: Environment) -> dict[str, str]:
    return {
        SECRET: secret_fingerprint(environment),
        INDEX: _index_place(environment),
        FOUNDER: f"{socket.gethostname()}:{environment.data_dir}",
    }


def set_terms(connection: sa.Connection, given: dict[str, str]) -> None:
    rows = [{"name": name, "value": value} for name, value in given.items()]
    store(connection, installation.installation, rows)


def secret_fingerprint(environment: Environment) -> str:
    return derive(load_secret(environment), "fingerprint").hex()


def _index_place(environment: Environment) -> str:
    # Not the server's address: machines may well reach one cluster by different names.
    if environment.uses_elasticsearch:
        return _SERVER + environment.index_prefix
    # A mark in the folder moves with the index, and outlasts a container's host name.
    mark = environment.folder() / "node"
    return f"embedded {random_value(mark)}"


def _other_index(agreed: str, ours: str, founder: str) -> str:
    if not agreed.startswith(_SERVER):
        return (
            f"The index is embedded in {founder}, where no other machine or folder can reach it. "
            "Machines that share a catalog need a search server: set ELASTICSEARCH_URL on each. "
            f"To move the index to that server, or to this machine, {_ADOPT}"
        )
    if not ours.startswith(_SERVER):
        return (
            "The index is on a search server, and this machine would write a private embedded "
            f"one. Set ELASTICSEARCH_URL. To move the index to this machine, {_ADOPT}"
        )
    return (
        f"The indices have the prefix {agreed.removeprefix(_SERVER)!r}. Set "
        f"SITESEARCH_INDEX_PREFIX to that. To rename them, {_ADOPT}"
    )
