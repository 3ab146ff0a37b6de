"""Set up the official Elasticsearch client, and turn its errors into messages for the user."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import elasticsearch
from elastic_transport import HttpHeaders, Urllib3HttpNode

from sitesearch.config.environment import Environment
from sitesearch.model.errors import ConfigError, EngineRefused, EngineUnavailable

_TIMEOUT = 60
_LOGIN_REMEDY = "Check ELASTICSEARCH_API_KEY, or the user and password in ELASTICSEARCH_URL."

# We report every failure ourselves, and the transport would add a traceback for each.
logging.getLogger("elastic_transport").setLevel(logging.ERROR)


class _PlainJsonNode(Urllib3HttpNode):
    """A transport node that lets the version 9 client talk to other servers.

    Elasticsearch 8 and OpenSearch reject the version 9 media types. All three accept plain JSON.
    """

    def perform_request(  # type: ignore[override]
        self, method: str, target: str, *, headers: HttpHeaders, **more: Any
    ) -> Any:
        plain = headers.copy()
        for name in ("accept", "content-type"):
            if name in plain:
                plain[name] = plain[name].replace("vnd.elasticsearch+", "").partition(";")[0]
        response = super().perform_request(method, target, headers=plain, **more)
        if "json" in (response.meta.mimetype or ""):
            response.meta.headers["x-elastic-product"] = "Elasticsearch"  # OpenSearch omits it
        return response


def connect(environment: Environment) -> elasticsearch.Elasticsearch:
    """Return a client that threads may share, without making a request.

    The client does not back off and retry when the server is busy. That is left to callers.
    """
    options: dict[str, Any] = {}
    if environment.elasticsearch_url and environment.elasticsearch_cloud_id:
        raise ConfigError("ELASTICSEARCH_URL and ELASTICSEARCH_CLOUD_ID are both set. Unset one.")
    if environment.elasticsearch_url:
        options["hosts"], login = split_login(environment.elasticsearch_url)
        if login and not environment.elasticsearch_api_key:
            options["basic_auth"] = login
    else:
        options["cloud_id"] = environment.elasticsearch_cloud_id
    if key := environment.elasticsearch_api_key:
        if not (key.isascii() and key.isprintable()):
            raise ConfigError("ELASTICSEARCH_API_KEY holds a stray character. Copy it again.")
        # Kibana shows a key both encoded and as "id:secret".
        options["api_key"] = tuple(key.split(":", 1)) if ":" in key else key
    if environment.elasticsearch_ca_certs and not options.get("hosts", "").startswith("http:"):
        options["ssl_context"] = ssl_context_for(environment.elasticsearch_ca_certs)
    try:
        return elasticsearch.Elasticsearch(
            node_class=_PlainJsonNode,
            request_timeout=_TIMEOUT,
            max_retries=1,  # for a keep-alive connection that the server has closed
            retry_on_status=(),
            **options,
        )
    except ValueError:
        name = "ELASTICSEARCH_URL" if "hosts" in options else "ELASTICSEARCH_CLOUD_ID"
        raise ConfigError(f"{name} is not valid. Copy it again from your deployment.") from None


def create_index(
    client: elasticsearch.Elasticsearch,
    name: str,
    settings: dict[str, Any],
    mapping: dict[str, Any],
    optional_settings: dict[str, Any] | None = None,
) -> None:
    """Create an index, with one replica where there is a second node.

    A refused request is sent again without `optional_settings`. Then it is sent without the
    replica setting and the mapping's `_source.excludes`, both of which Elastic Serverless refuses.
    Asking the server what it is would take a cluster privilege.
    """
    usual = settings | {"auto_expand_replicas": "0-1"}
    for each in [usual | optional_settings, usual] if optional_settings else [usual]:
        with suppress(elasticsearch.BadRequestError):
            client.indices.create(index=name, settings=each, mappings=mapping)
            return
    whole_source = {key: value for key, value in mapping.items() if key != "_source"}
    client.indices.create(index=name, settings=settings, mappings=whole_source)


def server_url(client: elasticsearch.Elasticsearch) -> str:
    """Return the URL of the client's server, without credentials."""
    return next(iter(client.transport.node_pool.all())).base_url


@contextmanager
def translate_errors(client: elasticsearch.Elasticsearch) -> Iterator[None]:
    """Turn the client's errors into EngineUnavailable and EngineRefused."""
    try:
        yield
    except elasticsearch.ApiError as error:
        raise error_for_status(client, error.meta.status, error_cause(error.body)) from None
    except elasticsearch.SSLError as error:
        raise EngineRefused(
            f"No secure connection could be made to the search server at {server_url(client)}: "
            f"{error.errors[0] if error.errors else error}. Check that it speaks https, and name "
            "its certificate authority's file in ELASTICSEARCH_CA_CERTS."
        ) from None
    except elasticsearch.SerializationError:
        raise error_for_status(client, 200, "") from None
    except elasticsearch.TransportError as error:
        timeout = isinstance(error, elasticsearch.ConnectionTimeout)
        raise EngineUnavailable(
            f"The search server at {server_url(client)} "
            f"{'did not answer in time' if timeout else 'cannot be reached'}. "
            "Check that it is up and that ELASTICSEARCH_URL is right, http or https included."
        ) from None


def is_temporary(status: int) -> bool:
    """Tell whether a request that got this HTTP status may succeed if it is sent again."""
    return status in (408, 429) or status >= 500


def error_for_status(client: elasticsearch.Elasticsearch, status: int, cause: str) -> Exception:
    """Return the exception for a failed or unexpected reply, with a remedy in its message."""
    server = f"The search server at {server_url(client)}"
    answer = f"HTTP {status}, {cause}" if cause else f"HTTP {status}"
    if is_temporary(status):
        return EngineUnavailable(f"{server} cannot serve now ({answer}). Try again later.")
    if status == 401:
        return EngineRefused(f"{server} refused the login (HTTP 401). {_LOGIN_REMEDY}")
    if status == 403:
        return EngineRefused(
            f"{server} denied access ({answer}). The login needs the privileges read, write and "
            f"manage on our indices, and they must not be blocked. {_LOGIN_REMEDY}"
        )
    if cause:
        return EngineRefused(f"{server} refused a request ({answer}). See its log for more.")
    return EngineRefused(
        f"{server} does not answer as Elasticsearch does ({answer}). Check ELASTICSEARCH_URL: "
        "it must name the server itself, not Kibana."
    )


def error_cause(body: Any) -> str:
    """Return the root cause that an error reply or a bulk item gives, or "" if it gives none."""
    error = body.get("error") if isinstance(body, dict) else None
    if not isinstance(error, dict):
        return ""
    root = (error.get("root_cause") or [error])[0]
    return f"{root.get('type')}: {root.get('reason')}"[:300]


def split_login(
    url: str, variable: str = "ELASTICSEARCH_URL", usual_port: int = 9200
) -> tuple[str, tuple[str, str] | None]:
    """Split a URL into the URL without its login, and the user and password if it has them.

    `variable` and `usual_port` appear only in the error message for an invalid URL.
    """
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
        # An unescaped character in a password would make a part of it parse as the host or path.
        if not parts.hostname or "@" in parts.path + parts.query + parts.fragment:
            raise ValueError
    except (ValueError, KeyError):
        raise ConfigError(
            f"{variable} is not a URL. Write it as http://localhost:{usual_port} or "
            f"https://user:password@host:{usual_port}, with any / ? # in the password "
            "percent-encoded."
        ) from None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    return f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}", login


def ssl_context_for(file: str) -> ssl.SSLContext:
    """Return a TLS context that trusts the certificate authorities in a PEM file."""
    try:
        context = ssl.create_default_context(cafile=file)
    except OSError as error:
        raise ConfigError(
            f"ELASTICSEARCH_CA_CERTS names {file}, which cannot be used: {error.strerror}. "
            "Name a file of PEM certificates."
        ) from None
    # Python 3.13 is strict by default, and refuses the authority that Elasticsearch generates.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
