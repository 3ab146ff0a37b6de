"""The result of rendering a page: a snapshot or a redirect, and what went wrong meanwhile."""

from dataclasses import dataclass, field

from msgspec import Struct

from sitesearch.extract.html.app_shell import is_placeholder
from sitesearch.extract.packing import unpack_page
from sitesearch.model.fetch import PackedContent, ParseData
from sitesearch.model.page import Page


class Snapshot(Struct, frozen=True):
    """A page in the browser as it stood at one moment, parsed."""

    parse_data: ParseData
    content: PackedContent

    @property
    def page(self) -> Page:
        return unpack_page(self.content.page)

    @property
    def has_text(self) -> bool:
        """A shell's own heading, or a request to wait, is not the text that a render is for."""
        blocks = [block for block in self.page.blocks if not is_placeholder(block.text)]
        return any(not (block.level and self.parse_data.shell) for block in blocks)

    @property
    def looks_unfinished(self) -> bool:
        return self.parse_data.shell or any(
            is_placeholder(block.text) for block in self.page.blocks
        )


class ScriptRedirect(Struct, frozen=True):
    """A script sent the browser to another address."""

    location: str
    cookies: str


@dataclass(slots=True)
class RenderProblems:
    """What a page did not get while it was rendered, in sentences for its owner."""

    outages: list[str] = field(default_factory=list)  # its data or its own script was down
    incomplete: list[str] = field(default_factory=list)  # the render was cut short
    notes: list[str] = field(default_factory=list)  # refused by a rule, or missing for good

    def __str__(self) -> str:
        return " ".join([*dict.fromkeys([*self.outages, *self.incomplete, *self.notes])][:3])


class Render(Struct, frozen=True):
    result: Snapshot | ScriptRedirect
    problems: RenderProblems
