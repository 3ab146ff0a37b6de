"""The `Index` interface on Tantivy, stored in the data folder.

Each rebuild makes a new Tantivy index, called a generation. A collection's folder holds a
sub-folder for each generation, and a file that names the current one. Tantivy's own locks end with
their process, so a killed process leaves none behind.
"""

import json
import os
import shutil
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import tantivy

from sitesearch.config.environment import Environment
from sitesearch.index import generations
from sitesearch.index.analysis import Analyser, Field, Terms
from sitesearch.index.batches import batches
from sitesearch.index.clauses import Clause, IndexQuery, Term
from sitesearch.index.flags import VariantEntry
from sitesearch.index.interface import (
    NO_DIGESTS,
    Digests,
    Index,
    IndexStatistics,
    Results,
    WriteFailure,
)
from sitesearch.index.tantivy import queries
from sitesearch.index.tantivy.schema import SCHEMA, to_tantivy
from sitesearch.index.tantivy.snapshot import Snapshot
from sitesearch.model.document import Document
from sitesearch.model.errors import EngineUnavailable

_WRITER_HEAP_BYTES = 120_000_000  # a limit, at which Tantivy begins another segment
# Tantivy queues added documents with no bound on their size, and a commit empties the queue.
_COMMIT_CHARACTERS = 16_000_000
# Each step is done for this much text before the next, which keeps its code and data in the
# processor's caches.
_CHUNK_CHARACTERS = 500_000
_FIRST_LOAD_DOCUMENTS = 400  # fewer are committed too quickly for a second thread to matter


class TantivyIndex(Index):
    """A collection's index on Tantivy. `Index` documents the public methods."""

    def __init__(
        self, environment: Environment, collection: str, analyser: Analyser | None = None
    ) -> None:
        self._environment, self._analyser = environment, analyser or Analyser()
        self._folder = environment.data_dir / "index" / collection
        self._pointer = self._folder / "current"
        self._open_lock = threading.Lock()
        self._opened: tuple[tuple[str, bytes], Snapshot] | None = None

    @property
    def location(self) -> str:
        return str(self._folder)

    def identity(self) -> str:
        with self._translate_errors():
            generation = self._generation()
            if generation and _is_intact(self._folder / generation):
                return generation
            # A rebuild may have removed it just now.
            return "" if generation == self._generation() else self.identity()

    def write(
        self, documents: Sequence[Document], deletions: Sequence[str], digests: Digests = NO_DIGESTS
    ) -> list[WriteFailure]:
        with self._translate_errors():
            path = self._folder / self._generation()
            # A second thread shortens the commit, but its segment has to be merged some day. So
            # only a collection's first load gets one, since its owner waits for that.
            is_first_load = len(documents) >= _FIRST_LOAD_DOCUMENTS and not self.count()
            threads = 2 if is_first_load else 1
            return _write(path, [documents], deletions, digests, self._analyser, threads)

    def refresh(self) -> None:
        """Do nothing, since every read checks for a newer commit."""

    def replace(
        self, documents: Iterable[Document], digests: Digests = NO_DIGESTS, owner: str = ""
    ) -> tuple[str, list[WriteFailure]]:
        self._environment.folder("index")
        path = self._folder / generations.new_name(owner)
        with self._translate_errors():
            self._remove_other_generations()
            path.mkdir(parents=True)
            try:
                tantivy.Index(SCHEMA, str(path))
                commits = batches(documents, _COMMIT_CHARACTERS)
                refusals = _write(path, commits, (), digests, self._analyser)
                with (path / "current").open("w") as pointer:
                    print(path.name, end="", file=pointer, flush=True)
                    os.fsync(pointer)
            except BaseException:
                # Only this one, because a process that has taken over the lock may build another.
                shutil.rmtree(path, ignore_errors=True)
                raise
            (path / "current").replace(self._pointer)
            self._remove_other_generations()
        return path.name, refusals

    def delete(self) -> None:
        with self._translate_errors(), suppress(FileNotFoundError):
            self._pointer.unlink(missing_ok=True)  # first, so that no search meets half an index
            shutil.rmtree(self._folder)

    def documents(self) -> Iterator[Document]:
        with self._translate_errors():
            yield from self._snapshot().documents()

    def digests(self, id_prefix: str = "") -> Digests:
        with self._translate_errors():
            return self._snapshot().digests(id_prefix)

    def count(self) -> int:
        with self._translate_errors():
            return self._snapshot().page_count

    def search(self, index_query: IndexQuery) -> Results:
        with self._translate_errors():
            return self._snapshot().search(index_query)

    def best_ids(self, clause: Clause, limit: int) -> dict[str, float]:
        with self._translate_errors():
            return self._snapshot().best_ids(clause, limit)

    def variants(self, clause: Clause, limit: int) -> list[VariantEntry]:
        with self._translate_errors():
            return self._snapshot().variants(clause, limit)

    def statistics(self, terms: Sequence[Term], hidden: Clause | None = None) -> IndexStatistics:
        with self._translate_errors():
            return self._snapshot().statistics(terms, hidden)

    def fuzzy_words(self, word: str, max_edits: int, hidden: Clause | None = None) -> set[str]:
        with self._translate_errors():
            return self._snapshot().fuzzy_words(word, max_edits, hidden)

    def describe(self, index_query: IndexQuery) -> str:
        return queries.describe(index_query.clause)

    def close(self) -> None:
        self._opened = None

    def _generation(self) -> str:
        """Return the name of the current generation, or "" if there is no index."""
        try:
            return _read(str(self._pointer)).decode()
        except FileNotFoundError:
            return ""

    def _snapshot(self) -> Snapshot:
        while True:
            generation = self._generation()
            try:
                return self._open(generation)
            except (OSError, ValueError):
                if generation == self._generation():  # otherwise a rebuild removed it, so retry
                    raise

    def _open(self, generation: str) -> Snapshot:
        """Return a snapshot of the generation's latest commit, reusing the open one if it can."""
        commit = _read(f"{self._folder}/{generation}/meta.json") if generation else b""
        with self._open_lock:
            opened = self._opened
            if opened is None or opened[0] != (generation, commit):
                if generation and not generations.has_current_format(generation):
                    raise ValueError("another release of sitesearch made it")
                index = tantivy.Index.open(str(self._folder / generation)) if commit else None
                index = index or tantivy.Index(SCHEMA)
                index.config_reader("manual")
                segments = json.loads(commit)["segments"] if commit else []
                snapshot = Snapshot(index.searcher(), any(s["deletes"] for s in segments))
                # Tantivy opens a half-deleted index, and fails only in a later search.
                if generation != self._generation():
                    raise ValueError("a rebuild has replaced it")
                opened = self._opened = (generation, commit), snapshot
            return opened[1]

    def _remove_other_generations(self) -> None:
        current = self._generation()
        for path in self._folder.glob("v*-*"):
            if path.name != current:
                shutil.rmtree(path, ignore_errors=True)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Turn Tantivy's and the file system's errors into EngineUnavailable."""
        try:
            yield
        except (OSError, ValueError) as error:  # Tantivy raises ValueError for every failure
            raise EngineUnavailable(
                f"The index in {self._folder} cannot be used: {str(error).rstrip('.')}. Check the "
                "free space and permissions there. To make it anew from the catalog, run: "
                "sitesearch rebuild"
            ) from error


def _read(path: str) -> bytes:
    """Read a file. Every search reads two small ones, and pathlib would triple that cost."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.readall()


def _is_intact(path: Path) -> bool:
    try:
        return tantivy.Index.is_compatible(str(path))
    except ValueError:  # the index's files are damaged or missing
        return False


def _write(
    path: Path,
    commits: Iterable[Sequence[Document]],
    deletions: Sequence[str],
    digests: Digests,
    analyser: Analyser,
    threads: int = 1,
) -> list[WriteFailure]:
    """Write each batch of `commits` as one commit. No page may be among them twice."""
    index = tantivy.Index.open(str(path))
    writer = index.writer(_WRITER_HEAP_BYTES, num_threads=threads)
    try:
        index.config_reader("manual")  # under the writer's lock, so that it has the last commit
        before, refusals = index.searcher(), []
        for identifier in deletions:
            writer.delete_documents_by_term(Field.ID, identifier)
        for number, batch in enumerate(commits):
            if number:
                writer.commit()
            for chunk in batches(batch, _CHUNK_CHARACTERS):
                analysed = [(document, analyser.analyse(document)) for document in chunk]
                refusals += _add(writer, before, analysed, digests)
        writer.commit()
    finally:
        writer.wait_merging_threads()  # this also releases Tantivy's writer lock
    return refusals


def _add(
    writer: tantivy.IndexWriter,
    before: tantivy.Searcher,
    analysed: list[tuple[Document, Terms]],
    digests: Digests,
) -> list[WriteFailure]:
    """Add documents in the place of those that the index had `before`. Returns the failures."""
    converted, refusals = {}, []
    for document, fields in analysed:
        identifier = fields[Field.ID]
        try:
            converted[identifier] = to_tantivy(document, fields, digests.get(identifier, ""))
        except ValueError as error:
            refusals.append(WriteFailure(identifier, str(error), temporary=False))
    for identifier, tantivy_doc in converted.items():
        # A deletion is run against every segment, which costs far more than this look-up.
        if before.doc_freq(Field.ID, identifier):
            writer.delete_documents_by_term(Field.ID, identifier)
        writer.add_json(tantivy_doc)
    return refusals
