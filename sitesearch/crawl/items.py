"""The item that stands for a page on its way to the index."""

from copy import deepcopy
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from itemadapter import ItemAdapter

from sitesearch.crawl.exceptions import InvalidItem
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.extract.editing import editable_values
from sitesearch.extract.packing import unpack_page


class _Attachment:
    """What a PageItem holds beside its fields."""

    __slots__ = ("__weakref__", "entry", "is_packed")
    entry: FrontierEntry | None
    is_packed: bool  # no field has been read or written yet


@dataclass(slots=True, init=False, repr=False, eq=False)
class PageItem(_Attachment):
    """A page that is about to be indexed. Read and write it through `itemadapter.ItemAdapter`.

    What it holds after the last of a user's pipelines is what the index gets. The page stays
    compressed until a field is used, so an item costs nothing where no component looks at it.
    """

    url: str  # cannot be changed
    title: str
    description: str
    keywords: list[str]
    body: str  # the main text, with one line for each paragraph, heading or cell
    language: str
    image: str
    published_at: str | date | None  # read as ISO 8601 text
    modified_at: str | date | None
    fields: dict[str, Any]
    groups: list[str]  # who alone may find the page; if empty, the site's settings decide

    def __init__(self, **values: Any) -> None:
        self.entry, self.is_packed = None, False
        for name, value in values.items():
            self[name] = value

    @classmethod
    def of(cls, entry: FrontierEntry) -> Self:
        """The item of a page that has just been parsed."""
        item = cls()
        item.entry, item.is_packed = entry, True
        return item

    def attach(self, entry: FrontierEntry) -> None:
        """Tie an item that a user's code made to its page, which gives the fields that it lacks."""
        if (url := getattr(self, "url", entry.url)) != entry.url:
            raise InvalidItem(
                f"a PageItem for {url} came from the response of {entry.url}. To index another "
                "page, yield a Request for it"
            )
        self.entry, self.is_packed = entry, True
        self._unpack()

    def __getattr__(self, name: str) -> Any:
        """Python calls this only for a field that is not set."""
        if name not in self.__dataclass_fields__ or not self.is_packed:
            raise AttributeError(name)
        self._unpack()
        return getattr(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__dataclass_fields__ and self.entry:
            self._unpack()
            if name == "url" and value != self.entry.url:
                raise InvalidItem(
                    "a PageItem's url cannot be changed. To index another page, yield a Request"
                )
        object.__setattr__(self, name, value)

    def __getitem__(self, name: str) -> Any:
        return ItemAdapter(self)[name]

    def __setitem__(self, name: str, value: Any) -> None:
        ItemAdapter(self)[name] = value

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the fields alone, and not the state of the crawl."""
        return _from_values, (deepcopy(dict(ItemAdapter(self))),)

    def __repr__(self) -> str:
        """Scrapy logs items, and a page's text does not belong in a log."""
        return f"<PageItem {self.entry.url if self.entry else getattr(self, 'url', '')}>"

    def _unpack(self) -> None:
        if self.is_packed and self.entry and self.entry.result and self.entry.result.content:
            self.is_packed = False
            for name, value in editable_values(unpack_page(self.entry.result.content.page)).items():
                if not hasattr(self, name):
                    setattr(self, name, value)


def _from_values(values: dict[str, Any]) -> PageItem:
    return PageItem(**values)
