"""Keeping strangers' pings from adding pages to a site that answers every address."""

from collections.abc import Iterable
from functools import cached_property

from scrapy.crawler import Crawler

from sitesearch.catalog.urls import contents
from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.extract.compose import main_text
from sitesearch.extract.packing import unpack_page
from sitesearch.model.fetch import FetchResult, Validators
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.catch_all import is_much_the_same, made_up_addresses, made_up_name

_SAMPLE_SIZE = 5
_ANY_ADDRESS = Verdict(
    Action.REMOVE,
    Reason.NOT_LINKED,
    "Only a ping has named it, and the site gives much the same answer for any address.",
)


class Probes(Component):
    """Asks the site for made-up addresses, and compares the pinged pages with its answers."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._name = made_up_name()
        self._answers: dict[str, dict[str, FetchResult]] = {}  # for each probe, those of its hops
        self._pinged: set[str] = set()

    async def fetch_for(self, urls: Iterable[str]) -> None:
        """Fetch the probes for these pinged URLs. Those of one folder share theirs."""
        self._pinged = set(urls)
        self._answers = {
            probe: {} for url in self._pinged for probe in made_up_addresses(url, self._name)
        }
        self.context.frontier.add_unchecked(
            [FrontierEntry(url, store=False, answers=hops) for url, hops in self._answers.items()]
        )
        await self.spider.scheduler.drained()

    def vet(self, entry: FrontierEntry, result: FetchResult) -> None:
        """Reject a new page that a pinged URL has led to, if it is like the answer to a probe."""
        pinged = (*entry.via, entry.url)[0]
        if pinged not in self._pinged or (entry.record and entry.record.eligible):
            return
        if not (result.is_indexable and result.content):
            return
        text = self._text(result.content.page)
        for probe in made_up_addresses(pinged, self._name):
            for answer in self._answers[probe].values():
                # A site that leads from a made-up address to the pinged one vouches for that.
                if not answer.content or pinged in (answer.url, answer.canonical):
                    continue
                other = self._text(answer.content.page)
                if is_much_the_same(text, other, (pinged, probe), self._site_texts):
                    result.verdict, result.validators = _ANY_ADDRESS, Validators()
                    result.content = None
                    return

    @cached_property
    def _site_texts(self) -> list[str]:
        """Show what the pages of a site have in common if it is too small to have a template."""
        with self.context.catalog.read() as connection:
            sample = contents.sample(connection, self.context.site.id, _SAMPLE_SIZE)
        return [self._text(page) for page in sample]

    def _text(self, page: bytes) -> str:
        return " ".join(main_text(unpack_page(page), self.context.parsers.template))
