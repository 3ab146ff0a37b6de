"""Words that a language joins, prefixes, inflects or writes in another script."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitesearch.index import stemming, tokenizer
from sitesearch.index.inner_words import inner_words
from sitesearch.search import segmentation
from tests.support.engines import ENGINES, doc, indexed_corpus, paths

# Each site is one collection. A page is its path, language, title and text.
SITES = {
    "compounds": [
        ("/satzung", "de", "Amtsblatt", "Die Straße ist frei.\nEs gilt die Hundesteuersatzung."),
        ("/rat", "de", "Aus dem Rat", "Die Steuer für jeden Hund regelt eine neue Satzung."),
        ("/müll", "de", "Termine", "Die Sperr\u00admüll\u00adabfuhr beginnt am Schulhof."),
        ("/hand", "de", "Mode", "Ein Schuh in der Hand, sagt der Wirt."),
        ("/markt", "de", "Markt", "Wirtschaft, Patente und Handschuhe"),
        ("/nl", "nl", "Station", "De fietsenstalling en de parkeervergunning"),
        ("/sv", "sv", "Kommun", "Ansök om barnomsorg och parkeringstillstånd"),
        ("/da", "da", "Borger", "Om affaldssortering og byggetilladelse"),
        ("/nb", "no", "Innbygger", "Søk om barnehageplass, betal eiendomsskatt"),
        ("/is", "is", "Þjónusta", "Sækja um byggingarleyfi"),
    ],
    "apostrophes": [
        ("/urbanisme", "fr", "Urbanisme", "Permis de construire et cadastre"),
        ("/maire", "fr", "Le mot du maire", "Nous parlons de l’urbanisme et de l'école."),
        ("/lune", "fr", "Ciel", "La lune et une école"),
        ("/it", "it", "Sportello", "Ufficio anagrafe e ambiente"),
        ("/ca", "ca", "Tràmits", "Ajuntament i col·legi"),
        ("/tr", "tr", "Şubeler", "Ankara şubesi"),
        ("/pt", "pt", "Avisos", "As inscrições, os papéis, os pães e as viagens"),
    ],
    "prefixes": [
        ("/library", "he", "הספרייה העירונית", "הספרייה בירושלים פתוחה, והכרוביות בחוץ"),
        ("/news", "he", "חדשות", "ירושלים תקבל עוד ספרייה"),
        ("/dog", "he", "חיות", "כלב אוכל בשר"),
        ("/ministry", "ar", "أخبار", "زيارة للوزارة والمكتبة بالفندق"),
        ("/guide", "ar", "دليل", "وزارة مكتبات بطاقة"),
    ],
    "unspaced": [
        ("/reset", "zh", "如何重置您的密码", "忘记密码时，请点击按钮。"),
        ("/log", "zh", "更新日志", "修复了重置密码页面的问题。"),
        ("/tw", "zh-TW", "圖書館", "開放時間與網路，還有貓的照片"),
        ("/shop", "ja", "お知らせ", "オンラインショッピングと高速道路と飛行機の情報です。"),
        ("/wind", "ja", "天気", "高い山の道は速い風で、ラインが見えません。"),
        ("/waste", "ja", "ゴミの出し方", "粗大ゴミの収集は朝です。ｶﾞｲﾄﾞとサーバを見る。"),
        ("/apple", "ja", "果物", "りんごの料金"),
        ("/hours", "ko", "도서관", "운영 시간과 책 대출 신청, PDF 안내"),
        ("/visit", "ko", "소식", "시장이 어제 고양 도서관을 방문했습니다."),
        ("/cat", "ko", "동물", "고양이가 있습니다"),
    ],
}
# For each site, queries with the pages that they find in order, and the marks in the first.
FOUND = {
    "compounds": {
        "Satzung": ("/rat /satzung", "Satzung"),
        "Hundesteuer": ("/satzung /rat", "Hundesteuer"),
        "Steuersatzungen": ("/satzung /rat", "steuersatzung"),
        "Müllabfuhr": ("/müll", "müll\u00adabfuhr"),
        "muell": ("/müll", "müll"),
        "Schule": ("/müll", "Schul"),
        "Handschuh": ("/markt", "Handschuhe"),
        "Wirt": ("/hand", "Wirt"),
        "Ente": ("", ""),
        "Satzung -Rat": ("/satzung", "satzung"),
        "Amtsblatt -Steuer": ("", ""),
        '"Satzung Hund"': ("", ""),
        "vergunning": ("/nl", "vergunning"),
        "fiets": ("/nl", "fietsen"),
        "stalling": ("/nl", "stalling"),
        "omsorg": ("/sv", "omsorg"),
        "tillstånd": ("/sv", "tillstånd"),
        "affald": ("/da", "affald"),
        "barnehage": ("/nb", "barnehage"),
        "skatt": ("/nb", "skatt"),
        "leyfi": ("/is", "leyfi"),
    },
    "apostrophes": {
        "l'urbanisme": ("/urbanisme /maire", "Urbanisme"),
        "d’urbanisme": ("/urbanisme /maire", "Urbanisme"),
        '"l\'urbanisme"': ("/maire", "l urbanisme l"),
        "école -l'urbanisme": ("/lune", "école"),
        "cadastre -l'urbanisme": ("", ""),
        "dell'ambiente": ("/it", "ambiente"),
        "l'ajuntament": ("/ca", "Ajuntament"),
        "collegi": ("/ca", "col·legi"),
        "Ankara'da": ("/tr", "Ankara"),
        "inscricao": ("/pt", "inscrições"),
        "papel pão viagem": ("/pt", "papéis pães viagens"),
    },
    "prefixes": {
        "ספרייה": ("/library /news", "הספרייה הספרייה"),
        "לירושלים": ("/news /library", "ירושלים"),
        '"ספרייה עירונית"': ("/library", "הספרייה העירונית הספרייה"),
        "כרוביות": ("/library", "והכרוביות"),
        "לב": ("", ""),
        "שר": ("", ""),
        "חדשות -בספרייה": ("", ""),
        "فندق": ("/ministry", "بالفندق"),
        "الوزارة": ("/guide /ministry", "وزارة"),
        "مكتبة": ("/ministry /guide", "والمكتبة"),
        "البطاقة": ("/guide", "بطاقة"),
        "طاقة": ("", ""),
    },
    "unspaced": {
        "重置密码": ("/reset /log", "重置 密码 密码"),
        '"重置密码"': ("/log", "重置密码"),
        "重置密碼": ("/reset /log", "重置 密码 密码"),
        "图书馆开放时间": ("/tw", "圖書館 開放時間"),
        "猫照片": ("/tw", "貓 照片"),
        "照片 -网路": ("", ""),
        "高速道路": ("/shop", "高速道路"),
        "オンラインショッピング": ("/shop", "オンラインショッピング"),
        "机": ("", ""),
        "粗大ごみ収集": ("/waste", "ゴミ 粗大ゴミ 収集"),
        "ガイド": ("/waste", "ｶﾞｲﾄﾞ"),
        "ｺﾞﾐ": ("/waste", "ゴミ ゴミ"),
        "サーバー": ("/waste", "サーバ"),
        "リンゴ料金": ("/apple", "りんご 料金"),
        "도서관을": ("/hours /visit", "도서관"),
        "도서관에서는": ("/hours /visit", "도서관"),
        '"도서관을"': ("/visit", "도서관을"),
        "책을 신청하는": ("/hours", "책 신청"),
        "PDF를": ("/hours", "PDF"),
        "대출신청": ("/hours", "대출 신청"),
        "고양이": ("/cat", "고양이"),
        "고양이는": ("/cat", "고양이"),
        "운영 -도서관에": ("", ""),
    },
}
SUGGESTED = {
    "compounds": {"abfu": {"/müll"}, "satz": {"/rat", "/satzung"}},
    "apostrophes": {"l'urba": {"/urbanisme", "/maire"}},
    "prefixes": {"ירוש": {"/library", "/news"}, "فند": {"/ministry"}},
    "unspaced": {"ごみ": {"/waste"}, "图书": {"/tw"}, "重置密": {"/reset", "/log"}},
}


@pytest.fixture(
    scope="module", params=[(engine, site) for engine in ENGINES for site in SITES], ids="-".join
)
def site(request, tmp_path_factory):
    engine, name = request.param
    pages = [doc(path, title, text, language=code) for path, code, title, text in SITES[name]]
    with indexed_corpus(request, tmp_path_factory, pages, engine) as corpus:
        yield name, corpus


def marks(hit):
    return " ".join(re.findall("<mark>(.*?)</mark>", hit.highlighted_title + hit.snippet))


def test_a_query_finds_just_its_pages_and_marks_its_words(site):
    name, corpus = site
    answers = {q: corpus.search(q) for q in FOUND[name]}
    found = {
        q: (" ".join(paths(a)), marks(a.hits[0]) if a.hits else "") for q, a in answers.items()
    }
    assert found == FOUND[name]
    assert [q for q, answer in answers.items() if answer.corrected or answer.partial] == []


def test_suggestions_find_what_a_search_would(site):
    name, corpus = site
    assert {q: set(paths(corpus.suggest(q))) for q in SUGGESTED[name]} == SUGGESTED[name]
    for q, (wanted, _) in FOUND[name].items():
        assert set(wanted.split()) <= set(paths(corpus.suggest(q))), q


PIECES = [
    *"'’-.\" ¹²1ｶﾞー½",
    "l",
    "v3",
    "école",
    "Hunde",
    "steuer",
    "密码",
    "猫",
    "の",
    "책을",
    "בבית",
    "ال",
]


@settings(max_examples=25, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_no_query_is_an_error(site, q):
    for answer in (site[1].search(q), site[1].suggest(q)):
        assert len(answer.hits) == answer.total


def test_a_typo_is_corrected_to_a_part_of_a_compound(request, tmp_path_factory):
    page = doc("/a", "Amt", f"{'Eine große Straße. ' * 30}\nDie Baugenehmigung", language="de")
    with indexed_corpus(request, tmp_path_factory, [page], "embedded") as corpus:
        answer = corpus.search("genemigung strasse")
        assert answer.corrected == "genehmigung strasse"
        assert corpus.search("genehmigung").hits[0].snippet == "Die Bau<mark>genehmigung</mark>"


@pytest.mark.parametrize(
    ("stemmer", "same", "different"),
    [
        (
            "portuguese",
            "eleição:eleições cartão:cartões mão:mãos cão:cães mãe:mães animal:animais hotel:hotéis"
            " fácil:fáceis lei:leis lençol:lençóis azul:azuis funil:funis homem:homens"
            " imóvel:imóveis país:países informação:informações opção:opções",
            "mal:mais sol:seis",
        ),
        (
            "hebrew",
            "בית:בבית משפט:למשפט עירייה:מהעירייה ילדים:ולילדים הודעה:ההודעה לונדון:בלונדון",
            "שלום:לום מלון:לון ברכה:רכה משפט:שפט",
        ),
        (
            "arabic",
            "وظيفة:الوظيفة جامعة:وللجامعة لبنان:بلبنان كلية:الكلية بيت:بالبيت",
            "والد:ولد لبنان:بنان الله:له",
        ),
    ],
)
def test_the_forms_of_a_word_share_a_stem_that_other_words_lack(stemmer, same, different):
    def agree(pair):
        return len(set(map(stemming.stemmer(stemmer), tokenizer.tokenize(pair)))) == 1

    assert [pair for pair in same.split() if not agree(pair)] == []
    assert [pair for pair in different.split() if agree(pair)] == []


@pytest.mark.parametrize(
    "word", ["Verein", "Mannschaft", "Transport", "Versicherung", "Gehalt", "Türken", "Kontakt"]
)
def test_a_german_word_that_is_no_compound_has_no_parts(word):
    assert inner_words(word, "german") == []


@settings(max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["Haus", "tür", "s", "en", "\u00ad", "İ", "ß", "1", "schul"])))
def test_the_parts_of_a_compound_lie_inside_it(pieces):
    word = "".join(pieces)
    assert all(0 <= start < end <= len(word) for start, end, _ in inner_words(word, "german"))


@settings(max_examples=100, deadline=None)
@given(st.text("密码的のごみゴミー出し도서관을이", min_size=1, max_size=12), st.permutations("012"))
def test_the_words_of_a_run_are_pieces_of_it(run, order):
    languages = [("ja", "ko", "zh")[int(n)] for n in order]
    words = segmentation.content_words(run, languages, is_suffix=False)
    assert all(word and word in run for word in words or ())


def test_indexing_english_loads_no_word_list():
    program = (
        "import sys; from sitesearch.index.analysis import analyse;"
        "from sitesearch.model.document import Document;"
        "analyse(Document(url='http://a/', site='http://a/', body='Hundesteuer הספרייה 圖書'));"
        "print({'wordfreq', 'simplemma'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
