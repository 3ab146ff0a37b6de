"""Wording that messages in every layer share."""


def pluralize(count: int, noun: str) -> str:
    """A count with its noun, such as "1 page" or "1,200 pages"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
