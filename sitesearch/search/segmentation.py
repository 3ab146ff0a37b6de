"""Find the words in a run of Chinese, Japanese or Korean that was typed without spaces.

Pages are indexed as n-grams, and are never cut into words. So a mistake here can only require a
little too much or too little of a page.
"""

import re
from collections.abc import Callable, Collection
from functools import cache, partial
from itertools import groupby, pairwise

from sitesearch.index.languages.scripts import in_one_script
from sitesearch.index.languages.word_lists import zipf_values

_HANGUL = re.compile("[\uac00-\ud7a3]+")
_HAN = re.compile("[\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]+")
_KANA = re.compile("[ぁ-ヿ]")
_HIRAGANA = re.compile("[ぁ-ゟ]+")
_KATAKANA = re.compile("([ァ-ヺ][ァ-ヿ]*)")
_MAX_WORD_LENGTH = 12
# Points of the Zipf scale, which is the logarithm of a word's occurrences in a billion words.
_BILLION_ZIPF = 9
_LOWEST_ZIPF = 2.5  # of the words that are loaded
_UNKNOWN_ZIPF = 1  # for a character that the list lacks
_GRAMMAR_ZIPF = 5.5  # a word in hiragana that is this common is a function word
_COMMON_ZIPF = 4.3  # a rarer pair of katakana is more likely a piece of a longer word
_MAX_HIRAGANA_WORD = 5
_MAX_HAN_WORD = 3  # a longer one, such as 北京地铁, has parts that a page may write apart

_CHINESE_FUNCTION_WORD = re.compile(
    "[的了吗呢吧啊和与或及在是把被]|如何|怎么样?|怎样|为?什么|哪里|请问"
)
# Korean particles, and the commonest endings that make a verb of a noun. Some have one form for
# after a consonant, and another for after a vowel.
_AFTER_CONSONANT, _AFTER_VOWEL = "이 을 은 과 으로 이나 이란 이랑", "가 를 는 와 나 란 랑"
_AFTER_EITHER = (
    "의 에 에서 에게 께 한테 로 로서 로써 도 만 부터 까지 보다 처럼 마다 밖에 조차 입니다 인가요"
    " 하다 하는 하기 하고 하면 하려면 한다 합니다 했다 했습니다 하나요 하세요 된 되는 됩니다"
)
_PARTICLES = "|".join(f"{_AFTER_CONSONANT} {_AFTER_VOWEL} {_AFTER_EITHER}".split())
_KOREAN_ENDING = re.compile(f"들?({_PARTICLES})(?:는|은|도|만|의)?|들")


def content_words(run: str, languages: Collection[str], *, is_suffix: bool) -> list[str] | None:
    """Return the words of a folded run, without its particles and other function words.

    Return None if it is not in one of `languages` that has a word list. `is_suffix` says that the
    run directly follows a word of another script.
    """
    if _HANGUL.fullmatch(run):
        return _korean(run, is_suffix) if "ko" in languages else None
    possible = ("ja",) if _KANA.search(run) else ("ja", "zh") if _HAN.fullmatch(run) else ()
    if not (present := [language for language in possible if language in languages]):
        return None
    language = max(present, key=lambda each: _likelihood(run, each))
    return _chinese(run) if language == "zh" else _japanese(run)


def without_particles(word: str) -> str:
    """Return a Korean word without the particles at its end. Other words are left alone."""
    if not _HANGUL.fullmatch(word) or word in _zipfs("ko"):
        return word
    bases = []
    for at in range(1, len(word)):
        if ending := _KOREAN_ENDING.fullmatch(word, at):
            ends_in_vowel = (ord(word[ending.start(1) - 1]) - 0xAC00) % 28 == 0
            if ending[1] not in (_AFTER_CONSONANT if ends_in_vowel else _AFTER_VOWEL).split():
                bases.append(word[:at])
    # In 고양이는, the longest known word is 고양이 (cat), though 고양 (a city) is one too.
    known = [base for base in bases if base in _zipfs("ko")]
    return known[-1] if known else next((base for base in bases if len(base) > 1), word)


def _korean(run: str, is_suffix: bool) -> list[str]:
    if is_suffix and _KOREAN_ENDING.fullmatch(run):
        return []
    word, known = without_particles(run), _zipfs("ko")
    return _likeliest(word, lambda piece: known.get(piece, 0) if len(piece) > 1 else 0)


def _chinese(run: str) -> list[str]:
    words = _likeliest(run, partial(_zipf, "zh"))
    return _content(
        words, lambda w: bool(_CHINESE_FUNCTION_WORD.fullmatch(in_one_script(w, "chinese")))
    )


def _japanese(run: str) -> list[str]:
    known = _zipfs("ja")

    def is_function_word(word: str) -> bool:
        return bool(_HIRAGANA.fullmatch(word)) and known.get(word, 0) >= _GRAMMAR_ZIPF

    def loanword_zipf(piece: str) -> float:
        zipf = known.get(piece, 0)
        return zipf if len(piece) > 2 or (len(piece) == 2 and zipf > _COMMON_ZIPF) else 0

    if _HIRAGANA.fullmatch(run) and len(run) <= _MAX_HIRAGANA_WORD:
        return [] if is_function_word(run) else [run]
    words = []
    for piece in filter(None, _KATAKANA.split(run)):
        if _KATAKANA.match(piece):
            # A long vowel at the end is often not written: サーバー and サーバ are one word.
            loanwords = _likeliest(piece, loanword_zipf)
            words += [word.removesuffix("ー") if len(word) > 3 else word for word in loanwords]
        else:
            found = _likeliest(piece, partial(_zipf, "ja"))
            words += _content(found, is_function_word)
    return words


@cache
def _zipfs(language: str) -> dict[str, float]:
    return zipf_values(language, _LOWEST_ZIPF)


def _zipf(language: str, word: str) -> float:
    """Return how common a piece of a run is, or 0 if it is not to be taken as one word."""
    if len(word) > _MAX_HAN_WORD and _HAN.fullmatch(word):
        return 0
    listed = in_one_script(word, "chinese") if language == "zh" else word
    return _zipfs(language).get(listed, _UNKNOWN_ZIPF if len(word) == 1 else 0)


def _likelihood(run: str, language: str) -> float:
    """Return the logarithm of the chance that text in the language is this run."""
    zipf = partial(_zipf, language)
    return sum(zipf(word) - _BILLION_ZIPF for word in _likeliest(run, zipf))


def _likeliest(run: str, zipf: Callable[[str], float]) -> list[str]:
    """Cut a run into the words whose frequencies have the highest product, or leave it whole.

    `zipf` gives 0 for a piece that cannot be a word.
    """
    best: dict[int, tuple[float, list[str]]] = {0: (0, [])}  # for the run up to each offset
    for end in range(1, len(run) + 1):
        options = [
            (best[start][0] + found - _BILLION_ZIPF, [*best[start][1], run[start:end]])
            for start in range(max(end - _MAX_WORD_LENGTH, 0), end)
            if start in best and (found := zipf(run[start:end]))
        ]
        if options:
            best[end] = max(options)
    return best[len(run)][1] if len(run) in best else [run]


def _content(words: list[str], is_function_word: Callable[[str], bool]) -> list[str]:
    """Drop the function words. Single characters in a row mostly spell a word that the list lacks.

    Where that word ends is unknown, so each pair of them counts as a word.
    """
    content = []
    for is_single, group in groupby(words, lambda w: len(w) == 1 and not is_function_word(w)):
        kept = [word for word in group if not is_function_word(word)]
        content += list(map("".join, pairwise(kept))) if is_single and kept[1:] else kept
    return content
