"""What is indexed from a forum's thread."""

import pytest

from tests.extract.reading import composed, read
from tests.support.pages import prose

THREAD = "https://example.com/threads/wet-cellar.12/"
QUESTION, ANSWER = prose("question", 60), prose("answer", 60)


def thread(extra="", url=THREAD):
    posts = "".join(
        f"<article><h4>{name}</h4><div>{date}</div><div>{text}</div>{more}</article>"
        for name, date, text, more in [
            ("ada", "3 May 2024", QUESTION, ""),
            ("bob", "4 May 2024", ANSWER, extra),
            ("ada", "5 May 2024", "Thanks, that worked.", ""),
        ]
    )
    return composed(read(f"<h1>Wet cellar</h1>{posts}", url=url)).body


def test_a_thread_keeps_its_posts_with_their_authors_and_dates():
    assert thread().split("\n") == [
        "Wet cellar",
        *("ada", "3 May 2024", QUESTION),
        *("bob", "4 May 2024", ANSWER),
        *("ada", "5 May 2024", "Thanks, that worked."),
    ]


@pytest.mark.parametrize(
    "extra",
    [
        '<div class="signature">Visit my shop for pumps</div>',
        '<h5 class="userTitle">Old hand</h5>',
        '<dl class="pairs pairs--justified"><dt>Points<dd>93</dl>',
        "<div>#2</div><div>3 Likes</div><div>Joined: 9 Jul 2007</div>",
        "<h3>Re: Wet cellar</h3>",
        f"<blockquote>{QUESTION}</blockquote>",
    ],
)
def test_what_stands_around_a_post_is_dropped_only_on_a_forum(extra):
    assert thread(extra) == thread()
    assert thread(extra, "https://example.com/guide") != thread()


@pytest.mark.parametrize(
    "text",
    [
        "<blockquote>A quote from another page, which is long enough to count.</blockquote>",
        "<pre>top</pre>",
        "<p>Members of my family say the same.</p>",
    ],
)
def test_a_posts_own_words_stay(text):
    assert len(thread(text).split("\n")) == len(thread().split("\n")) + 1
