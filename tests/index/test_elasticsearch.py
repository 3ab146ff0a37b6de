"""The Elasticsearch engine: logins and failures."""

import base64
import datetime
import ipaddress
import json
import socket
import ssl
import threading
from contextlib import closing
from dataclasses import replace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sitesearch.config.environment import Environment
from sitesearch.index import open_index
from sitesearch.index.elasticsearch import bulk, engine
from sitesearch.index.elasticsearch.client import connect
from sitesearch.model.document import page_id
from sitesearch.model.errors import ConfigError, EngineRefused, EngineUnavailable
from tests.support.engines import doc
from tests.support.gateway import Gateway


@pytest.fixture
def index(direct, gateway):
    url = f"http://elastic:s3%2Fcret@{gateway.host}"
    with closing(open_index(replace(direct, elasticsearch_url=url), "default")) as opened:
        yield opened


def bulk_reply(*statuses):
    items = [
        {"index": {"_id": str(n), "status": status}
         | ({"error": {"type": "kind", "reason": "why"}} if status >= 400 else {})}
        for n, status in enumerate(statuses)
    ]  # fmt: skip
    return 200, json.dumps({"errors": True, "items": items}).encode()


def test_basic_auth_is_sent_with_plain_media_types_and_never_shown(index, gateway):
    index.replace([doc("/a")])
    for _, headers, _ in gateway.requests:
        assert headers["Authorization"] == "Basic " + base64.b64encode(b"elastic:s3/cret").decode()
        assert "vnd." not in str(headers)
    assert "cret" not in index.location


@pytest.mark.parametrize("key", ["aWQ6a2V5", "id:key"])
def test_an_api_key_is_sent_in_either_spelling(direct, gateway, key):
    environment = replace(
        direct, elasticsearch_url=f"http://{gateway.host}", elasticsearch_api_key=key
    )
    assert open_index(environment, "default").count() == 0
    assert gateway.requests[0][1]["Authorization"] == "ApiKey aWQ6a2V5"


def test_a_cloud_id_names_the_server(tmp_path):
    cloud_id = "name:" + base64.b64encode(b"cloud.example$abc$def").decode()
    index = open_index(Environment(data_dir=tmp_path, elasticsearch_cloud_id=cloud_id), "docs")
    assert index.location == "https://abc.cloud.example:443/sitesearch-docs"


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"elasticsearch_url": "localhost:9200"}, "ELASTICSEARCH_URL"),
        ({"elasticsearch_url": "http://elastic:12/cret@localhost:9200"}, "percent-encoded"),
        ({"elasticsearch_url": "http://elastic:cret#@localhost"}, "percent-encoded"),
        ({"elasticsearch_cloud_id": "nonsense"}, "ELASTICSEARCH_CLOUD_ID"),
        ({"elasticsearch_url": "http://localhost", "elasticsearch_cloud_id": "a:b"}, "both"),
        ({"elasticsearch_url": "http://localhost", "elasticsearch_api_key": "a\ncret"}, "API_KEY"),
        ({"elasticsearch_url": "https://localhost", "elasticsearch_ca_certs": "/no"}, "CA_CERTS"),
    ],
)
def test_a_bad_setting_is_named_without_its_secret(tmp_path, settings, named):
    with pytest.raises(ConfigError, match=named) as caught:
        open_index(Environment(data_dir=tmp_path, **settings), "default")
    assert "cret" not in str(caught.value)


@pytest.mark.parametrize(
    ("status", "body", "error", "said"),
    [
        (401, b'{"error": {"type": "security_exception"}}', EngineRefused, "refused the login"),
        (403, b"<html>", EngineRefused, "privileges"),
        (429, b"{}", EngineUnavailable, "HTTP 429"),
        (502, b"<html>", EngineUnavailable, "HTTP 502"),
        (200, b"<html>", EngineRefused, "not Kibana"),
        (200, b'{"name": "another service"}', EngineRefused, "not Kibana"),
        (404, b"<html>", EngineRefused, "not Kibana"),
    ],
)
def test_a_failure_is_explained_without_the_password(index, gateway, status, body, error, said):
    gateway.rule = lambda *_: (status, body)
    for call in (index.prepare, index.count, lambda: index.write([doc("/a")], [])):
        with pytest.raises(error, match=said) as caught:
            call()
        assert "cret" not in str(caught.value)


def test_an_unreachable_server_is_unavailable(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(EngineUnavailable, match=f"{url} cannot be reached"):
            open_index(Environment(data_dir=tmp_path, elasticsearch_url=url), "default").prepare()


def test_a_certificate_is_verified_against_the_given_authority(direct, tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(host, critical=False).sign(key, hashes.SHA256())
    pem, encoding = tmp_path / "ca.pem", serialization.Encoding.PEM
    private = key.private_bytes(
        encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    pem.write_bytes(certificate.public_bytes(encoding) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with Gateway(direct.elasticsearch_url) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        secure = replace(direct, elasticsearch_url=f"https://{server.host}")
        with pytest.raises(EngineRefused, match="ELASTICSEARCH_CA_CERTS"):
            open_index(secure, "default").count()
        assert open_index(replace(secure, elasticsearch_ca_certs=str(pem)), "default").count() == 0
        server.shutdown()


def test_each_item_of_a_bulk_reply_is_checked(index, gateway):
    index.prepare()
    gateway.rule = lambda path, _: bulk_reply(201, 429, 400) if "_bulk" in path else None
    refusals = index.write([doc("/a"), doc("/b"), doc("/c")], [])
    assert [(r.id, r.message, r.temporary) for r in refusals] == [
        ("1", "kind: why", True),
        ("2", "kind: why", False),
    ]


def test_requests_are_bounded_and_split_where_the_server_takes_less(index, gateway, monkeypatch):
    monkeypatch.setattr(bulk, "_REQUEST_BYTES", 20_000)
    index.prepare()
    gateway.rule = lambda _, body: (413, b"<html>") if len(body) > 8000 else None
    pages = [doc(f"/{n}", body="word " * (1000 if n == 7 else 100)) for n in range(30)]
    assert [refusal.id for refusal in index.write(pages, [])] == [page_id(pages[7].url)]
    assert max(len(body) for _, _, body in gateway.requests) <= 20_000
    index.refresh()
    assert index.count() == 29


def test_a_rebuild_on_an_overloaded_server_loses_no_document(index, gateway, monkeypatch):
    monkeypatch.setattr(engine, "_BACKOFF_SECONDS", (0, 0))
    status, busy = bulk_reply(429)
    busy = status, busy.replace(b'"0"', f'"{page_id(doc("/a").url)}"'.encode())
    replies = [busy]
    gateway.rule = lambda path, _: replies.pop() if "_bulk" in path and replies else None
    identity, refusals = index.replace([doc("/a")])
    assert (refusals, index.count()) == ([], 1)
    replies += [busy, busy]
    with pytest.raises(EngineUnavailable):
        index.replace([doc("/a")])
    assert (index.prepare(), index.count()) == (identity, 1)


def test_bm25s_usual_scale_is_asked_for_and_a_refusal_costs_no_other_setting(index, gateway):
    unknown = 400, b'{"error": {"reason": "Unknown Similarity type"}}'
    gateway.rule = lambda _, body: unknown if b"LegacyBM25" in body else None
    index.prepare()
    first, second = (json.loads(body) for *_, body in gateway.requests if b'"mappings"' in body)
    assert first["settings"].pop("similarity") == {"default": {"type": "LegacyBM25"}}
    assert first == second


def test_an_index_of_another_owner_is_left_alone(direct):
    connect(direct).indices.create(index=f"{direct.index_prefix}-default")
    with pytest.raises(EngineRefused, match="SITESEARCH_INDEX_PREFIX"):
        open_index(direct, "default").prepare()
