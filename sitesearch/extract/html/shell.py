"""Telling an empty shell, which scripts would fill, from a page that is merely short."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from sitesearch.extract.html.outline import Outline
from sitesearch.extract.html.tree import Node, Tree, attribute
from sitesearch.model.page import Block

# A shell may carry a heading, a tag line or a notice. More than this is content.
_MOST_TEXT = 200
_WAIT = (
    "loading|please wait|one moment|initiali[sz]ing|wird geladen|lädt|laden|chargement|cargando"
    "|caricamento|carregando|laddar|загрузка|読み込み中|加载中"
)
_LOADING = re.compile(
    rf"(?i)\W*(?:(?:(?:{_WAIT})\W*)+|(?:\w+ ){{0,3}}(?:{_WAIT})(?:,? \w+){{0,5}} ?(?:\.\.\.|…)\W*)$"
)
_NEEDS_SCRIPTS = re.compile(
    r"(?i)(?:enabl|requir|need|turn on|activ|aktiv|without|habilit).{0,40}javascript"
    r"|javascript.{0,40}(?:enabl|requir|disabl|needed|turned o|activ|aktiv)"
)
_TRACKER = re.compile(
    r"(?i)analytics|gtag|googletagmanager|\bgtm\b|datalayer|\bga\(|_gaq|matomo|piwik|_paq|plausible"
    r"|fathom|umami|hotjar|fbq|fbevents|clarity\.ms|segment\.com|adsbygoogle|beacon|statcounter"
)
_MOUNTS = (
    "#root,#app,#__next,#__nuxt,#___gatsby,#q-app,#svelte,#react-root,#app-root,#application,"
    "#swagger-ui,app-root,redoc,[ng-view],[ui-view],[data-reactroot],router-view,router-outlet"
)
_MEDIA = "img,video,audio,iframe,object,embed,form,frame"
_WRITES = re.compile(
    r"innerHTML|innerText|textContent|insertAdjacent|\.append|\.html\(|\.load\(|render|mount"
    r"|document\.write"
)
_MOST_CANDIDATES = 50


def is_shell(tree: Tree, blocks: Sequence[Block], excluded: set[int]) -> bool:
    """`excluded` holds the nodes that are empty only because the owner left their text out."""
    own = []
    length = 0
    for block in blocks:
        if not is_placeholder(block.text):
            own.append(block)
            if (length := length + len(block.text)) > _MOST_TEXT:
                return False
    if not (scripts := [script for script in tree.all("script") if _may_write(script)]):
        return False
    has_text = any(not block.level for block in own)
    if len(own) < len(blocks) and (not has_text or any(_LOADING.match(b.text) for b in blocks)):
        return True

    def any_vacant(elements: Iterable[Node], fillings: str = _MEDIA) -> bool:
        candidates = (node for node in elements if node.mem_id not in excluded)
        return any(_is_vacant(node, fillings) for node in islice(candidates, _MOST_CANDIDATES))

    # A picture in a framework's mount point is a spinner.
    if any_vacant(tree.body.css(_MOUNTS), "iframe,form") or any_vacant(tree.all("main")):
        return True
    code = " ".join(text for script in scripts if _WRITES.search(text := script.text()))
    named = set(re.findall(r"[\w-]+", code))
    targets = (node for node in tree.body.css("div,section,ul,tbody,p") if node.id in named)
    if any_vacant(node for node in targets if not (has_text and _follows_a_form(node))):
        return True
    if has_text or excluded:
        return False
    outermost = [
        node for node in tree.body.iter() if node.tag == "div" or "-" in (node.tag or "")[1:]
    ]
    if not own:
        return not tree.body.css_matches(_MEDIA) or any_vacant(outermost)
    return "document.write" in code or any_vacant([*outermost, *tree.body.css("div[id]")])


def is_placeholder(text: str) -> bool:
    """Whether `text` only asks the reader to wait, or to turn JavaScript on."""
    return len(text) <= _MOST_TEXT and bool(_LOADING.match(text) or _NEEDS_SCRIPTS.search(text))


def _follows_a_form(node: Node) -> bool:
    """Such a place is for the answer to what a visitor enters, as on a search page."""
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before is not None and before.tag == "form"


def _may_write(script: Node) -> bool:
    kind = attribute(script, "type").lower()
    if kind and kind != "module" and "javascript" not in kind and "babel" not in kind:
        return False
    if source := attribute(script, "src"):
        return not _TRACKER.search(source)
    code = script.text()
    return bool(_WRITES.search(code)) if _TRACKER.search(code) else bool(code.strip())


def _is_vacant(element: Node, fillings: str) -> bool:
    if element.css_matches(fillings):
        return False
    return all(is_placeholder(block.text) for block in Outline([element]).blocks)
