"""Read the groups that a pipeline or an imported row gives a page."""

import re

import msgspec

from sitesearch.config.site import is_group_name
from sitesearch.model.site import MAX_GROUP_LENGTH

MAX_GROUPS = 200


def read_groups(given: object) -> tuple[str, ...]:
    """Read a list of names, or a text with commas, semicolons or bars between them.

    Anything else raises ValueError, since a page must not be published because of a mistake.
    """
    if given is None:
        return ()
    if isinstance(given, str) and given.lstrip().startswith("["):
        try:
            given = msgspec.json.decode(given)
        except (msgspec.DecodeError, RecursionError):
            raise ValueError(f"groups holds {given[:60]!r}; write the names as hr, board") from None
    if isinstance(given, str):
        given = [name for name in re.split(r"[,;|\r\n]", given) if name.strip()]
    names = given if isinstance(given, list | tuple | set | frozenset) else [given]
    if len(names) > MAX_GROUPS:
        raise ValueError(f"groups has {len(names):,} names; give at most {MAX_GROUPS}")
    for name in names:
        if type(name) not in (str, int) or not is_group_name(str(name)):
            raise ValueError(
                f"groups holds {repr(name)[:60]}; give names of 1 to {MAX_GROUP_LENGTH} characters"
            )
    return tuple(sorted({str(name).strip() for name in names}))
