"""Responses that break the rules of HTTP, and that browsers show all the same."""

import gzip
import socketserver
import threading
import time

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from sitesearch.crawl.http.untidy_headers import tidy
from tests.support.pages import page, pdf, prose, words

FIELDS = [
    b"Content-Length: 7", b"content-length: 8", b"Content-Length: 7, 7", b"Content-Length: x",
    b"Transfer-Encoding: chunked", b"Transfer-Encoding: identity", b"A: b", b"B:c", b" folded",
]  # fmt: skip


def answer(body, *headers, length=None, status="200 OK"):
    body = body.encode() if isinstance(body, str) else body
    sized = [f"Content-Length: {len(body) if length is None else length}"] * (length != "")
    lines = [f"HTTP/1.1 {status}", *headers, "Content-Type: text/html", *sized, "", ""]
    return "\r\n".join(lines).encode() + body


@pytest.fixture
def raw():
    """A server that sends the bytes of `raw.answers`, or a list of them one by one."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            path = self.rfile.readline().split()[1].decode()
            while self.rfile.readline().strip():
                pass
            parts = server.answers.get(path, answer("", status="404 Not Found", length=9))
            for part in parts if isinstance(parts, list) else [parts]:
                self.wfile.write(part.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
                time.sleep(0.02)
            if path == "/open":
                self.rfile.read()

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 64

    with Server(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def test_untidy_answers_are_read_and_a_body_that_is_cut_short_replaces_nothing(raw, product):
    chunk, long = page("chunked"), page("long", body=f"<p>{prose('long', 90_000)}</p>")
    answers = {
        "/nocolon": answer(page("nocolon"), "X-Note without a colon"),
        "/quoted": answer(page("quoted"), "‘x-frame-options’: deny", ": no name", "A B: c"),
        "/controls": answer(page("controls"), "X-Space : a\0b\x7f", "X-Fold: a", "\tb"),
        "/many": answer(page("many"), *(f"Set-Cookie: a{n}=b" for n in range(300))),
        "/repeated": answer(page("repeated"), f"Content-Length: {len(page('repeated'))}"),
        "/nonumber": answer(page("nonumber"), length="12 kB"),
        "/chunked": answer(
            f"{len(chunk):x}\r\n{chunk}\r\n0\r\n\r\n", "Transfer-Encoding: chunked", length=5
        ),
        "/spaces": answer(page("spaces"), status=" 200  OK"),
        "/lower": answer(page("lower")).replace(b"HTTP/1.1 200 OK", b"http/1.1 200 ok"),
        "/version": answer(page("version")).replace(b"HTTP/1.1 200 OK", b"HTTP/2 200"),
        "/excess": answer(page("excess")) + b"<!-- served in 3 ms -->",
        "/hints": [b"HTTP/1.1 103 Early Hints\n\nHT", answer(page("hints"), "No colon")[2:]],
        "/large": answer(page("large") + "\n<!-- cached -->\n", length=9999),
        "/packed": answer(gzip.compress(long.encode()), "Content-Encoding: gzip", length=len(long)),
        "/open": answer(page("open"), length=9999),
        "/a.pdf": answer(pdf("pdfword"), length=9999),
    }
    others = {
        "/linked": answer(
            page("linked", "/target#/tab", "#/x", "#!"),
            'Link: </2>; title="a, b"; rel="next last", </de>; rel=alternate; hreflang=de',
            "Link: </x>; rel=preload",
        ),
        "/hidden": answer(page("hidden"), "No colon", "X-Robots-Tag : noindex"),
        "/cut": answer(page("cut")[:-60], length=9999),
        "/moved": answer("", "Location: /target", length=50, status="301 Moved"),
    }
    raw.answers = answers | others
    raw.answers |= {"/": answer(page("home", *raw.answers)), "/target": answer(page("target"))}
    raw.answers |= {path: answer(page(path[1:])) for path in ("/2", "/de", "/x")}
    found = set(product.crawl(raw.url, retries=0))
    assert found == {"/", "/target", "/linked", "/2", "/de", *answers}

    raw.answers["/large"] = answer(page("newword")[:-60], length=9999)
    product.run("sitesearch", "update", f"{raw.url}/large")
    assert "large" in words(product.documents()["/large"]["body"])


@seed(1)
@settings(max_examples=100, deadline=None, database=None)
@given(st.lists(st.binary(max_size=20).map(lambda line: line.replace(b"\n", b"")), max_size=5))
def test_no_junk_line_hides_a_header_or_survives_tidying(junk):
    head, length = tidy(b"\r\n".join([b"HTTP/1.1 200 OK", b"A: b", *junk, b"Content-Length: 7"]))
    assert length == 7 and head.endswith(b"\r\nContent-Length: 7\r\n\r\n")
    assert tidy(head.removesuffix(b"\r\n\r\n")) == (head, 7) and b"\0" not in head


@seed(1)
@settings(max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(FIELDS), max_size=4))
def test_a_well_formed_head_is_read_as_it_would_be_after_rewriting(fields):
    given, with_junk = (
        tidy(b"".join(line + b"\r\n" for line in [b"HTTP/1.1 200 OK", *fields, *junk])[:-1])
        for junk in ([], [b"junk"])
    )
    assert given[1] == with_junk[1]
    assert sorted(given[0].lower().split(b"\r\n")) == sorted(with_junk[0].lower().split(b"\r\n"))
