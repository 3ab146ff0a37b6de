"""Find consent walls: requests to accept cookies, which may be longer than the page behind them.

The rules for site-wide elements spare one that holds much of the page. A wall is never spared.
"""

import re

from sitesearch.extract.html.boilerplate.roles import Role
from sitesearch.extract.html.boilerplate.selection import SMALL_SHARE, BlockElement, BlockSelection
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute

# How the ids and classes of consent management platforms begin
_VENDOR_NAME = re.compile(
    r"(?i)(?:^| )(?:sp_message_container|onetrust-|CybotCookiebotDialog|didomi-(?:host|popup)"
    r"|usercentrics-|qc-cmp2-|cmpbox|cmplz-cookiebanner|BorlabsCookieBox|cky-consent|cc-window"
    r"|fc-consent-root|iubenda-cs-|osano-cm-|truste-consent|tarteaucitronRoot|cookie-law-info-bar)"
)
_NAME = re.compile(r"(?i)cookie|consent|gdpr|privacy[-_]?(?:wall|banner|overlay)|\bcmp\b(?!-)")
_TOPIC = re.compile(
    r"(?i)cookie|consent|einwillig|zustimm|toestemming|samtyck|samtykk|evästee|куки|クッキー|쿠키"
)
_BUTTONS = "button,[role=button],input[type=submit],input[type=button],a[class*=accept i]"


def find_consent_walls(selection: BlockSelection, tree: DomTree) -> list[Node]:
    """Find the dialogs, and the large elements, that ask the visitor for consent."""
    if not (selection.with_role(Role.DIALOG) or tree.source_matches(rb"cookie")):
        return []
    weight = selection.kept_sums(selection.weights)
    before, large = weight.before, SMALL_SHARE * weight.total
    candidates = [
        element
        for element in selection.elements
        if before[element.end] - before[element.start] >= large or element.role is Role.DIALOG
    ]
    walls: list[BlockElement] = []
    for element in candidates:
        if not (walls and walls[-1].covers(element.start)) and _is_wall(selection, element):
            walls.append(element)
    return [wall.node for wall in walls]


def _is_wall(selection: BlockSelection, element: BlockElement) -> bool:
    node = element.node
    names = f"{attribute(node, 'id')} {attribute(node, 'class')}"
    is_vendors = bool(_VENDOR_NAME.search(names))
    is_dialog = element.role is Role.DIALOG
    if not (is_vendors or is_dialog or _NAME.search(names)) or node.css_matches("body,main"):
        return False
    if is_vendors:
        return True
    blocks = selection.blocks[element.start : element.end]
    if not (node.css_matches(_BUTTONS) and any(_TOPIC.search(block.text) for block in blocks)):
        return False
    # A page about cookies has such names too, around its main heading or in its main text.
    return node.css_matches("dialog,[role=dialog],[role=alertdialog],[aria-modal=true]") or not (
        _has_the_heading(selection, element) or _is_in_main(selection, element)
    )


def _has_the_heading(selection: BlockSelection, element: BlockElement) -> bool:
    headings = [at for at, block in enumerate(selection.blocks) if block.level == 1]
    return bool(headings) and all(map(element.covers, headings))


def _is_in_main(selection: BlockSelection, element: BlockElement) -> bool:
    return any(main.covers(element.start) for main in selection.with_role(Role.MAIN, Role.ARTICLE))
