"""The installation's secret, from which User-Agent tokens and signing keys are derived."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from sitesearch.config.environment import Environment
from sitesearch.model.errors import ConfigError


def load_secret(environment: Environment) -> str:
    """Return SITESEARCH_SECRET, or else the data folder's file `secret`, created on first use."""
    return environment.secret or read_or_create_random(secret_file(environment))


def secret_file(environment: Environment) -> Path:
    return environment.folder() / "secret"


def read_or_create_random(path: Path) -> str:
    """Return the value in a file, first creating the file with a random value if it is missing.

    Only its owner can read a new file.
    """
    try:
        if not path.exists():
            # Creating a hard link is atomic, so two first runs at once agree on one secret.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as temporary:
                temporary.write(secrets.token_urlsafe(32))
                temporary.flush()
                os.fsync(temporary.fileno())
                with suppress(FileExistsError):
                    os.link(temporary.name, path)
        secret = path.read_text().strip()
    except OSError as error:
        other_way = ", or set SITESEARCH_SECRET" if path.name == "secret" else ""
        raise ConfigError(
            f"{path} cannot be used: {error.strerror}. Mend that{other_way}."
        ) from error
    if not secret:
        raise ConfigError(f"{path} is empty. Restore it, or delete it to have a new one made.")
    return secret


def derive(secret: str, purpose: str) -> bytes:
    """Derive a 32-byte key for one purpose. The key reveals nothing about the secret."""
    return hmac.digest(secret.encode(), purpose.encode(), "sha256")


def metrics_key(environment: Environment) -> str:
    """Return the key that gives access to the metrics.

    It is derived and not kept in the catalog, because metrics matter most when the catalog is down.
    """
    return derive(load_secret(environment), "metrics").hex()
