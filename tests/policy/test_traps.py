"""Each site is a function from a path to its links, crawled here without a server."""

from collections import deque
from itertools import product

import pytest

from sitesearch.model import address
from sitesearch.model.site import Site
from sitesearch.policy.traps import Traps

ROOT = "http://example.com"
ENDLESS = 20_000


def crawl(links_of, start="/", text=lambda path: path):
    """Return the paths that are fetched, and the URLs that are refused."""
    traps, queue = Traps(Site(url=ROOT)), deque([(ROOT + start, 0)])
    discovered, fetched, refused = {ROOT + start}, [], []
    while queue and len(fetched) < ENDLESS:
        url, chain = queue.popleft()
        fetched.append(path := url.removeprefix(ROOT))
        links = dict.fromkeys(address.resolve(url, link) for link in links_of(path))
        new = [link for link in links if link not in discovered]
        discovered.update(new)
        for link, length in traps.record_page(url, chain, text(path), new):
            if traps.check_length(link) or traps.check(link, length):
                refused.append(link)
            else:
                queue.append((link, length))
    return fetched, refused


def number(path):
    return int("0" + "".join(filter(str.isdigit, path)))


def months(path):
    year, month = map(int, path.split("/")[2:4])
    after = f"/calendar/{year + month // 12}/{month % 12 + 1}"
    return [after, *(f"/calendar/{year}/{month}/{day}" for day in (1, 15))]


def named_months(path):
    names = ["jan", "feb", "march", "april"]
    _, _, year, name = path.split("/")
    at = names.index(name) + 1
    return [f"/events/{int(year) + at // 4}/{names[at % 4]}"]


def views(path):
    return [f"/calendar/{view}/{number(path) + 1}" for view in ("month", "list")]


def filters(path):
    chosen = path.partition("?")[2]
    options = (f"{name}={value}" for name, value in product("abcdef", "xyz"))
    return [f"/shop?{chosen}&{option}" for option in options if option[:2] not in chosen]


@pytest.mark.parametrize(
    ("links_of", "start", "most"),
    [
        (lambda path: ["more/"], "/", 5),
        (lambda path: [f"{path.count('/')}/"], "/", 30),
        (lambda path: [f"/events?month={number(path) + 1}"], "/events", 120),
        (months, "/calendar/2020/1", 400),
        (lambda path: [f"/p/{number(path) + 1}"], "/p/0", 1100),
        (named_months, "/events/2020/jan", 120),
        (views, "/calendar/month/1", 250),
        (filters, "/shop", 400),
        (lambda path: [f"{path}&a=1", f"{path}&b=2"], "/s?q=1", 300),
    ],
)
def test_an_endless_supply_of_addresses_ends(links_of, start, most):
    fetched, refused = crawl(links_of, start)
    assert refused and len(fetched) < most


def test_one_page_served_at_every_path_does_not_multiply_by_relative_links():
    fetched, _ = crawl(lambda path: ["a/", "b/", "c/", "d/"], text=lambda path: "same")
    assert len(fetched) < 30


def test_queries_that_all_give_one_page_end():
    fetched, _ = crawl(
        lambda p: [f"/?r={number(p) * 3 + n}" for n in (1, 2, 3)], text=lambda p: "same"
    )
    assert len(fetched) < 1000


def paginated_list(path):
    page = number(path)
    if "/list" not in path:
        return []
    return [f"/story/{page}", *([f"/list?page={page + 1}"] if page < 2000 else [])]


def forum(path):
    if "t=" not in path:
        return [f"/index.php?t={topic}" for topic in range(1000)]
    return [f"{path.partition('&')[0]}&page={page}" for page in (2, 3, 4)]


@pytest.mark.parametrize(
    ("links_of", "start", "pages"),
    [
        (lambda path: [f"/?p={n}" for n in range(5000)] if path == "/" else [], "/", 5001),
        (paginated_list, "/list?page=1", 4000),
        (forum, "/index.php", 4001),
        (lambda path: [f"/day/{min(number(path) + 1, 900)}"], "/day/1", 900),
        (lambda path: ["/2020/01/01/01", "/a/b/a/b"], "/", 3),
    ],
)
def test_a_large_site_without_traps_loses_nothing(links_of, start, pages):
    fetched, refused = crawl(links_of, start)
    assert (len(fetched), refused) == (pages, [])
