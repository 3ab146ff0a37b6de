"""Tell what is about a page itself from what is about its comments, or the pages that it lists."""

import re
from functools import cached_property, lru_cache
from urllib.parse import unquote

from sitesearch.extract.html.links.directives import read_canonical
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute, clean_text
from sitesearch.model.address import join, split

# Words in the names of elements that are about something other than the page.
_OTHER_MATTER = re.compile(
    r"(?<![a-z])(?:comments?(?:list)?|repl(?:y|ies)|reviews?|answers?|related|recent|latest|popular"
    r"|recommend\w*|similar|trending|teasers?|sidebar|prev|previous|next|carousel|slider"
    r"|events?|start|end|due|closing|deadline|expir\w*|deliver\w*|shipping|birth|testimonials?|tweet"
    r"|references?|citation|copyright|topbar|menu|modal|current|today|build|compile)(?![a-z])"
)
_CARD = re.compile(r"(?<![a-z])cards?(?![a-z])")  # a teaser, unless it holds the whole text
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OTHER_TAGS = frozenset({"nav", "blockquote", "pre", "code", "form", "figure", "del", "ins"})
# Classes that hold such words by chance: a post's tags, a layout's state, and utility classes.
_INCIDENTAL = re.compile(
    r"\b(?:tag|category|has|no|with|items|justify|text|flex|self|col|float|align|border|rounded)-\S+"
    r"|(?<!\S)card-(?:header|body|footer|text|subtitle)(?!\S)"
)
_FRAME = re.compile(r"(?:^| )(?:aside|(?:site-?|page-?)?(?:footer|header)|masthead)(?: |$)")
# The links of a byline, as opposed to a link to the page that an entry of a list stands for.
_BYLINE_LINK = re.compile(r"author|categor|tag|#|/\d{4}(?:/\d\d){0,2}/?$")
_MAX_LINK_WORDS = 7  # a longer link holds more than a date
_MIN_NAME_SHARE = 0.7
_MAX_DEPTH = 60
_MAX_HEADINGS = 30


class Ownership:
    """Judges elements and addresses by how they stand to a page's own heading and address."""

    def __init__(self, tree: DomTree, url: str, title: str) -> None:
        self._tree, self._url, self._title = tree, url, title
        self._verdicts: dict[int, bool] = {}

    def distance(self, node: Node, *, in_frame: bool = False) -> int | None:
        """Return how many levels above the page's heading the element's branch joins it.

        Return None if that branch is about something else, such as a comment or another page.
        So is the site's frame around the article, such as its footer, unless `in_frame` is set.
        """
        branch: list[Node] = []
        at: Node | None = node
        while at is not None and at.mem_id not in self._spine and len(branch) < _MAX_DEPTH:
            branch.append(at)
            at = at.parent
        if at is None or at.mem_id not in self._spine or any(map(self._is_other, branch)):
            return None
        distance, is_inside = self._spine[at.mem_id]
        if not (is_inside or in_frame or any(map(_is_article, branch))):
            names = " ".join(f"{each.tag} {names_of(each)}" for each in branch)
            if self._is_in_article or _FRAME.search(names):
                return None
        return distance

    def is_own_address(self, link: str) -> bool:
        """Whether a link leads to this page. Its host may be that of a twin or a staging site."""
        if not (target := join(self._url, link)):
            return False
        path, query = _path_and_query(target)
        return any(
            path == own_path and (query == own_query or (bool(path) and not (query and own_query)))
            for own_path, own_query in self._addresses
        )

    def is_own_name(self, name: str, *, wholly: bool = False) -> bool:
        """Whether the page's title or heading has most of a name's words, or `wholly` is it."""
        words = _words(name)
        heading = _words(self._heading.text(separator=" ") if self._heading else self._title)
        if wholly:
            return bool(words) and words == heading
        return len(words & (heading | _words(self._title))) > _MIN_NAME_SHARE * len(words)

    def mentions(self, name: str) -> bool:
        """Whether the page's text has most of a name's words, if it has any."""
        words = _words(name)
        return len(words & _words(_shown_text(self._main))) >= _MIN_NAME_SHARE * len(words)

    @cached_property
    def _main(self) -> Node:
        return next(iter(self._tree.find_all("main")), self._tree.body)

    @cached_property
    def _main_length(self) -> int:
        return len(self._main.text(strip=True))

    @cached_property
    def _addresses(self) -> list[tuple[str, str]]:
        urls = self._url, read_canonical(self._tree, self._url)
        return [_path_and_query(url) for url in urls if url]

    @cached_property
    def _heading(self) -> Node | None:
        """The heading that the title quotes, or else the first <h1>, preferably in <main>."""
        title, body = self._title.casefold(), self._tree.body
        first_level = body.css("h1")[:_MAX_HEADINGS]
        quoted = [
            ((title.startswith(text), node.tag == "h1", len(text)), node)
            for node in (*first_level, *body.css("h2")[:_MAX_HEADINGS])
            if (text := clean_text(node.text()).casefold().rstrip("¶# "))
            and (text in title if node.tag == "h1" else title.startswith(text))
            and not self._links_away(node)
        ]
        if quoted:
            return max(quoted, key=lambda each: each[0])[1]
        in_main = (main.css_first("h1") for main in self._tree.find_all("main")[:1])
        unlinked = (
            node for node in (*in_main, *first_level) if node and not self._links_away(node)
        )
        return next(unlinked, None)

    @cached_property
    def _spine(self) -> dict[int, tuple[int, bool]]:
        """The heading and its ancestors, each with its level and whether it is in the article."""
        nodes = []
        node: Node | None = self._heading or self._main
        while node is not None and node.is_element_node:
            nodes.append(node)
            node = node.parent
        top = max((at for at, each in enumerate(nodes) if _is_article(each)), default=-1)
        return {each.mem_id: (at, at <= top) for at, each in enumerate(nodes)}

    @cached_property
    def _is_in_article(self) -> bool:
        return any(is_inside for _, is_inside in self._spine.values())

    def _is_other(self, node: Node) -> bool:
        if node.mem_id not in self._verdicts:
            self._verdicts[node.mem_id] = self._judge(node)
        return self._verdicts[node.mem_id]

    def _judge(self, node: Node) -> bool:
        if node.tag in _OTHER_TAGS:
            return True
        is_other, is_card = _read_names(names_of(node))
        if is_other or (is_card and 2 * len(node.text(strip=True)) <= self._main_length):
            return True
        if node.tag == "a":
            return len(node.text().split()) > _MAX_LINK_WORDS and self._links_away(node)
        if node.tag in ("li", "tr") and any(map(self._is_listed_link, node.css("a[href]")[:5])):
            return True
        heading = node.css_first("h1,h2,h3,h4,h5")
        return heading is not None and self._links_away(heading)

    def _is_listed_link(self, link: Node) -> bool:
        in_byline = _BYLINE_LINK.search(f"{attribute(link, 'rel')} {attribute(link, 'href')}")
        return not (in_byline or link.css_matches("time")) and self._links_away(link)

    def _links_away(self, node: Node) -> bool:
        """Whether an element is a link to another page, is in one, or consists mostly of one."""
        link = node.parent if node.parent and node.parent.tag == "a" else node.css_first("a[href]")
        if link is None or len(link.text().strip()) * 2 < len(node.text().strip()):
            return False
        return not self.is_own_address(attribute(link, "href"))


def names_of(node: Node) -> str:
    """Return the names that an element's author gave it, separated by spaces."""
    attributes = node.attributes
    kind = (attributes.get("itemtype") or "").rpartition("/")[2]
    return " ".join([kind, *(attributes.get(name) or "" for name in ("id", "class", "itemprop"))])


@lru_cache(maxsize=2000)  # a site's pages use the same names
def _read_names(names: str) -> tuple[bool, bool]:
    """Return whether an element's names say that it is about something else, and is a card."""
    words = _CAMEL_CASE.sub("-", _INCIDENTAL.sub("", names)).lower()
    return bool(_OTHER_MATTER.search(words)), bool(_CARD.search(words))


def _shown_text(root: Node) -> str:
    return " ".join(
        text
        for node in root.traverse(include_text=True)
        if (text := node.text_content) and node.parent and node.parent.tag != "script"
    )


def _path_and_query(url: str) -> tuple[str, str]:
    path, _, query = unquote(split(url)[1]).partition("?")
    return path.rstrip("/"), query


def _is_article(node: Node) -> bool:
    return node.tag in ("article", "main") or attribute(node, "role") == "main"


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold()))
