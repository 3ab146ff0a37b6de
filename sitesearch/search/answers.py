"""Turn an engine's results into the API's answer, with snippets and highlighting."""

from functools import cache, partial
from itertools import islice

from msgspec import UNSET

from sitesearch.embeddings.passages import split_passages
from sitesearch.index import flags
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Term
from sitesearch.index.doc_values import qualified_field
from sitesearch.index.interface import Results
from sitesearch.model.document import Document, page_id
from sitesearch.model.query import Alternate, Hit, SearchAnswer, SectionLink
from sitesearch.search.alternates import alternates_of
from sitesearch.search.execution import SearchExecution
from sitesearch.search.hit_details import HitDetails
from sitesearch.search.links import link_to_match, section_url
from sitesearch.search.snippets import Highlighter
from sitesearch.search.vocabulary import Vocabulary


def build_answer(search: SearchExecution, results: Results) -> SearchAnswer:
    """Return the answer for the results that `search` has produced."""
    request, query = search.request, search.query
    wordings = query.wordings(search.prefix)
    idfs = {word: query.vocabulary.idf(word) for wording in wordings for word in wording}
    highlighter = cache(partial(Highlighter, idfs, search.prefix, wordings=wordings))
    alternates = alternates_of(query.vocabulary.index, (d for _, d in results.hits))
    details = HitDetails([document for _, document in results.hits], query.vocabulary)
    hits = [
        _hit(search, d, score, highlighter(d.language), details, alternates.get(d.url, []))
        for score, d in results.hits
    ]
    return SearchAnswer(
        total=results.total,
        corrected=query.text if query.text != search.typed else None,
        partial=search.lacks_words and results.total > sum(hit.pinned for hit in hits),
        prefix=bool(search.prefix),
        page=request.page,
        limit=request.limit,
        hits=hits,
        facets={name: _facet(name, results, query.vocabulary) for name in request.facets},
        stats=search.selection.stats() if results.total else {},
    )


def _facet(name: str, results: Results, vocabulary: Vocabulary) -> dict[str, int]:
    """Return a field's counts. A folder is offered as a section only if it has pages inside it."""
    counts = dict(results.facets.get(qualified_field(name), {}))
    if name != "site_section":
        return counts
    terms = [Term(Field.FLAGS, flags.section_flag(section)) for section in counts]
    inside = dict(zip(counts, vocabulary.term_doc_freqs(terms), strict=True))
    return {section: count for section, count in counts.items() if inside[section]}


def _hit(
    search: SearchExecution,
    document: Document,
    score: float,
    highlighter: Highlighter,
    details: HitDetails,
    alternates: list[Alternate],
) -> Hit:
    identifier = page_id(document.url)
    near = next((page for page in search.near if page.id == identifier and page.is_related), None)
    if near and not highlighter.has_all_words(document):
        passage = next(islice(split_passages(document), near.passage, None), None)
        snippet = highlighter.passage_snippet(document, passage.start if passage else None)
    else:
        snippet = highlighter.snippet_for(document)
    section = snippet.section
    link, heading = link_to_match(document, snippet)
    return Hit(
        url=document.url,
        title=document.title,
        snippet=snippet.html,
        section=SectionLink(section.title, section_url(document, section)) if section else None,
        link=link,
        heading=heading,
        thumbnail=details.thumbnail(document),
        date=details.date(document),
        highlighted_title=highlighter.mark(document.title),
        id=identifier,
        score=0 if search.request.sort else round(score, 4),
        pinned=identifier in search.selection.pins,
        site=document.site,
        description=document.description,
        keywords=document.keywords,
        image=document.image,
        language=document.language,
        version="".join(document.variant.versions[:1]) if document.variant else "",
        alternates=alternates,
        content_type=document.content_type,
        site_section=document.site_section,
        dir1=document.dir1,
        dir2=document.dir2,
        published_at=document.published_at,
        modified_at=document.modified_at,
        crawled_at=document.crawled_at,
        fields=document.fields,
        body=document.body if search.request.with_body else UNSET,
    )
