"""Find the images in a page's main content: their descriptions (`alt`), and its first picture."""

import re
from collections.abc import Sequence
from itertools import accumulate, filterfalse

from sitesearch.extract.html.boilerplate.roles import Role, role_of
from sitesearch.extract.html.boilerplate.selection import MAX_TEASER_LENGTH, BlockSelection
from sitesearch.extract.html.parsing.dom import Node, attribute, clean_text
from sitesearch.extract.html.parsing.text_blocks import TextBlocks
from sitesearch.model.page import Block

Image = tuple[Node, int]  # an <img>, and the number of blocks before it

_MAX_ICON_SIZE = 48  # pixels
_MIN_PICTURE_SIZE = 100
_MAX_TEASER_BLOCKS = 12
_MAX_VIEWS = 3
_MAX_ANCESTORS = 8
_WORD = re.compile(r"[^\W\d_]{2,}")
_IMAGE_FILE = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|svg|avif)\b")
_PHOTO_FILE = re.compile(r"(?i)\.(?:jpe?g|webp|avif)\b")
_ICON_FILE = re.compile(r"(?i)(?:icons?/|badge|logo|avatar|emoji)[^/]*$|\.gif$")
_LOGO = re.compile(r"(?i)^(?:\S+ ){0,3}(?:icon|logo|avatar|badge)$|^icon\b")
_FILE_NAME_OR_TEX = re.compile(rf"{_IMAGE_FILE.pattern}|^\S*[_\d]\S*$|^:\S+:$|%20|\\|://")
_DECORATION = re.compile(r"(?i)(?<![a-z])(?:icon|logo|avatar|emoji|smil(?:ey|ie)|math|latex)s?\b")
# Words that any picture could have in its description
_EMPTY_WORDS = {
    "image", "img", "photo", "picture", "thumbnail", "banner", "placeholder", "screenshot", "hero",
    "graphic", "illustration", "gallery", "slide", "featured", "enter", "description", "here",
    "view", "front", "back", "side", "left", "right", "top", "close", "up", "showing", "shown",
    "of", "a", "an", "the", "and", "with", "in", "on", "for", "from", "is",
}  # fmt: skip


def images_in_content(selection: BlockSelection, text_blocks: TextBlocks) -> list[Image]:
    """Return the images in the kept text, each with the number of kept blocks before it."""
    kept = selection.kept
    if not selection.blocks:  # a page of nothing but pictures
        return [(node, 0) for node, _ in text_blocks.images]
    beside = [(node, at) for node, at in text_blocks.images if any(kept[max(at - 1, 0) : at + 1])]
    if not beside:
        return []
    ranges = {node.mem_id: (start, end) for node, start, end in text_blocks.element_ranges}
    before = [0, *accumulate(kept)]
    return [(node, before[at]) for node, at in beside if _is_kept(node, at, ranges, selection)]


def _is_kept(
    image: Node, at: int, ranges: dict[int, tuple[int, int]], selection: BlockSelection
) -> bool:
    """Tell whether the text beside an image is kept, in the nearest element that has any.

    The picture of a teaser describes another page.
    """
    kept = selection.kept
    node = image.parent
    for _ in range(_MAX_ANCESTORS):
        if node is None:
            break
        if node.mem_id in ranges:
            start, end = ranges[node.mem_id]
            if _is_teaser(selection, start, end):
                return False
            return bool(kept[at - 1] if at > start else kept[at] and node.tag != "body")
        if (
            Role.MENU
            <= (role_of(node, False, frozenset(), node.attributes) or Role.TEXT)
            < Role.MAIN
        ):
            break
        node = node.parent
    return False


def _is_teaser(selection: BlockSelection, start: int, end: int) -> bool:
    """Tell whether these blocks are a few lines with a title that links to another page."""
    if not 1 < end - start <= _MAX_TEASER_BLOCKS:
        return False
    blocks = selection.blocks
    return (
        sum(selection.lengths[start:end]) < MAX_TEASER_LENGTH
        and all(block.level != 1 for block in blocks[start:end])
        and any(selection.is_linked_title(at) and not blocks[at].anchor for at in range(start, end))
    )


def without_further_views(images: list[Image], blocks: list[Block]) -> list[Image]:
    """Keep only the first of a product's many pictures that its name describes."""
    name = set(_WORD.findall(next((block.text for block in blocks if block.level), "").lower()))
    views = [
        node.mem_id
        for node, _ in images
        if 2 * len(name.intersection(_WORD.findall(attribute(node, "alt").lower()))) > len(name)
    ]
    further = set(views[1:]) if len(views) > _MAX_VIEWS else ()
    return [image for image in images if image[0].mem_id not in further]


def with_image_descriptions(blocks: list[Block], images: Sequence[Image]) -> list[Block]:
    """Return `blocks` with a block for each image whose description adds a word to them."""
    described = [(text, at) for node, at in images if (text := _description(node))]
    if not described:
        return blocks
    distinct = set(" ".join([block.text for block in blocks]).lower().split())
    # Only the few tokens that are not whole words need the slower pattern.
    with_punctuation = " ".join(filterfalse(str.isalpha, distinct))
    known = distinct.union(_EMPTY_WORDS, _WORD.findall(with_punctuation))
    result: list[Block] = []
    done = 0
    for text, at in described:
        if not known.issuperset(words := _WORD.findall(text.lower())):
            known.update(words)
            result += [*blocks[done:at], Block(text)]
            done = at
    return result + blocks[done:]


def first_picture(images: Sequence[Image]) -> str:
    """Return the address, as it is written, of the first image that illustrates the text, or ""."""
    for image, _ in images:
        # A script that loads pictures late moves the address from one of the first two.
        sources = (attribute(image, name) for name in ("data-src", "data-lazy-src", "src"))
        source = next((each for each in sources if each and not each.startswith("data:")), "")
        if source and _is_picture(image, source):
            return source
    return ""


def _is_picture(image: Node, source: str) -> bool:
    """Tell a picture from an icon or a badge: by its stated size, or else by its kind."""
    stated = (attribute(image, name) for name in ("width", "height"))
    sizes = [int(size[:9]) for size in stated if size.isdecimal()]
    if sizes and min(sizes) < _MIN_PICTURE_SIZE:
        return False
    is_marked = "image" in attribute(image, "itemprop").split()
    if not (sizes or is_marked or _PHOTO_FILE.search(source) or _description(image)):
        return False
    return not (
        _is_decoration(image) or _ICON_FILE.search(source[-200:]) or _leads_to_a_page(image)
    )


def _description(image: Node) -> str:
    """Return an image's `alt`, unless that is a file's name or the image is a decoration."""
    text = clean_text(attribute(image, "alt"))
    if not text or _FILE_NAME_OR_TEX.search(text):
        return ""
    return "" if _is_decoration(image) or _leads_to_a_page(image) else text


def _is_decoration(image: Node) -> bool:
    width = attribute(image, "width")
    is_small = width.isdecimal() and len(width) < 3 and int(width) <= _MAX_ICON_SIZE
    is_hidden = (
        attribute(image, "aria-hidden") == "true" or attribute(image, "role") == "presentation"
    )
    text = clean_text(attribute(image, "alt"))
    is_named_so = _DECORATION.search(attribute(image, "class")) or _LOGO.search(text)
    return bool(is_small or is_hidden or is_named_so)


def _leads_to_a_page(image: Node) -> bool:
    """Tell whether an image is a link to another page, which it then describes instead of this."""
    node = image.parent
    for _ in range(_MAX_ANCESTORS):
        if node is None:
            break
        if node.tag == "a":
            target = attribute(node, "href")
            return bool(target) and target[0] != "#" and not _IMAGE_FILE.search(target)
        node = node.parent
    return False
