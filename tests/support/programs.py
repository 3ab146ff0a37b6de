"""A program that calls a running service with its secret keys."""

import uuid

from sitesearch.admin import keys
from sitesearch.admin.collections import create_collection
from sitesearch.catalog.access import installation
from tests.support.serving import Serving
from tests.support.site import wait_until


def bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"}


def stranger() -> dict[str, str]:
    """The header by which a proxy names a client that has not yet tried any wrong key."""
    return {"X-Forwarded-For": f"2001:db8:{uuid.uuid4().hex[:4]}:{uuid.uuid4().hex[:4]}::1"}


class Program:
    """Has a new collection of its own, and that collection's keys."""

    def __init__(self, service: Serving) -> None:
        self.service = service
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
        return answer.json()["items"]

    def titles(self, q: str = "") -> set[str]:
        """The titles that a visitor finds."""
        answer = self.service.get("search", key=self.search_key, q=q, limit=100, track=False)
        return {hit["title"] for hit in answer.json().get("hits", ())}

    def wait_for_titles(self, *titles: str) -> None:
        assert wait_until(lambda: self.titles() == set(titles), 60), self.titles()
