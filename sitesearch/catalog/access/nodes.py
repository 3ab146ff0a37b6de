"""The settings that all machines on one PostgreSQL catalog must share: secret and index."""

import socket

import sqlalchemy as sa

from sitesearch.catalog.access import installation
from sitesearch.catalog.db.database import Catalog, store
from sitesearch.config.environment import Environment
from sitesearch.config.secret import derive, load_secret, read_or_create_random
from sitesearch.model.errors import ConfigError

# The names under which the shared settings are stored in the installation table.
SECRET, INDEX, FIRST_MACHINE = "secret_fingerprint", "index_place", "founder"
_SERVER = "server "
_ADOPT = "stop sitesearch on every machine, and run here: sitesearch catalog adopt"


def check_machine(catalog: Catalog) -> None:
    """Refuse this machine if its secret or its index differs from the catalog's.

    The first machine to open the catalog stores its own settings as the shared ones.
    """
    ours = shared_settings(catalog.environment)
    stored = {name: installation.set_default(catalog, name, value) for name, value in ours.items()}
    problems = []
    if stored[INDEX] != ours[INDEX]:
        problems.append(_index_mismatch(stored[INDEX], ours[INDEX], stored[FIRST_MACHINE]))
    if stored[SECRET] != ours[SECRET]:
        problems.append(
            "Its secret is not the catalog's, so sites would refuse its User-Agent and signatures. "
            f"Set SITESEARCH_SECRET to the secret in use on {stored[FIRST_MACHINE]}: that "
            "variable, or else the file named secret in that folder. "
            f"To change the secret on purpose, {_ADOPT}"
        )
    if problems:
        opening = f"This machine may not use the catalog at {catalog.location}."
        raise ConfigError("\n".join([opening, *problems]))


def shared_settings(environment: Environment) -> dict[str, str]:
    """Return this machine's values of the shared settings, and its name for messages."""
    return {
        SECRET: secret_fingerprint(environment),
        INDEX: _index_location(environment),
        FIRST_MACHINE: f"{socket.gethostname()}:{environment.data_dir}",
    }


def set_shared_settings(connection: sa.Connection, given: dict[str, str]) -> None:
    """Store these values of the shared settings, which every machine must then match."""
    rows = [{"name": name, "value": value} for name, value in given.items()]
    store(connection, installation.installation, rows)


def secret_fingerprint(environment: Environment) -> str:
    """Return a digest by which two secrets can be compared without storing either."""
    return derive(load_secret(environment), "fingerprint").hex()


def _index_location(environment: Environment) -> str:
    # The server's address is left out, because machines may reach one cluster by different names.
    if environment.uses_elasticsearch:
        return _SERVER + environment.index_prefix
    # An embedded index is identified by a random id in the data folder. That id moves with the
    # index, and outlasts a container's host name.
    id_file = environment.folder() / "node"
    return f"embedded {read_or_create_random(id_file)}"


def _index_mismatch(stored: str, ours: str, first_machine: str) -> str:
    """Explain how this machine's index differs from the catalog's, and what to do."""
    if not stored.startswith(_SERVER):
        return (
            f"The index is embedded in {first_machine}, where no other machine or folder can reach "
            "it. Machines that share a catalog need a search server: "
            "set ELASTICSEARCH_URL on each. "
            f"To move the index to that server, or to this machine, {_ADOPT}"
        )
    if not ours.startswith(_SERVER):
        return (
            "The index is on a search server, and this machine would write a private embedded "
            f"one. Set ELASTICSEARCH_URL. To move the index to this machine, {_ADOPT}"
        )
    return (
        f"The indices have the prefix {stored.removeprefix(_SERVER)!r}. Set "
        f"SITESEARCH_INDEX_PREFIX to that. To rename them, {_ADOPT}"
    )
