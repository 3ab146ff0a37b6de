"""Write Chinese and Japanese in one script each, so that a word is found in the other too."""

import gzip
from functools import cache

import msgspec

_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


def in_one_script(folded: str, stemmer: str) -> str:
    """Return Chinese text in simplified characters, and Japanese with hiragana for its katakana.

    The length stays the same. Japanese kanji are left alone, as 机 (desk) is not 機 (machine).
    """
    if stemmer == "chinese":
        return folded.translate(_simplified_characters())
    return folded.translate(_KATAKANA_TO_HIRAGANA) if stemmer == "japanese" else folded


@cache
def _simplified_characters() -> dict[int, str]:
    # `wordfreq.chinese` has this table too, but cannot be imported without the segmenter jieba.
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        return msgspec.msgpack.decode(file.read(), type=dict[int, str])
