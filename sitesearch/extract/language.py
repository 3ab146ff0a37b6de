"""Find a page's language: the one that it declares, or else the one detected in its text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import name

SAMPLE_LENGTH = 1000  # characters of text that are enough to detect a language
# The sample is taken from this many of the longest blocks. Those are prose or code, whereas the
# first blocks of a page are often labels.
_SAMPLE_BLOCKS = 8
_SCRIPT_SAMPLE_LENGTH = 20_000
# Anything but Latin letters, punctuation and symbols. Most pages need no further search than this.
_MAY_NOT_BE_LATIN = re.compile("[^\0-\u036f\u2000-\u27ff]")
# The patterns for other scripts are slow to compile, so that is left to their first use.
# A run of Chinese, Japanese or Korean, or a word in another script than Latin. A shorter word may
# be a symbol in a formula.
_CJK = "\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_NOT_LATIN = f"([{_CJK}]+)|[\u0370-\u1cff]{{3,}}"
_LETTERS_PER_WORD = {"CJK": 2, "THAI": 4, "LAO": 4, "KHMER": 4, "MYANMAR": 4}  # they have no spaces
_KANA, _HANGUL = "[\u3041-\u30fa]", "[\uac00-\ud7a3]"
_LATIN_SENTENCE = r"(?<!\S)[A-Z][a-z]*(?:,? [A-Za-z\xc0-\u017f'’-]+){3,40}[.!?](?!\S)"
_END_OF_OTHER_SENTENCE = r"[。！？，、।؟]|[^\0-\u036f][.!?](?!\S)"
_NAMES_PER_WORD = 4  # names and addresses say less of a page's language than a sentence does
_MIN_SCRIPT_WORDS, _MIN_SCRIPT_SHARE = 6, 0.02

_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_UNDETERMINED = {"und", "zxx", "mul", "mis"}
_MIN_FOREIGN_SHARE = 0.05
_ASCII_NON_LETTERS_TO_SPACES = bytes(b if b > 127 or chr(b).isalpha() else 32 for b in range(256))
_OTHER_NON_LETTER = re.compile(r"[^\0-\x7f](?<=[\W\d])")
# The commonest words of English, and of the other languages that can go a while without accents.
_ENGLISH = frozenset(re.findall(r"\w+", """
    the and of to is for with that this from which you your not are be by or it can when has have
"""))  # fmt: skip
_OTHERS = frozenset(re.findall(r"\w+", """
    der die das und ist ein eine nicht mit von zu den de het een van en zijn niet voor
    la le les des du et est un une dans pour el los las del que con por para una es
    il di che della sono da em os um uma com och att som det og er av af til ikke ja ei ovat
    yang dan ini untuk ang ng mga sa na wa ya kwa je se od nie jest ve bir bu ile az egy
"""))  # fmt: skip
# Those of them that are not also keywords of programming languages.
_PROSE_WORDS = (_ENGLISH | _OTHERS) - {"and", "or", "not", "is", "for", "from", "with", "del"}


def primary_subtag(tag: str) -> str:
    """Return the language of a tag such as pt-BR or PT_br, or "" if the tag names none."""
    match = _TAG.match(tag.lower())
    return match[1] if match and match[1] not in _UNDETERMINED else ""


def language_of(declared: str, text: str) -> str:
    """Return the primary subtag of `declared`, else the language detected in `text`, else ""."""
    return primary_subtag(declared) or detect_language("", [text])


def detect_language(title: str, blocks: Sequence[str]) -> str:
    """Return the language of a page with this title and these blocks of text, or ""."""
    if language := _detect_by_script(title, blocks):
        return language
    longest = sorted(blocks, key=len)[-_SAMPLE_BLOCKS:]
    sample = " ".join(text[: SAMPLE_LENGTH // len(longest)] for text in longest)
    if not sample.isascii() and _MAY_NOT_BE_LATIN.search(sample):
        latin, runs = re.subn(_NOT_LATIN, " ", sample)
        sample = latin if runs and re.search(_LATIN_SENTENCE, latin) else sample
    return _detect(sample)


def _detect_by_script(title: str, blocks: Sequence[str]) -> str:
    """Return the language of a page that is written in another script than Latin, or "".

    Code, names and quotations may make up most of such a page. So its words are weighed only
    against the commonest words of Latin prose, and count double if the title is in their script.
    If they are in no title and no sentence, they must far outnumber the words of Latin sentences.
    """
    others = " ".join([text for text in (title, *blocks) if not text.isascii()])
    if not _MAY_NOT_BE_LATIN.search(others, 0, _SCRIPT_SAMPLE_LENGTH):
        return ""
    runs = defaultdict(list)
    for run in re.finditer(_NOT_LATIN, others[:_SCRIPT_SAMPLE_LENGTH]):
        runs["CJK" if run[1] else name(run[0][0], "?").split()[0]].append(run[0])
    counts = {
        script: sum(map(len, each)) / size if (size := _LETTERS_PER_WORD.get(script)) else len(each)
        for script, each in runs.items()
    }
    if not counts:
        return ""
    script = max(counts, key=counts.__getitem__)
    is_in_title = runs[script][0] in title
    weight = counts[script] * (2 if is_in_title else 1)
    if (weight if others != title else counts[script]) < _MIN_SCRIPT_WORDS:
        return ""
    text = " ".join(blocks)
    words = text[:_SCRIPT_SAMPLE_LENGTH].lower().split()
    # The two samples may cover different shares of a long page.
    scale = max(len(text) / _SCRIPT_SAMPLE_LENGTH, 1) / max(len(others) / _SCRIPT_SAMPLE_LENGTH, 1)
    common = sum(word in _PROSE_WORDS for word in words)
    if not (is_in_title or re.search(_END_OF_OTHER_SENTENCE, others[:_SCRIPT_SAMPLE_LENGTH])):
        sentences = re.findall(_LATIN_SENTENCE, text[:_SCRIPT_SAMPLE_LENGTH])
        common += _NAMES_PER_WORD * sum(len(each.split()) for each in sentences)
    if weight <= scale * max(common, _MIN_SCRIPT_SHARE * len(words)):
        return ""
    sample = " ".join(runs[script])[:SAMPLE_LENGTH]
    if script != "CJK":
        return _classify(sample)
    if len(re.findall(_HANGUL, sample)) > len(sample) / 4:
        return "ko"
    return "ja" if len(re.findall(_KANA, sample)) > len(sample) / 20 else "zh"


def _detect(sample: str) -> str:
    words = _words(sample.lower())
    # The model takes half a second and 100 MB to load, and mistakes code and lists of names for
    # rare languages. So it is asked only about text that shows signs of not being English.
    accented = 0 if sample.isascii() else len(words) - sum(map(str.isascii, words))
    others = accented + len([word for word in words if word in _OTHERS])
    is_rare = others < _MIN_FOREIGN_SHARE * len(words)
    if is_rare or others <= len([word for word in words if word in _ENGLISH]):
        return "" if _ENGLISH.isdisjoint(words) else "en"
    return _classify(sample)


def _words(text: str) -> list[str]:
    """Return the runs of letters, three times as fast as a pattern would find them."""
    if not text.isascii():
        text = _OTHER_NON_LETTER.sub(" ", text)
    return text.encode().translate(_ASCII_NON_LETTERS_TO_SPACES).decode().split()


def _classify(sample: str) -> str:
    import py3langid

    return primary_subtag(py3langid.classify(sample)[0])
