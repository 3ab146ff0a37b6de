"""Where a machine keeps its copy of a collection's vectors."""

from pathlib import Path

from sitesearch.config.environment import Environment

_FOLDER = "vectors"


def vector_file(environment: Environment, collection: str) -> Path:
    return environment.folder(_FOLDER) / f"{collection}.bin"


def delete_vector_file(environment: Environment, collection: str) -> None:
    """Delete the copy, with the draft and the lock file that lie beside it."""
    for path in (environment.data_dir / _FOLDER).glob(f"{collection}.*"):
        path.unlink(missing_ok=True)
