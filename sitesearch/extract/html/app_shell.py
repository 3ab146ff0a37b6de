"""Detect an app shell: a page that is empty until JavaScript fills it, and not merely short."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute
from sitesearch.extract.html.parsing.text_blocks import TextBlocks
from sitesearch.model.page import Block

# A shell may carry a heading, a tag line or a notice. More than this is content.
_MAX_TEXT_LENGTH = 200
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
_MOUNT_POINTS = (
    "#root,#app,#__next,#__nuxt,#___gatsby,#q-app,#svelte,#react-root,#app-root,#application,"
    "#swagger-ui,app-root,redoc,[ng-view],[ui-view],[data-reactroot],router-view,router-outlet"
)
_MEDIA = "img,video,audio,iframe,object,embed,form,frame"
_WRITES_TO_DOM = re.compile(
    r"innerHTML|innerText|textContent|insertAdjacent|\.append|\.html\(|\.load\(|render|mount"
    r"|document\.write"
)
_ROUTER = re.compile(
    rb"""hashchange|\b(?:ng|ui|router)-(?:view|outlet)\b|\bid=["']?(?:app|root)["']?>\s*</"""
)
_MAX_CANDIDATES = 50


def is_shell(tree: DomTree, blocks: Sequence[Block], excluded: set[int]) -> bool:
    """Tell whether the page needs a browser to run its scripts before it has content.

    `blocks` is the page's main content. `excluded` holds the nodes that are empty only because the
    owner left their text out.
    """
    if not tree.find_all("script"):
        return False
    real = []
    length = 0
    for block in blocks:
        if not is_placeholder(block.text):
            real.append(block)
            if (length := length + len(block.text)) > _MAX_TEXT_LENGTH:
                return False
    if not (scripts := [script for script in tree.find_all("script") if _may_write_to_dom(script)]):
        return False
    has_text = any(not block.level for block in real)
    if len(real) < len(blocks) and (not has_text or any(_LOADING.match(b.text) for b in blocks)):
        return True

    def any_empty(elements: Iterable[Node], content_tags: str = _MEDIA) -> bool:
        candidates = (node for node in elements if node.mem_id not in excluded)
        return any(_is_empty(node, content_tags) for node in islice(candidates, _MAX_CANDIDATES))

    # A picture in a framework's mount point is a spinner.
    if any_empty(tree.body.css(_MOUNT_POINTS), "iframe,form") or any_empty(tree.find_all("main")):
        return True
    code = " ".join(text for script in scripts if _WRITES_TO_DOM.search(text := script.text()))
    named = set(re.findall(r"[\w-]+", code))
    targets = (node for node in tree.body.css("div,section,ul,tbody,p") if node.id in named)
    if any_empty(node for node in targets if not (has_text and _follows_a_form(node))):
        return True
    if has_text or excluded:
        return False
    outermost = [
        node for node in tree.body.iter() if node.tag == "div" or "-" in (node.tag or "")[1:]
    ]
    if not real:
        return not tree.body.css_matches(_MEDIA) or any_empty(outermost)
    return "document.write" in code or any_empty([*outermost, *tree.body.css("div[id]")])


def has_router(body: bytes) -> bool:
    """Tell whether a page that links to routes such as "#/guide" has the means to show them."""
    return _ROUTER.search(body) is not None


def is_placeholder(text: str) -> bool:
    """Tell whether `text` only asks the visitor to wait, or to turn JavaScript on."""
    return len(text) <= _MAX_TEXT_LENGTH and bool(
        _LOADING.match(text) or ("javascript" in text.lower() and _NEEDS_SCRIPTS.search(text))
    )


def _follows_a_form(node: Node) -> bool:
    """Tell whether `node` comes right after a form, like the results area of a search page.

    Such an element is empty because it waits for a visitor's input.
    """
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before is not None and before.tag == "form"


def _may_write_to_dom(script: Node) -> bool:
    """Tell whether a <script> could add content. Data blocks and trackers cannot."""
    script_type = attribute(script, "type").lower()
    if (
        script_type
        and script_type != "module"
        and "javascript" not in script_type
        and "babel" not in script_type
    ):
        return False
    if source := attribute(script, "src"):
        return not _TRACKER.search(source)
    code = script.text()
    return bool(_WRITES_TO_DOM.search(code)) if _TRACKER.search(code) else bool(code.strip())


def _is_empty(element: Node, content_tags: str) -> bool:
    """Tell whether `element` has only placeholder text, and no match for `content_tags`."""
    if element.css_matches(content_tags):
        return False
    return all(is_placeholder(block.text) for block in TextBlocks([element]).blocks)
