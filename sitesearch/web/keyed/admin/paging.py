"""Giving a long list in pages."""

from collections.abc import Sequence
from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Struct

from sitesearch.web.keyed.inputs import Input

T = TypeVar("T")


class Listing(Struct, Generic[T], frozen=True):
    """One page of a list."""

    total: int  # the length of the whole list
    next_page: int | None
    items: list[T]


class Paging(Input):
    """The base of a query that asks for one page of a list."""

    page: Annotated[int, Meta(ge=1, le=10**6, description="Which page of the list.")] = 1
    limit: Annotated[int, Meta(ge=1, le=1000, description="Items on a page.")] = 100

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.limit

    def cut(self, whole: Sequence[T]) -> Listing[T]:
        """The requested page of a list that is in memory."""
        return self.listing(list(whole[self.offset : self.offset + self.limit]), len(whole))

    def listing(self, items: list[T], total: int) -> Listing[T]:
        """The answer for items that were read with `offset` and `limit`."""
        return Listing(total, self.page + 1 if self.offset + self.limit < total else None, items)


class Filtered(Paging):
    q: Annotated[str, Meta(description="Only items whose name or address holds this.")] = ""
