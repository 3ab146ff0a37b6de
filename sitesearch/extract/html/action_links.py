"""Find the links whose markup says that they log out or act. Only a logged-in crawl needs them."""

from sitesearch.extract.html.links.directives import read_base
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute
from sitesearch.model.address import normalise, resolve
from sitesearch.model.page import Link
from sitesearch.policy.actions import links_that_act

# By these, Rails, Turbo and htmx have a script send the link's request with another method.
_METHOD_NAMES = ("data-method", "data-turbo-method")
_METHODS = ("post", "put", "patch", "delete")


def read_action_links(
    body: bytes, url: str, content_type: str, links: list[Link]
) -> tuple[tuple[str, ...], list[Link]]:
    """Return the targets of the links that act, by their method or by a label such as an icon has.

    Links marked nofollow count too, since a sitemap or another link may name the same address.
    Also returns the page's `links`, without those whose text would make a page seem to act.
    """
    tree = DomTree(body, url, content_type)
    base, own = read_base(tree, url), normalise(url)
    plain: list[tuple[str, str]] = []
    with_method: list[str] = []
    for link in tree.root.css("a[href]"):
        target = resolve(base, attribute(link, "href").partition("#")[0])
        if not target or target == own:
            continue
        if _has_method(link):
            with_method.append(target)
        else:
            plain += [(target, label) for label in _labels(link)]
    # In Rails, the address that deletes a record is also that of the record's page.
    pages = {target for target, _ in plain}.intersection(with_method)
    acting = [*links_that_act(plain), *(target for target in with_method if target not in pages)]
    kept = [e for e in links if not (e.url in pages and links_that_act([(e.url, e.text)]))]
    return tuple(dict.fromkeys(acting)), kept


def _has_method(link: Node) -> bool:
    is_named = any(attribute(link, name).lower() in _METHODS for name in _METHOD_NAMES)
    return is_named or any(f"hx-{method}" in link.attrs for method in _METHODS)


def _labels(link: Node) -> set[str]:
    text = link.text().strip()
    nodes = [link] if text else [link, *link.css("[title],[aria-label]")]
    return {text, *(attribute(node, name) for node in nodes for name in ("title", "aria-label"))}
