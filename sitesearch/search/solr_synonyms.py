"""Read and write synonyms in Solr's format, which Elasticsearch and OpenSearch also use.

A line `a, b, c` makes its terms equivalent, and `a, b => c` has a search for `a` or `b` find `c`.
A line that starts with `#` is a comment. A backslash makes the next character plain.
"""

import re
from collections.abc import Iterable

from w3lib.encoding import read_bom

from sitesearch.model.collection import OneWaySynonyms, SynonymRule, Tuning
from sitesearch.model.errors import ConfigError
from sitesearch.search.tuning_changes import checked_rule, is_redundant

MAX_FILE_BYTES = 2_000_000

_TOKEN = re.compile(r"\\.|=>|.")
_COMMAS = ",，、"
_NEEDS_ESCAPE = re.compile(f"[\\\\{_COMMAS}]|=(?=>)|#|\\|")
_COMMENT = re.compile(r"^#.*|\s#\s.*")
_BOOST = re.compile(r"(?<!\\)\|[\d.]+")  # as in leopard|0.9, which Solr reads as a weight


def read_synonyms(data: bytes) -> tuple[list[SynonymRule], list[str]]:
    """Return the rules of a file, and a message for each line that cannot be used."""
    if len(data) > MAX_FILE_BYTES:
        raise ConfigError("The synonyms file is over 2 MB. Check that it is the right file.")
    encoding, mark = read_bom(data)
    try:
        text = data.removeprefix(mark or b"").decode(encoding or "utf-8")
    except UnicodeDecodeError:
        raise ConfigError("The synonyms file is not UTF-8 text. Save it again as UTF-8.") from None
    rules, skipped = [], []
    for number, line in enumerate(text.splitlines(), 1):
        # A spreadsheet pads lines with commas, and puts quotation marks around some cells.
        if (line := _COMMENT.sub("", line.strip().lstrip('"'))).strip(f'{_COMMAS}" '):
            try:
                if not is_redundant(rule := parse_rule(line)):
                    rules.append(checked_rule(rule))
            except ConfigError as error:
                skipped.append(f"Line {number:,} is skipped. {error}")
    if not rules:
        remedy = skipped[0] if skipped else "Write one on each line, such as: sofa, couch"
        raise ConfigError(f"The synonyms file has no rule that can be used. {remedy}")
    return rules, skipped


def parse_rule(line: str) -> SynonymRule:
    """Split one line into its terms, without checking them."""
    if len(line.strip().splitlines()) > 1:
        raise ConfigError("A rule is one line. Give each line as a rule of its own.")
    sides = [[""]]
    for token in _TOKEN.findall(_BOOST.sub("", line)):
        if token == "=>":
            sides.append([""])
        elif token in _COMMAS:
            sides[-1].append("")
        else:
            sides[-1][-1] += token[-1]
    terms = [tuple(filter(None, (t.strip().strip('"') for t in side))) for side in sides]
    if len(terms) > 2:
        raise ConfigError("A rule can have only one =>. Write the others on lines of their own.")
    return terms[0] if len(terms) == 1 else OneWaySynonyms(*terms)


def format_rule(rule: SynonymRule) -> str:
    """Return the line that `parse_rule` reads as this rule."""
    if isinstance(rule, OneWaySynonyms):
        return f"{_format_terms(rule.typed)} => {_format_terms(rule.found)}"
    return _format_terms(rule)


def write_synonyms(tuning: Tuning) -> str:
    """Return all of a collection's synonyms as the text of a file."""
    return "".join(f"{format_rule(rule)}\n" for rule in tuning.synonym_rules)


def _format_terms(terms: Iterable[str]) -> str:
    return ", ".join(_NEEDS_ESCAPE.sub(r"\\\g<0>", term) for term in terms)
