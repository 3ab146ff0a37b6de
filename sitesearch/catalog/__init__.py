"""The SQL catalog: the source of truth from which the search index is built.

All SQL lives in this package. Other packages call its functions, and pass on a `Connection`.
"""
