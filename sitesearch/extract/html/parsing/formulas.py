"""Replace each formula with its symbols, once, as plain text.

A page may hold a formula three times: as MathML, as styled HTML or a picture, and as TeX source.
"""

import re
import unicodedata
from contextlib import suppress

from sitesearch.extract.html.parsing.dom import DomTree, Node

# The elements in which KaTeX, MathJax and MediaWiki put the forms of one formula, and bare MathML.
_FORMULAS = (
    ".katex,mjx-container,span.MathJax,.MathJax_CHTML,.MathJax_SVG,.MathJax_Preview,"
    ".mwe-math-element,[class*=mwe-math-fallback-source],math"
)
_FORMULAS_IN_SOURCE = rb"math(?:(?<=<math)|jax|-element|-fallback)"
# A page's TeX is typeset if it names a typesetter, or has the class "math" or "arithmatex".
_TYPESETTERS = (rb"mathjax", rb"katex", rb"""class=["']?(?:math|arithmatex)\b""")
# One search that finds all of the above but KaTeX, which spares most pages the others
_ANY_FORMULA_IN_SOURCE = (
    rb"""mat(?:ex|h(?:(?<=<math)|jax|-element|-fallback|(?<=class=math)|(?<=class=["']math)))"""
)
_VERBATIM = {"code", "pre", "kbd", "samp", "tt", "script", "style", "textarea"}
# TeX between the delimiters that MathJax and KaTeX look for. Single dollar signs count only around
# a command, and the second follows no space and precedes no digit, as that of a price would.
_TEX = re.compile(
    r"(?s)\\\((?:(?!\\\().)*?\\\)|\\\[(?:(?!\\\[).)*?\\\]|\$\$[^$]+\$\$"
    r"|\\begin\{(\w+\*?)\}.{0,3000}?\\end\{\1\}"
    r"|\$(?=[^$\\]*+\\[a-zA-Z])[^$]++(?<!\s)\$(?!\d)"
)
_TEX_SYNTAX = re.compile(
    r"\\(?:begin|end|label|color|tag)\{[^{}]*\}|\\([a-zA-Z]+)|\\[^a-zA-Z]|[{}^_&$~]"
)
_FUNCTIONS = {"sin", "cos", "tan", "log", "ln", "exp", "min", "max", "lim", "det"}
_INVISIBLE_OPERATORS = re.compile("[\u2061-\u2064\u200b]")


def flatten_formulas(tree: DomTree) -> None:
    """Rewrite the formulas in `tree`, both those that are typeset and those that a script would."""
    if not tree.source_matches(rb"mat(?:h|ex)"):
        return
    if not (tree.source_matches(_ANY_FORMULA_IN_SOURCE) or tree.source_contains(b"katex")):
        return
    if tree.source_matches(_FORMULAS_IN_SOURCE):
        done: set[int] = set()
        for formula in tree.body.css(_FORMULAS):
            if formula.mem_id not in done:
                done.update(node.mem_id for node in formula.traverse())
                formula.replace_with(_symbols(formula))
    if any(map(tree.source_matches, _TYPESETTERS)):
        _flatten_tex(tree.body)


def _symbols(formula: Node) -> str:
    if "MathJax_Preview" in (formula.attrs.get("class") or ""):
        return ""
    if (mathml := formula.css_first("math")) is None:
        return _without_tex_syntax(formula.text())
    for source in mathml.css("annotation,annotation-xml"):
        source.decompose(recursive=False)
    return " ".join(_INVISIBLE_OPERATORS.sub("", mathml.text(separator=" ")).split())


def _flatten_tex(body: Node) -> None:
    """Rewrite the TeX in the page's text. In code it is an example, and stays."""
    pending = [body]
    while pending:
        for node in list(pending.pop().iter(include_text=True)):
            if (text := node.text_content) is None:
                if node.tag not in _VERBATIM:
                    pending.append(node)
            elif "\\" in text or "$$" in text:
                node.replace_with(_TEX.sub(lambda tex: _without_tex_syntax(tex[0]), text))


def _without_tex_syntax(source: str) -> str:
    return " ".join(_TEX_SYNTAX.sub(lambda part: f" {_symbol(part[1] or '')} ", source).split())


def _symbol(command: str) -> str:
    """Return the Greek letter or the function's name that a TeX command shows, if any."""
    case = "CAPITAL" if command.istitle() else "SMALL"
    with suppress(KeyError):  # Unicode spells one of the letters "lamda"
        return unicodedata.lookup(f"GREEK {case} LETTER {command.upper().replace('MBD', 'MD')}")
    return command if command in _FUNCTIONS else ""
