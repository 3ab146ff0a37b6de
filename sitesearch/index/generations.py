"""The names of generations. Each rebuild makes a new one, and its name is the index's identity.

A name ends in `v<format>-<random>-<owner>`, where the owner is the id of an installation. Earlier
releases left the owner out.
"""

import re
import secrets

from sitesearch.index.analysis import FORMAT

_NAME = re.compile(r"v(?P<format>\d+)-[0-9a-f]+(-(?P<owner>[0-9a-f]+))?$")


def new_name(owner: str) -> str:
    return f"v{FORMAT}-{secrets.token_hex(6)}-{owner}".removesuffix("-")


def is_name(text: str) -> bool:
    """Whether `new_name` made the text, in this release or another."""
    return bool(_NAME.fullmatch(text))


def owner_of(identity: str) -> str:
    """Return the id of the installation that made an index, or "" if the index names none."""
    match = _NAME.search(identity)
    return (match and match["owner"]) or ""


def has_current_format(identity: str) -> bool:
    """Whether this release can read and write the index."""
    return _format_of(identity) == FORMAT


def has_earlier_format(identity: str) -> bool:
    return 0 < _format_of(identity) < FORMAT


def alias_of(identity: str) -> str:
    """Return the alias of an index on a search server, or "" for an embedded one."""
    return identity.rpartition(".v")[0]


def _format_of(identity: str) -> int:
    match = _NAME.search(identity)
    return int(match["format"]) if match else 0
