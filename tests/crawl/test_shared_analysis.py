"""A worker's help with the last flush changes no term, whatever becomes of the worker."""

import asyncio
import os
from functools import partial

import pytest

from sitesearch.crawl.workers.process import Worker
from sitesearch.crawl.workers.shared_analysis import shared_analysis
from sitesearch.index.analysis import analyse
from sitesearch.model.document import Document
from tests.support.pages import prose


def in_any_order(terms):
    return {field: sorted(text.split()) for field, text in terms.items()}


@pytest.mark.parametrize("initializer", [os.getpid, partial(os._exit, 1)], ids=["well", "dying"])
def test_each_document_gets_the_terms_of_its_own_text(initializer):
    documents = [
        Document(
            url=f"https://a.example/{number % 300}",  # some come again, with another text
            site="https://a.example/",
            body=prose(f"word{number}"),
            fields={"price": number / 2, "tags": ["a", "b"]},
        )
        for number in range(500)
    ]

    def flush(analyser):
        for document in documents[5:]:
            analyser.expect(document)
        return [analyser.analyse(document) for document in documents]

    async def share():
        worker = Worker(initializer)
        try:
            with shared_analysis(worker) as analyser:
                return await asyncio.to_thread(flush, analyser)
        finally:
            worker.close()

    expected = [in_any_order(analyse(document)) for document in documents]
    assert [in_any_order(terms) for terms in asyncio.run(share())] == expected
