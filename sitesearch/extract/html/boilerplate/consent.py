"""Find consent walls: requests to accept cookies, which may be longer than the page behind them.

The rules for site-wide elements spare one that holds much of the page. A wall is never spared.
"""

import re

from sitesearch.extract.html.boilerplate.roles import TAXONOMY_CLASS, Role
from sitesearch.extract.html.boilerplate.selection import SMALL_SHARE, BlockElement, BlockSelection
from sitesearch.extract.html.parsing.dom import DomTree, Node, ancestors, attribute

# How the ids and classes of consent management platforms begin
_VENDOR_NAME = re.compile(
    r"(?i) (?:sp_message_container|onetrust-|CybotCookiebotDialog|didomi-(?:host|popup)"
    r"|usercentrics-|qc-cmp2-|cmpbox|cmplz-cookiebanner|BorlabsCookieBox|cky-consent|cc-window"
    r"|fc-consent-root|iubenda-cs-|osano-cm-|truste-consent|tarteaucitronRoot|cookie-law-info-bar)"
)
_NAME = re.compile(r"cookie|consent|gdpr|privacy[-_]?(?:wall|banner|overlay)")
_TOPIC = re.compile(
    r"(?i)cookie|consent|einwillig|zustimm|toestemming|samtyck|samtykk|evästee|куки|クッキー|쿠키"
)
_ANSWER = re.compile(
    r"(?i)accep|agree|allow|reject|decline|deny|\bok(?:ay)?\b|got it|akzept|zustimm|einverstanden"
    r"|ablehn|erlaub|refus|acept|rechaz|accett|rifiut|aceit|akkoord|weiger|godk|godta|hyväksy|akcept"
    r"|принять|согла|同意|동의"
)
_MAX_CANDIDATES = 100
_BUTTONS = "button,[role=button],input[type=submit],input[type=button],a[class*=accept i]"


def find_consent_walls(selection: BlockSelection, tree: DomTree) -> list[Node]:
    """Find the dialogs, and the large elements, that ask the visitor for consent."""
    dialogs = selection.with_role(Role.DIALOG)
    is_possible = selection.may_have_forms or selection.with_role(Role.SITE_WIDE)
    if not (dialogs or (is_possible and tree.source_contains(b"cookie"))):
        return []
    weight = selection.kept_sums(selection.weights)
    large = [
        BlockElement(start, end, None, node)
        for node, start, end in reversed(selection.element_ranges)
        if weight.before[end] - weight.before[start] >= SMALL_SHARE * weight.total
    ]
    candidates = [*dialogs[:_MAX_CANDIDATES], *large[:_MAX_CANDIDATES]]
    return [element.node for element in candidates if _is_wall(selection, element)]


def _is_wall(selection: BlockSelection, element: BlockElement) -> bool:
    node = element.node
    names = f" {node.id or ''} {attribute(node, 'class')}"  # each name follows a space
    is_vendors = bool(_VENDOR_NAME.search(names))
    is_dialog = element.role is Role.DIALOG
    is_named = _NAME.search(TAXONOMY_CLASS.sub("", names).lower())
    if not (is_vendors or is_dialog or is_named) or node.css_matches("body,main"):
        return False
    if is_vendors:
        return True
    blocks = selection.blocks[element.start : element.end]
    buttons = node.css(_BUTTONS)
    if not (buttons and any(_TOPIC.search(block.text) for block in blocks)):
        return False
    if is_dialog:
        return True
    around = {each.tag for each in (node, *ancestors(node))}
    follows_heading = any(block.level == 1 for block in selection.blocks[: element.start])
    if "article" in around or ("main" in around and follows_heading):
        return False
    if not any(_ANSWER.search(f"{each.text()} {attribute(each, 'value')}") for each in buttons):
        return False
    # A page about cookies has such names too, around its main heading or under it.
    return all(
        not element.covers(at) and not (at < element.start and _TOPIC.search(block.text))
        for at, block in enumerate(selection.blocks)
        if block.level == 1
    )
