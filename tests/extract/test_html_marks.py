"""Line numbers, formulas, footnote marks, placeholders and image descriptions in a page's text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.reading import EXCLUSIONS, composed, indexed, read

MATHJAX = '<script src="/mathjax/tex-chtml.js"></script>'
MATHML = (
    "<math><semantics><mfrac><mi>α</mi><mn>7</mn></mfrac>"
    r'<annotation encoding="application/x-tex">\frac{\alpha}{7}</annotation></semantics></math>'
)


def lines(html, **settings):
    return composed(read(f"<h1>Title</h1>{html}", **settings)).body.split("\n")[1:]


def numbered(line):
    return "".join(line.format(*each) for each in enumerate(["import kettle", "boil(2)"], 9))


def beside(gutter):
    return f"<table><tr>{gutter}<td><pre>import kettle\nboil(2)</pre></td></tr></table>"


CODE = {
    "Pygments": "<pre>" + numbered('<span class="linenos">{}</span>{}\n') + "</pre>",
    "Pygments, table": beside('<td class="linenos"><div><pre><span>1</span>\n2</pre></div></td>'),
    "Rouge": beside('<td class="rouge-gutter gl"><pre class="lineno">1\n2\n</pre></td>'),
    "Chroma": "<pre>" + numbered("<span class=line><span class=ln>{}</span>{}\n</span>") + "</pre>",
    "Chroma, table": beside('<td class="lntd"><pre><span class="lnt">1\n</span></pre></td>'),
    "Hugo": "<pre>" + numbered('<span style="user-select: none">{}</span>{}\n') + "</pre>",
    "Hexo": beside('<td class="gutter"><pre><span>1</span><br><span>2</span></pre></td>'),
    "Doxygen": numbered('<div class="line"><span class="lineno">  {}</span>{}</div>'),
    "highlight.js": "<table>" + numbered('<tr><td class="hljs-ln-numbers">{}<td>{}') + "</table>",
    "React": "<pre>" + numbered('<span class="linenumber">{}</span>{}\n') + "</pre>",
    "Prism": '<pre class="line-numbers"><code>import kettle\nboil(2)</code></pre>',
}


@pytest.mark.parametrize("settings", [{}, {"include": ("body",)}], ids=["automatic", "included"])
@pytest.mark.parametrize("highlighter", CODE)
def test_line_numbers_are_no_part_of_the_code(highlighter, settings):
    assert " ".join(lines(CODE[highlighter], **settings)) == "import kettle boil(2)"


@pytest.mark.parametrize(
    "html",
    [
        "<pre>1\n2</pre>",
        '<pre class="line-numbers"><code>1\n2</code></pre>',
        '<pre><span class="mi">1</span>\n<span class="mi">2</span></pre>',
    ],
)
def test_numbers_that_are_the_code_stay(html):
    assert lines(html) == ["1 2"]


@pytest.mark.parametrize(
    "formula",
    [
        MATHML,
        f'<span class="katex"><span class="katex-mathml">{MATHML}</span>'
        '<span class="katex-html" aria-hidden="true"><span>7</span><span>α</span></span></span>',
        f"<mjx-container><mjx-math></mjx-math><mjx-assistive-mml>{MATHML}</mjx-assistive-mml>"
        "</mjx-container>",
        rf'<span class="MathJax_Preview">\alpha</span><span class="MathJax"><nobr>α7</nobr>{MATHML}'
        r'</span><script type="math/tex">\frac{\alpha}{7}</script>',
        rf'<span class="mwe-math-element">{MATHML}<img src="a.svg" alt="\frac ab"></span>',
        r'<span class="mwe-math-fallback-source-inline">$ \frac{\alpha}{7} $</span>',
        r'<span class="math notranslate">\(\frac{\alpha}{7}\)</span>',
        r'<span class="arithmatex">\[\frac{\alpha}{7}\]</span>',
        r"$$\frac{\alpha}{7}$$" + MATHJAX,
        r"$\frac{\alpha}{7}$" + MATHJAX,
        r"\begin{equation}\frac{\alpha}{7}\end{equation}" + MATHJAX,
    ],
)
def test_a_formula_gives_its_symbols_once_and_in_its_sentence(formula):
    assert lines(f"<p>The ratio {formula} is small.</p>") == ["The ratio α 7 is small."]


def test_tex_in_code_and_prices_stay():
    text = r"Pay $5 or $6 to write <code>\(\frac12\)</code>"
    assert lines(f"<p>{text}</p>{MATHJAX}") == [r"Pay $5 or $6 to write \(\frac12\)"]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("radon<sup><a href='#fn'>a</a></sup> gas", "radon gas"),
        ("radon<a href='#x'><sup>[12]</sup></a> gas", "radon gas"),
        ("radon<a href='#fn1'>1</a> gas", "radon gas"),
        ("radon<a href='/notes#x' role='doc-noteref'>†</a> gas", "radon gas"),
        ("radon<sup>a</sup> gas", "radon a gas"),
        ("radon¹² gas", "radon ¹² gas"),
        ("5 km² on the 1<sup>st</sup>, M<sup>me</sup>", "5 km² on the 1st, Mme"),
        ("See table <a href='#ref2'>2</a>", "See table 2"),
        ("<ruby>\n病\n<rt>びょう</rt>\n院<rtc>in</rtc>\n</ruby>へ", "病院へ"),
        ('Ask <a href="/e"><span data-cfemail="0">[email&#160;protected]</span></a> us', "Ask us"),
    ],
)
def test_marks_and_placeholders_leave_words_whole(html, text):
    assert lines(f"<p>{html}</p>") == [text]


@pytest.mark.parametrize(
    "html",
    [
        "<p>One</p>{}<p>Two</p>",
        "<p>One {}</p><p>Two</p>",
        '<p>One</p><figure><a href="/large.jpg">{}</a></figure><p>Two</p>',
    ],
)
def test_an_image_description_stands_where_its_image_does(html):
    image = '<img src="a.png" alt="Floor plan">'
    assert lines(html.format(image)) == ["One", "Floor plan", "Two"]


def test_a_page_of_images_has_their_descriptions():
    assert lines('<img alt="Red barn"><img alt="Old mill">') == ["Red barn", "Old mill"]
    assert indexed('<main><img alt="Red barn"></main>') == {"red", "barn"}


@pytest.mark.parametrize(
    "html",
    [
        '<footer><img alt="Unwanted"></footer>',
        '<div class="share"><img alt="Unwanted"></div>',
        '<a href="/other"><img alt="Unwanted"></a>',
        '<img alt="unwanted_01.jpg"><img alt="Unwanted logo"><img alt="Unwanted" width="16">',
        '<img alt="Photo of one"><img alt="Unwanted" aria-hidden="true">',
        *(exclusion.format('<img alt="Unwanted">') for exclusion in EXCLUSIONS),
    ],
)
def test_decorations_and_images_outside_the_main_text_add_nothing(html):
    assert lines(f"<p>One</p>{html}", exclude=(".excluded",)) == ["One"]


PIECES = [
    "<math>", "<mi>", "<annotation>", "<span class=katex>", r"\(", r"\)", "$$", r"\alpha", "<p>",
    "<body class='katex ln mediawiki noprint'>", "<ruby>", "<rt>", "<sup>", "<a href=#fn>", "1",
    "<pre>", "<span class=lineno>", "</span>", "<img alt=cat>", "<h1>", "<h2 class=navbar>",
    "<div class=comments>", "<div role=dialog>", "cookie", "<button>", "</div>", "<time>", "$5",
    "<template id=B:1></template>", "<div hidden id=S:1>", "<article>", "<input name=add-to-cart>",
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_mixture_of_these_gives_clean_blocks(pieces):
    blocks = read("".join(pieces)).blocks
    assert all(block.text and block.text == " ".join(block.text.split()) for block in blocks)
