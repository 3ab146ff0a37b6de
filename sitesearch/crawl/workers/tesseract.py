"""OCR by the Tesseract program, within the time that reading one file may take."""

import re
import subprocess
import time
from contextlib import suppress
from functools import cache
from itertools import groupby

from sitesearch.config.environment import child_environment
from sitesearch.extract.files import ocr_languages
from sitesearch.extract.files.ocr import OcrMissing, OcrStopped, RecognisedParagraph
from sitesearch.model.site import Site

NOT_INSTALLED = "not installed"
INSTALL_IT = (
    "the OCR program Tesseract is not installed; install it, as with: apt install tesseract-ocr"
)
_TIME_SHARE = 0.85  # of file_timeout; the rest is for finishing the file with the pages so far
_LISTING_TIMEOUT = 30
_MIN_CONFIDENCE = 40  # out of 100; a line below this is a part of a photograph or a drawing
_MIN_SAMPLE_LENGTH = 200  # characters that are enough to tell a file's language
_ORIENTATION_DATA = "osd"


def ocr_setup(site: Site) -> str:
    """Describe all that decides how much of a scan is read."""
    if not ocr_languages.usable(_data_files()):
        return NOT_INSTALLED
    return f"{'+'.join(_data_files())} {site.file_timeout:g} {site.file_memory}"


class Tesseract:
    """Reads the scanned pages of one file. The file's time runs from when this is made.

    Tesseract inherits this process's limit on memory.
    """

    def __init__(self, site: Site) -> None:
        self._site = site
        self._deadline = time.monotonic() + _TIME_SHARE * site.file_timeout
        self._languages: list[str] = []  # those of the file, once they are known
        self.setup = ""  # the `ocr_setup`, if the file has needed OCR

    def check(self) -> None:
        self.setup = ocr_setup(self._site)
        if self.setup == NOT_INSTALLED:
            raise OcrMissing(INSTALL_IT)
        if time.monotonic() >= self._deadline:
            raise self._out_of_time()

    def read(self, image: bytes) -> list[RecognisedParagraph]:
        try:
            return self._read_in_best_languages(image)
        except subprocess.TimeoutExpired:
            raise self._out_of_time() from None
        except (OSError, subprocess.CalledProcessError) as error:
            said = (getattr(error, "stderr", None) or str(error).encode()).decode(errors="replace")
            raise OcrStopped(
                f"the OCR program Tesseract failed ({' '.join(said.split())[-150:]}); "
                "raise file_memory, or install it again"
            ) from error

    def _read_in_best_languages(self, image: bytes) -> list[RecognisedParagraph]:
        installed = ocr_languages.usable(_data_files())
        if len(installed) <= ocr_languages.MAX_TOGETHER:
            return self._recognise(image, installed)
        if self._languages:
            return self._recognise(image, self._languages)
        tried = ocr_languages.for_script(installed, self._script(image))
        paragraphs = self._recognise(image, tried)
        sample = " ".join(line for paragraph in paragraphs for line in paragraph.lines)
        chosen = ocr_languages.for_text(installed, sample) or tried
        if len(sample) >= _MIN_SAMPLE_LENGTH:
            self._languages = chosen
        return paragraphs if chosen[0] in tried else self._recognise(image, chosen)

    def _script(self, image: bytes) -> str:
        """Return Tesseract's name for the script of a page, or "" if it has too little text."""
        with suppress(subprocess.CalledProcessError):
            if found := re.search(r"Script: (\w+)", self._run_on(image, "--psm", "0")):
                return found[1]
        return ""

    def _recognise(self, image: bytes, languages: list[str]) -> list[RecognisedParagraph]:
        # Mode 1 first turns a page that is sideways or upside down.
        mode = "1" if _ORIENTATION_DATA in _data_files() else "3"
        options = "--psm", mode, "-l", "+".join(languages), "-c", "tessedit_create_tsv=1"
        return _paragraphs(self._run_on(image, *options))

    def _run_on(self, image: bytes, *options: str) -> str:
        return _run(["stdin", "stdout", *options], image, self._deadline - time.monotonic())

    def _out_of_time(self) -> OcrStopped:
        seconds = self._site.file_timeout
        return OcrStopped(f"OCR takes longer than file_timeout, {seconds:g} s; raise that")


@cache
def _data_files() -> tuple[str, ...]:
    """Return the names of Tesseract's data files, or none if it cannot be run."""
    try:
        return tuple(sorted(_run(["--list-langs"], b"", _LISTING_TIMEOUT).splitlines()[1:]))
    except (OSError, subprocess.SubprocessError):
        return ()


def _run(arguments: list[str], data: bytes, seconds: float) -> str:
    """Return what Tesseract prints. It is killed after `seconds`."""
    return subprocess.run(
        ["tesseract", *arguments],
        input=data,
        capture_output=True,
        timeout=seconds,
        check=True,
        # Its threads gain little, and spin when the cores are busy.
        env=child_environment(OMP_THREAD_LIMIT="1"),
    ).stdout.decode(errors="replace")


def _paragraphs(table: str) -> list[RecognisedParagraph]:
    """Read Tesseract's table, which has a row for each word."""
    header, *rows = (row.split("\t") for row in table.split("\n"))
    cells = (dict(zip(header, row, strict=False)) for row in rows)
    words = [word for word in cells if word.get("text", "").strip()]
    paragraphs = []
    for _, paragraph in groupby(words, lambda word: (word["block_num"], word["par_num"])):
        for_lines = (list(line) for _, line in groupby(paragraph, lambda word: word["line_num"]))
        lines = [
            line
            for line in for_lines
            if sum(float(word["conf"]) for word in line) >= _MIN_CONFIDENCE * len(line)
        ]
        # On a page that lies on its side, the height of a word is the width of its box.
        heights = sorted(min(int(w["height"]), int(w["width"])) for line in lines for w in line)
        if lines:
            texts = [" ".join(word["text"] for word in line) for line in lines]
            paragraphs.append(RecognisedParagraph(texts, heights[len(heights) // 2]))
    return paragraphs
