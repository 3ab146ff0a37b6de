"""What a run finds out as it goes: its counts, its problems, and how it ended."""

import asyncio
from dataclasses import dataclass, field

from scrapy.exceptions import DropItem, IgnoreRequest

from sitesearch.catalog.sites.seeds import SeedFile
from sitesearch.crawl.exceptions import PageRejected, RequestRejected
from sitesearch.crawl.project.components import MAX_MESSAGE, describe_error, raised_by
from sitesearch.model import address
from sitesearch.model.errors import ErrorCode
from sitesearch.model.fetch import StartPage
from sitesearch.model.run import Problem, Run, RunCounts, RunStatus
from sitesearch.model.verdict import Verdict
from sitesearch.policy import responses
from sitesearch.policy.site_health import SampleCheck

EXIT_STATUSES = {RunStatus.SUCCEEDED: 0, RunStatus.PAUSED: 0, RunStatus.STOPPED: 130}
OUT_OF_TIME = Problem(ErrorCode.LIMIT_REACHED, "Its time ran out.")


@dataclass(frozen=True)
class StartPageCheck:
    """How the start page answered."""

    chain: tuple[str, ...]  # the start URL, and each URL that it redirected to
    problem: Problem | None
    page: StartPage | None  # None if it failed


@dataclass
class RunResult:
    counts: RunCounts
    start_page: StartPageCheck | None = None  # the latest check, or the first that failed
    sample: SampleCheck = field(default_factory=SampleCheck)  # the latest, if any was needed
    seed_files: list[SeedFile] = field(default_factory=list)  # the sitemaps and feeds asked for
    site_answered: bool = False
    https_failed: bool = False  # a request failed as it would on a host that has no https
    whole_host: bool = False  # the start URL has proved to be a sitemap or a feed
    not_before: float = 0  # the end of a long Retry-After
    is_rechecking: bool = False  # the spider has gone on to the pages of its staged changes
    rechecked: bool = False  # every change that is staged for this run has been looked at twice
    complete: bool = False  # the spider had nothing more to fetch

    halted: asyncio.Event = field(default_factory=asyncio.Event)
    halt_status: RunStatus | None = None
    halt_problem: Problem | None = None
    errors: dict[str, Problem] = field(default_factory=dict)  # each failing component's first
    has_bug: bool = False  # one of those components is sitesearch's own

    run: Run | None = None  # as it was stored at the end

    def halt(self, status: RunStatus, problem: Problem | None = None) -> None:
        """Fetch nothing more. The first reason given is the one that is reported."""
        if self.halt_status is None:
            self.halt_status, self.halt_problem = status, problem
        self.halted.set()

    def fail(self, code: ErrorCode, message: str) -> None:
        self.halt(RunStatus.FAILED, Problem(code, message))

    def verdict_for(self, error: BaseException, url: str) -> Verdict:
        """What an exception from a component means for the page that it was working on.

        `DropItem` and `IgnoreRequest` take the page out of the index. Any other exception leaves
        the page as it was, and fails the run.
        """
        if isinstance(error, RequestRejected | PageRejected):
            return error.verdict
        if isinstance(error, DropItem | IgnoreRequest):
            return responses.dropped(raised_by(error), str(error)[:MAX_MESSAGE])
        return responses.component_error(self.note_error(error, url))

    def note_error(self, error: BaseException, url: str = "") -> str:
        """Have the run fail for an unexpected exception. Returns a sentence that describes it."""
        component, sentence = raised_by(error), describe_error(error)
        if is_ours := component.startswith("sitesearch."):
            remedy = "This is a bug in sitesearch, and the log has its traceback. Please report it."
        else:
            remedy = "The pages that it failed on stay as they were. Mend it, and crawl again."
        where = f" It was working on {url}." if url else ""
        problem = Problem(ErrorCode.COMPONENT_FAILED, f"{sentence}{where} {remedy}")
        self.errors.setdefault(component, problem)
        self.has_bug |= is_ours
        return sentence

    @property
    def start_problem(self) -> Problem | None:
        return self.start_page.problem if self.start_page else None

    def served_origin(self, start_url: str) -> str:
        """The origin that serves the site: where a healthy start page led to, or else its own."""
        url = self.start_page.chain[-1] if self.start_page and not self.start_problem else start_url
        return address.split(url)[0]

    @property
    def exit_status(self) -> int:
        """For the command that started the run."""
        if self.run:
            status = self.run.status
        else:  # a dry run, or one whose end could not be stored
            status = self.halt_status or (RunStatus.FAILED if self.has_bug else RunStatus.SUCCEEDED)
        return EXIT_STATUSES.get(status, 1)
