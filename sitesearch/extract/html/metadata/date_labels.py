"""Tell from the words around a date whether it is a page's own, and which of its dates it is."""

import re
from functools import cache

from sitesearch.extract.calendars import plain

PUBLISHED, MODIFIED = "published_at", "modified_at"
MAX_LINE = 200  # characters
MAX_LABEL = 40  # characters before a date
_MIN_SENTENCE = 4  # words beside a date

# Regular expressions for parts of the words that say which date follows, in a class name or in the
# text before it.
_LABELS = {
    MODIFIED: "updat modif lastmod edited revis changed aktualis geändert bearbeitet stand: "
    "mis.{1,2}à.jour actualiz atualiz aggiorna bijgewerkt gewijzigd uppdater opdater oppdater "
    "päivit aktualiz güncel обновл измен оновл 更新 修改 수정 업데이트",
    PUBLISHED: r"publi(?!c(?:ly|ans?|[oa]?s?)\b|que) pubdate posted created veröffentlicht "
    "erstellt pubblica geplaatst julkaist udgivet yayın опублик 公開 投稿 掲載 发布 發布 发表 "
    "작성 등록 게시",
}
# The patterns below are compiled on first use, since many sites show no dates.
_PAGE = r"\b(?:page|seite|p[aá]gina|sidan?|siden?|stron[ay])\b|страниц|ページ|[页頁]"
_BYLINE = r"(?:written )?(?:by|von|par|por|door|av|af) [^\W\d]"
# What a sentence has before its verb if it is about the page, as in "This post was updated on".
_OWN_SUBJECT = (
    rf"{_PAGE}|^{_BYLINE}|\b(?:article|post|entry|story|document|guide|policy|terms|notice|content"
    r"|version|last|first|originally|artikel|beitrag|zuletzt|articulo|entrada|ultima|derniere)\b"
)
# The end of a text that introduces the date of something else.
_OTHER_LABEL = (
    r"\b(?:born|died|founded|until|till|through|from|since|before|due|deadline|when|effective"
    r"|clos(?:es|ing)|opens|starts?|begins|ends?|expir\w+|geboren|bis|ab|seit|wann|frist|jusqu'au"
    r"|hasta|desde)(?: (?:on|by|at|am|el|date))?[ :]*$"
)
# A text that ends with a colon is a label. These are the labels that say no more than "date".
_PLAIN_LABEL = (
    r"(?:^|\W |\S+ \S+ |\b(?:post|article|release|issue) )"
    r"(?:dated?|dat[oa]|datum|fecha|tarih|time|on|written|added|released"
    r"|дата|日付|日期|时间|날짜) ?:$"
)


def label_of(text: str) -> str:
    """Return the key of the last label in the text that leads to a date, or ""."""
    return _last_label(plain(text[-MAX_LABEL:]))[1]


def names_the_page(lead: str) -> bool:
    return re.search(_PAGE, lead[-MAX_LABEL:].lower()) is not None


def is_byline(lead: str) -> bool:
    return re.match(_BYLINE, plain(lead)) is not None


def labels_something_else(lead: str, after: str) -> bool:
    """Whether a label is the verb of a sentence such as "The park was created on 1 March 1972"."""
    lead = plain(lead[-MAX_LINE:])
    subject = re.split(r"[|·•.:,] ", lead[: _last_label(lead)[0]])[-1].strip()
    is_sentence = _ends_sentence(after) or subject.startswith("the ")
    return is_sentence and len(subject.split()) > 1 and not re.search(_OWN_SUBJECT, subject)


def dates_something_else(lead: str, after: str) -> bool:
    """Whether a date with no label of publication has another label, or is part of a sentence."""
    if len(lead + after) > MAX_LINE:
        return True
    if _ends_sentence(after) and len(f"{lead} {after}".split()) >= _MIN_SENTENCE:
        return True
    if not (lead := " ".join(plain(lead).split())):
        return False
    is_labelled = lead.endswith(":") and not re.search(_PLAIN_LABEL, lead)
    return is_labelled or re.search(_OTHER_LABEL, lead) is not None


def _ends_sentence(text: str) -> bool:
    return text.rstrip().endswith((".", "。", "!", "?"))


def _last_label(text: str) -> tuple[int, str]:
    """Return where the last label in a `plain` text starts, and its key."""
    found = [(m.start(), key) for key, rule in _label_patterns() for m in rule.finditer(text)]
    return max(found, default=(0, ""))


@cache
def _label_patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(key, re.compile("|".join(plain(words).split()))) for key, words in _LABELS.items()]
