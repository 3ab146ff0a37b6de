"""`sitesearch kibana`, against a stand-in for the two operations of Kibana's API that it uses.

The stand-in enforces what Kibana's OpenAPI description says of them: paths, the required header,
the properties and types of the body, and the status codes. As in Kibana's source, a view belongs to
one space, and its id is unique among all of them.
"""

import json
import re
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import msgspec
import pytest

from sitesearch.config.environment import Environment
from sitesearch.index.elasticsearch.kibana import Kibana, data_views
from sitesearch.model.errors import SitesearchError
from tests.support.doc_examples import examples
from tests.support.pages import Reply, redirect
from tests.support.product import PROJECT

PATH = re.compile(r"(?:/s/(?P<space>\w+))?/api/data_views/data_view(?:/(?P<id>[^/]+))?")


class Strict(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    pass


class SourceFilter(Strict):
    value: str


class DataView(Strict):
    title: str
    id: str = ""
    name: str = ""
    time_field_name: str = ""
    allow_no_index: bool = False
    source_filters: tuple[SourceFilter, ...] = ()


class Creation(Strict, rename=None):
    data_view: DataView
    override: bool = False


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        path = PATH.fullmatch(self.path)
        view = self.server.views.get((path["space"], path["id"]))
        self.answer(200, {"data_view": view}) if view else self.answer(404, {})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        view = msgspec.json.decode(body, type=Creation).data_view
        path = PATH.fullmatch(self.path)
        assert not path["id"] and self.headers["Content-Type"] == "application/json"
        if "kbn-xsrf" not in self.headers:
            return self.answer(400, {"message": "Bad request"})
        if any(view.id == id for _, id in self.server.views):
            return self.answer(400, {"message": f"Saved object [index-pattern/{view.id}] conflict"})
        self.server.views[path["space"], view.id] = view
        return self.answer(200, {"data_view": view})

    def answer(self, status, body):
        self.send_response(status if self.headers["Authorization"] == "ApiKey aWQ6a2V5" else 401)
        self.end_headers()
        self.wfile.write(msgspec.json.encode(body))

    def log_message(self, *_):
        pass


@pytest.fixture
def kibana():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.views = {}
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_the_data_views_are_created_once(product, kibana):
    product.env |= {
        "ELASTICSEARCH_URL": "http://search.invalid:9200",  # it is never contacted
        "SITESEARCH_INDEX_PREFIX": "ours",
    }
    url = f"http://127.0.0.1:{kibana.server_port}/s/team/app/home#/"
    (example,) = examples("kibana.md", "sh")
    ours = {"https://kibana.example.com": url, "…": "id:key"}
    run = partial(example.run, product.env, cwd=product.folder, replace=ours)
    assert run().count("Created") == 2
    times = {view.title: view.time_field_name for view in kibana.views.values()}
    assert times == {"ours-default": "", "ours.events-*": "@timestamp"}
    assert run().count("Kept") == 2


def test_each_space_gets_views_of_its_own(kibana, tmp_path):
    def ensure(space):
        url = f"http://127.0.0.1:{kibana.server_port}{space}"
        environment = Environment(data_dir=tmp_path, kibana_url=url, kibana_api_key="id:key")
        return Kibana(environment).ensure(data_views(environment, ["shop"])[0])

    spaces = ["/s/team", "", "/s/sales"]
    assert [*map(ensure, spaces * 2)] == [True] * 3 + [False] * 3
    assert [*kibana.views] == [
        ("team", "sitesearch-shop"),
        (None, "sitesearch-shop.in-default"),
        ("sales", "sitesearch-shop.in-sales"),
    ]
    kibana.views["elsewhere", "sitesearch-shop.in-new"] = None
    with pytest.raises(SitesearchError, match="Another space has"):
        ensure("/s/new")


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (Reply(json.dumps({"message": "Unauthorized"}), status=401), "KIBANA_API_KEY"),
        (Reply(status=403), "Data View Management"),
        (Reply(status=503), "not ready"),
        (Reply("<p>Some other program"), "names Kibana"),
        (redirect("/login"), "names Kibana"),
    ],
)
def test_a_refusal_names_its_remedy_and_not_the_password(site, tmp_path, reply, remedy):
    site.fallback = reply
    url = site.url.replace("//", "//admin:swordfish@")
    environment = Environment(data_dir=tmp_path, kibana_url=url)
    with pytest.raises(SitesearchError, match=remedy) as refusal:
        Kibana(environment).ensure(data_views(environment, [])[0])
    assert "swordfish" not in str(refusal.value)
    assert [hit.headers["Authorization"] for hit in site.hits] == ["Basic YWRtaW46c3dvcmRmaXNo"]


def test_the_compose_file_grants_just_the_documented_privileges():
    def grants(file):
        rule = r'\{\s*"names": \[[^]]*\],\s*"privileges": \[[^]]*\]\s*\}'
        found = re.findall(rf'{rule}|(?<="cluster": )\[[^]]*\]', (PROJECT / file).read_text())
        return [json.loads(each) for each in found]

    assert grants("compose.yaml") == grants("docs/elasticsearch.md") != []
