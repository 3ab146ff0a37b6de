"""Choose the embedding model that the environment names."""

import hashlib

from sitesearch.config.environment import Environment
from sitesearch.embeddings.interface import Model

# Raise this with any change to how passages are cut. Every page is then split again, and only the
# passages whose text is new are embedded.
PASSAGES_VERSION = 1


def open_model(environment: Environment, *, for_queries: bool, threads: int = 1) -> Model:
    """Return the model. Nothing is downloaded, loaded or sent until it is first used.

    A visitor waits for a model that is `for_queries`, so it never downloads and gives up quickly.
    """
    if environment.embeddings.lower().startswith(("http://", "https://")):
        from sitesearch.embeddings.service_model import ServiceModel

        return ServiceModel(environment, patient=not for_queries)
    from sitesearch.embeddings.onnx_model import OnnxModel

    return OnnxModel(environment, download=not for_queries, threads=threads)


def vectors_key(model: Model) -> str:
    """Return the short key under which the catalog keeps the model's vectors."""
    return hashlib.sha256(model.version.encode()).hexdigest()[:12]


def signature(model: Model) -> str:
    """Return a text that changes whenever a collection's pages must be gone through again."""
    return f"{vectors_key(model)} {PASSAGES_VERSION} {','.join(model.languages) or 'all'}"


def languages_in(signature: str) -> tuple[str, ...]:
    """Return the languages that a model's signature names, or none if it is for all."""
    listed = signature.rpartition(" ")[2]
    return () if listed == "all" else tuple(listed.split(","))
