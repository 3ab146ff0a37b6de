"""Search on either engine: query parsing, spelling, ranking, snippets and the word cloud.

`searcher.Searcher` is the entry point.
"""
