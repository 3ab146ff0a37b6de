"""The controls and labels that publishing platforms put among a page's main text.

To support one more platform, add a row to the table here.
"""

from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute

# The key is a word of the page's <meta name=generator>, or of its <body>'s class.
_CONTROLS = {
    "mediawiki": ".mw-jump-link,#jump-to-nav,#siteSub,#contentSub,#contentSub2,#siteNotice,"
    ".mw-indicators,.mw-editsection,.mw-cite-backlink,#toc,#catlinks,.navbox,.noprint,"
    ".minerva__tab-container",
    "docusaurus": ".theme-doc-version-badge,.theme-doc-version-banner,.theme-doc-toc-mobile,"
    ".theme-doc-toc-desktop",
    # What stands for an e-mail address until a script decodes it, in the site's language
    "joomla": "span[id^=cloak]",
    "com_content": "span[id^=cloak]",
}


def platform_controls(tree: DomTree) -> list[Node]:
    """Find the elements that the page's platform is known to add, and that are never content."""
    generators = [content for name, content in tree.metas if name == "generator"]
    names = " ".join([*generators, attribute(tree.body, "class")]).lower()
    return [
        node
        for platform, selector in _CONTROLS.items()
        if platform in names
        for node in tree.body.css(selector)
        if node.tag not in ("body", "main")
    ]
