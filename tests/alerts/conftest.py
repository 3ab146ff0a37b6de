import time
from contextlib import closing

import pytest
from msgspec.structs import replace

from sitesearch.alerts.outbox import Outbox, forget_ended
from sitesearch.alerts.review import Reviewer
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.config.environment import Environment
from sitesearch.model.run import Problem, RunStatus
from tests.support.alerts import mail_server, webhook  # noqa: F401


class Reader:
    """Reads the messages that a receiver would get, with no process and no network."""

    def __init__(self, catalog):
        self.catalog, self.ahead, self.bodies = catalog, 0, []

    def news(self):
        """Review as a process that has just started, and return the new messages' titles."""
        self.ahead += 0.01
        Reviewer(self.catalog).review(self.now)
        outbox = Outbox(self.catalog, "json://reader")
        for waiting in (unread := outbox.waiting()):
            outbox.note_sent(waiting)
            self.bodies.append(waiting.message.body)
        forget_ended(self.catalog, self.now)
        return [waiting.message.title.removeprefix("sitesearch: ") for waiting in unread]

    @property
    def body(self):
        return self.bodies[-1]

    @property
    def now(self):
        return time.time() + self.ahead

    def store_run(self, site, spider, status, code=None, message="It went wrong.", job=""):
        self.ahead += 1
        run = runs.begin(self.catalog, site.id, spider, job, self.now, full=spider == "site")
        if status is not RunStatus.RUNNING:
            problems = (Problem(code, message),) if code else ()
            ended = replace(run, status=status, problems=problems, finished_at=self.now)
            with self.catalog.write() as connection:
                runs.finish(connection, ended)


@pytest.fixture
def reader(product):
    with closing(open_catalog(Environment(data_dir=product.folder / "data"))) as catalog:
        yield Reader(catalog)


@pytest.fixture
def each_reader(catalog):
    return Reader(catalog)
