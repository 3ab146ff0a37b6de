"""An embedding model behind a service with OpenAI's `/embeddings` route."""

from collections.abc import Sequence
from urllib.request import proxy_bypass

import msgspec
import numpy as np
import requests
from numpy.typing import NDArray
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from yarl import URL

from sitesearch.config.environment import Environment
from sitesearch.embeddings.interface import ModelUnavailable

_TEXTS_PER_REQUEST = 32
_QUERY_TIMEOUT, _PASSAGES_TIMEOUT = 2, 60
_PROXY_KEYS = ("http", "https", "all")
_RETRY = Retry(
    total=4,
    read=0,
    backoff_factor=0.5,
    status_forcelist=(429, 500, 502, 503, 504),
    allowed_methods=None,
    raise_on_status=False,
    retry_after_max=30,
)


class _InputRefused(ModelUnavailable):
    """The service has refused a request, perhaps for one of its texts."""


class _Embedding(msgspec.Struct):
    embedding: list[float]
    index: int = 0


class _Reply(msgspec.Struct):
    data: list[_Embedding]


class ServiceModel:
    """Sends texts to the service that the owner has named. `Model` documents the public members."""

    def __init__(self, environment: Environment, *, patient: bool) -> None:
        try:
            url = URL(environment.embeddings)
            path = url.path.rstrip("/") or "/v1"
            path = path if path.endswith("/embeddings") else f"{path}/embeddings"
            self._url = url.with_path(path, keep_query=True)
            self.name = str(self._url.with_user(None).with_query(None))
        except ValueError:
            raise ModelUnavailable(
                "SITESEARCH_EMBEDDINGS is not a valid URL. Write it as https://host/v1."
            ) from None
        self._model = environment.embeddings_model
        # A model's name says what its vectors are, so that a service can move without new ones.
        self.version = f"service {self._model or self.name}"
        self.languages = environment.embeddings_languages or ()
        self._timeout = _PASSAGES_TIMEOUT if patient else _QUERY_TIMEOUT
        self._session = requests.Session()
        self._session.mount(f"{url.scheme}://", HTTPAdapter(max_retries=_RETRY if patient else 0))
        # http_proxy and https_proxy are the crawl's, and must not see the key or the texts.
        is_direct = proxy_bypass(url.host or "")
        self._proxies = dict.fromkeys(_PROXY_KEYS, "" if is_direct else environment.service_proxy)
        if key := environment.embeddings_api_key:
            self._session.headers["Authorization"] = f"Bearer {key}"

    def prepare(self) -> None:
        """Do nothing, since the model is the service's."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        rows: list[list[float]] = []
        for start in range(0, len(texts), _TEXTS_PER_REQUEST):
            rows += self._request(texts[start : start + _TEXTS_PER_REQUEST])
        if len(rows) != len(texts) or len(set(map(len, rows))) != 1 or not rows[0]:
            raise self._unavailable("did not give one vector of the same size for each text")
        return np.array(rows, dtype=np.float32)

    def _request(self, texts: Sequence[str]) -> list[list[float]]:
        """Return the texts' vectors. A text that the service refuses gets zeros."""
        try:
            return self._post(texts)
        except _InputRefused:
            if len(texts) > 1:
                return [row for text in texts for row in self._request([text])]
            # If the service refuses this too, the fault is not the text's.
            return [[0.0] * len(row) for row in self._post(["test"])]

    def _post(self, texts: Sequence[str]) -> list[list[float]]:
        body = {"input": list(texts)} | ({"model": self._model} if self._model else {})
        try:
            # A redirect would take the text to a host that the owner has not named.
            response = self._session.post(
                str(self._url),
                json=body,
                timeout=self._timeout,
                allow_redirects=False,
                proxies=self._proxies.copy(),
            )
        except (requests.RequestException, ValueError) as error:
            # The error's own text could show the URL's query or the key.
            raise self._unavailable(f"cannot be reached ({type(error).__name__})") from None
        if (status := response.status_code) in (401, 403):
            raise self._unavailable(f"answered {status}", "SITESEARCH_EMBEDDINGS_API_KEY")
        if status != 200:
            variables = "SITESEARCH_EMBEDDINGS and SITESEARCH_EMBEDDINGS_MODEL"
            refusal = self._unavailable(f"answered {status}", variables)
            raise _InputRefused(str(refusal)) if status in (400, 413, 422) else refusal
        try:
            data = msgspec.json.decode(response.content, type=_Reply).data
        except msgspec.DecodeError:
            raise self._unavailable("did not answer with embeddings") from None
        return [each.embedding for each in sorted(data, key=lambda each: each.index)]

    def _unavailable(self, what: str, variables: str = "SITESEARCH_EMBEDDINGS") -> ModelUnavailable:
        return ModelUnavailable(
            f"The embeddings service at {self.name} {what}. Check the service, and {variables}."
        )
