"""A program that calls a running service with its secret keys."""

import re
import uuid
from functools import cache

import httpx
import pytest
from jsonschema import Draft202012Validator

from sitesearch.admin import keys
from sitesearch.admin.collections import create_collection
from sitesearch.catalog.access import installation
from tests.support.serving import Serving
from tests.support.site import wait_until

# For tests of tests/web/keyed on which neither the engine nor the database has any bearing.
EMBEDDED_ONLY = [
    pytest.mark.parametrize("service", ["embedded"], indirect=True),
    pytest.mark.xdist_group("keyed embedded"),
]


def bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"}


def stranger() -> dict[str, str]:
    """The header by which a proxy names a client that has not yet tried any wrong key."""
    return {"X-Forwarded-For": f"2001:db8:{uuid.uuid4().hex[:4]}:{uuid.uuid4().hex[:4]}::1"}


@cache
def description(service_url: str) -> dict:
    return httpx.get(f"{service_url}/openapi.json", trust_env=False, timeout=30).json()


class Program:
    """Has a new collection of its own, and that collection's keys."""

    def __init__(self, service: Serving) -> None:
        self.service = service
        self.operations: set[str] = set()  # the ids of those that it has called
        collection = create_collection(service.catalog, f"c{uuid.uuid4().hex[:8]}")
        self.collection, self.search_key = collection.name, collection.search_key
        self.write_key = keys.write_key(service.catalog, self.collection)

    @property
    def admin_key(self) -> str:
        return installation.admin_key(self.service.catalog)

    def send(self, rows, route: str = "", **parameters) -> list[dict]:
        """Post to the documents route, or one below it, and return the answer's items."""
        answer = self.service.http.post(
            f"/api/v1/documents{route}",
            json=rows,
            params=parameters,
            headers=bearer(self.write_key),
        )
        assert answer.status_code == 200, answer.text
        return self._checked(answer)["items"]

    def call(self, method: str, path: str, body=None, *, status: int = 0, **parameters):
        """Call the admin API, hold its answer to the OpenAPI description, and return that answer.

        The call must succeed, unless `status` is given.
        """
        answer = self.service.http.request(
            method,
            f"/api/v1/admin/{path}",
            **{"content" if isinstance(body, bytes) else "json": body},
            params=parameters,
            headers=bearer(self.admin_key),
            timeout=90,
        )
        assert answer.status_code == status if status else answer.is_success, answer.text
        return self._checked(answer)

    def _checked(self, answer: httpx.Response):
        request = answer.request
        (operation,) = (
            methods[request.method.lower()]
            for path, methods in description(self.service.url)["paths"].items()
            if re.fullmatch(re.sub(r"\{.*?}", "[^/]+", path), request.url.path)
        )
        self.operations.add(operation["operationId"])
        status = str(answer.status_code) if answer.is_success else f"{answer.status_code // 100}XX"
        media_type = answer.headers["content-type"].partition(";")[0]
        value = answer.json() if media_type == "application/json" else answer.text
        schema = operation["responses"][status]["content"][media_type]["schema"]
        components = description(self.service.url)["components"]
        Draft202012Validator(schema | {"components": components}).validate(value)
        return value

    def titles(self, q: str = "") -> set[str]:
        """The titles that a visitor finds."""
        answer = self.service.get("search", key=self.search_key, q=q, limit=100, track=False)
        return {hit["title"] for hit in answer.json().get("hits", ())}

    def wait_for_titles(self, *titles: str) -> None:
        assert wait_until(lambda: self.titles() == set(titles), 60), self.titles()
