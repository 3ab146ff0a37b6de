"""Telling an empty shell, which scripts would fill, from a page that is merely short."""

import re
from collections.abc import Sequence

from sitesearch.extract.html.outline import text_of
from sitesearch.extract.html.tree import Node, Tree, attribute
from sitesearch.model.page import Block

# A shell may carry a heading, a tag line or a notice. More than this is content.
_MOST_TEXT = 200
_LOADING = re.compile(
    r"(?i)\W*(?:(?:\w+ ){0,3}(?:loading|please wait|one moment|initiali[sz]ing|wird geladen|lädt"
    r"|laden|chargement|cargando|caricamento|carregando|laddar|загрузка)"
    r"(?:(?:,? \w+){0,4} ?(?:\.\.\.|…)|\W*$)|読み込み中|加载中)"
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
_MEDIA = "img,video,audio,iframe,object,embed,input,frame,a[href]"
_WRITES = re.compile(
    r"innerHTML|innerText|textContent|insertAdjacent|\.append|\.html\(|\.load\(|render|mount"
)
_MOST_CANDIDATES = 50


def is_shell(tree: Tree, blocks: Sequence[Block]) -> bool:
    length = 0
    waits = False
    for block in blocks:
        if is_placeholder(block.text):
            waits = True
        elif (length := length + len(block.text)) > _MOST_TEXT:
            return False
    scripts = [script for script in tree.all("script") if _may_write(script)]
    if not scripts:
        return False
    if waits and all(block.level or is_placeholder(block.text) for block in blocks):
        return True
    if any(map(_is_vacant, [*tree.body.css(_MOUNTS), *tree.all("main")][:_MOST_CANDIDATES])):
        return True
    inline = " ".join(code for script in scripts if _WRITES.search(code := script.text()))
    named = set(re.findall(r"[\w-]+", inline))
    targets = [node for node in tree.body.css(":is(div,section,ul,tbody,p)[id]") if node.id]
    if any(node.id in named and _is_vacant(node) for node in targets[:_MOST_CANDIDATES]):
        return True
    if all(block.level for block in blocks):
        return "document.write" in " ".join(script.text() for script in scripts) or (
            any(map(_is_vacant, targets[:_MOST_CANDIDATES]))
            or (not blocks and not tree.body.css_matches(_MEDIA))
        )
    return False


def is_placeholder(text: str) -> bool:
    """Whether `text` only asks the reader to wait, or to turn JavaScript on."""
    return len(text) <= _MOST_TEXT and bool(_LOADING.match(text) or _NEEDS_SCRIPTS.search(text))


def _may_write(script: Node) -> bool:
    kind = attribute(script, "type").lower()
    if kind and kind != "module" and "javascript" not in kind and "babel" not in kind:
        return False
    if source := attribute(script, "src"):
        return not _TRACKER.search(source)
    code = script.text()
    return bool(_WRITES.search(code)) if _TRACKER.search(code) else bool(code.strip())


def _is_vacant(element: Node) -> bool:
    if element.css_matches("h1,video,iframe,form"):
        return False
    text = text_of(element)
    return not text or is_placeholder(text)
