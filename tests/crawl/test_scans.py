"""Scanned PDFs and downloads in a real crawl, with and without Tesseract."""

import asyncio
import os
import shutil
import subprocess
from functools import partial

import pytest

from sitesearch.crawl.workers.process import Worker, WorkerDied
from sitesearch.crawl.workers.tesseract import Tesseract
from sitesearch.extract.files.ocr import OcrStopped
from sitesearch.model.site import Site
from tests.support.files import pdf_file, sample_file, scanned
from tests.support.pages import Reply, page
from tests.support.site import wait_until

needs_tesseract = pytest.mark.skipif(
    not shutil.which("tesseract"), reason="no Tesseract on PATH: apt-get install tesseract-ocr"
)


@needs_tesseract
def test_a_scan_names_the_remedy_and_is_read_once_tesseract_is_installed(site, product, tmp_path):
    text = "Every ship pays by its length before it leaves."
    offered = {"Content-Disposition": 'attachment; filename="Parking-permit.pdf"'}
    site.routes = {
        "/": page("home", "/scan.pdf", "/get?id=4", "/get?id=5"),
        "/scan.pdf": Reply(
            scanned(pdf_file([("Harbour dues", 28), "", text])), "application/pdf", etag=True
        ),
        "/get?id=4": Reply(pdf_file(["Dear resident"]), "application/pdf", headers=offered),
        "/get?id=5": Reply(sample_file("manual.doc"), "application/octet-stream"),
    }
    path, product.env["PATH"] = product.env["PATH"], str(tmp_path)
    found = product.crawl(site.url)
    assert {path: row["title"] for path, row in found.items() if path != "/"} == {
        "/get?id=4": "Parking permit",
        "/get?id=5": "Pumpen für Köln",
    }
    assert "apt install tesseract-ocr" in product.diagnose(f"{site.url}/scan.pdf")["evidence"]

    product.env["PATH"] = path
    scan = product.crawl(site.url)["/scan.pdf"]
    assert (scan["title"], scan["body"]) == ("Harbour dues", f"Harbour dues\n{text}")
    assert product.crawl(site.url)["/scan.pdf"]["body"] == scan["body"]
    assert [hit.status for hit in site.hits if hit.path == "/scan.pdf"][-2:] == [200, 304]


@needs_tesseract
def test_tesseract_is_stopped_at_the_deadline_and_its_failure_is_reported():
    blank = b"P5 2000 2000 255\n" + b"\xff" * 4_000_000
    with pytest.raises(OcrStopped, match="file_timeout"):
        Tesseract(Site(url="https://example.com/", file_timeout=0.001)).read(blank)
    with pytest.raises(OcrStopped, match="Tesseract failed"):
        Tesseract(Site(url="https://example.com/")).read(blank[:100])


def test_a_program_that_a_worker_has_started_ends_with_the_worker(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    program = ["sh", "-c", f"exec > {pipe}; echo started; kill -ALRM $PPID; sleep 100"]

    async def outlast_the_deadline():
        worker = Worker(int)
        with pytest.raises(WorkerDied):
            await worker.call(partial(subprocess.run, program, stdin=subprocess.DEVNULL))
        worker.close()

    def has_no_writer():
        try:
            return os.read(reader, 100) == b""
        except BlockingIOError:
            return False

    asyncio.run(outlast_the_deadline())
    assert os.read(reader, 100) == b"started\n"
    assert wait_until(has_no_writer, 20)
    os.close(reader)
