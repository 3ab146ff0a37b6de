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
    """SITESEARCH_SECRET, or else the file `secret` in the data folder, made on first use."""
    return environment.secret or random_value(secret_file(environment))


def secret_file(environment: Environment) -> Path:
    return environment.folder() / "secret"


def random_value(path: Path) -> str:
    """What the file holds. A missing one is made, with a random value, for its owner alone."""
    try:
        if not path.exists():
            # A link appears whole or not at all, so two first runs agree on one secret.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(secrets.token_urlsafe(32))
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    os.link(draft.name, path)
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
    """32 bytes that serve one purpose and tell nothing of the secret."""
    return hmac.digest(secret.encode(), purpose.encode(), "sha256")


def metrics_key(environment: Environment) -> str:
    """Not kept in the catalog, since metrics matter most when that is down."""
    return derive(load_secret(environment), "metrics").hex()
