"""The commands `search`, `export` and `tuning`, and the validation of tuning changes."""

import json

import pytest

from sitesearch.config.environment import Environment
from sitesearch.index import open_index
from sitesearch.model.collection import Tuning
from sitesearch.model.document import Section
from sitesearch.model.errors import ConfigError
from sitesearch.search import tuning_changes
from tests.support.engines import SITE, doc

CONTROL_TEXT = "[red]\x1b[2J\x9b\u2028\u202e"


@pytest.fixture
def filled(product):
    pages = [
        doc("/a", f"Sofa {CONTROL_TEXT}", f"Intro\nCare\nThe walrus & {CONTROL_TEXT}", dir1="shop",
            sections=(Section("Care", "care guide", 6),)),
        doc("/b", "Couch"),
    ]  # fmt: skip
    open_index(Environment(data_dir=product.folder / "data"), "default").replace(pages)
    return product


def test_search_shows_ranked_results_as_plain_text(filled):
    shown = filled.output("search", "walrsu", "--facet", "dir1")
    assert shown.startswith("Showing results for: walrus\n1 result\n\n 1. Sofa [red]")
    assert f"{SITE}/a#care%20guide" in shown and "The walrus & " in shown
    assert shown.endswith("dir1: shop (1)\n") and not set(shown) & set("\x1b\x9b\u202e")


def test_json_keeps_every_character_and_is_safe_on_a_terminal(filled):
    exported = filled.output("export")
    assert {json.loads(line)["title"] for line in exported.splitlines()} == {
        f"Sofa {CONTROL_TEXT}",
        "Couch",
    }
    answered = filled.output("search", "--json", "sofa")
    (hit,) = json.loads(answered)["hits"]
    assert hit["title"] == f"Sofa {CONTROL_TEXT}" and "body" not in hit
    assert not set(exported + answered) & set("\x1b\x9b\u202e")


def test_an_empty_index_and_a_bad_filter_say_what_to_do(product):
    assert "sitesearch crawl" in product.run("sitesearch", "search", "x").stderr
    done = product.run("sitesearch", "search", "x", "--filter", "blog")
    assert done.returncode == 1 and done.stderr.startswith("The filter 'blog' has no colon")


def test_tuning_applies_at_once(filled):
    filled.output("tuning", "synonyms", "sofa, couch")
    filled.output("tuning", "pin", "sofa", f"{SITE}/b")
    assert filled.search("sofa") == ["/b", "/a"]
    filled.output("tuning", "unpin", "SOFA")
    filled.output("tuning", "boost", "/a", "50")
    assert filled.search("couch") == ["/a", "/b"]
    shown = json.loads(filled.output("tuning", "show", "--json"))
    assert {name: value for name, value in shown.items() if value} == {
        "synonyms": [["sofa", "couch"]],
        "boosts": {"/a": 50},
    }
    filled.output("tuning", "weight", "Brand", "3")
    assert "fields.Brand × 3\nrecency" in filled.output("tuning", "recency", "30")


def test_synonyms_are_imported_and_exported_as_a_file(filled):
    file = filled.folder / "synonyms.txt"
    file.write_text("# furniture\r\nsettee => sofa, couch\r\nnyc,new york\r\n", encoding="utf-16")
    filled.output("tuning", "synonyms", "pet => cat", "dog")
    assert "2 read, and 3 now" in filled.output("tuning", "import-synonyms", str(file))
    assert sorted(filled.search("settee")) == ["/a", "/b"]
    filled.output("tuning", "import-synonyms", "--replace", str(file))
    exported = filled.output("tuning", "export-synonyms")
    assert exported == "nyc, new york\nsettee => sofa, couch\n"


def test_a_change_replaces_an_equivalent_entry_and_can_be_undone():
    tuning = tuning_changes.add_synonyms(
        tuning_changes.add_synonyms(Tuning(), [("a", "b")]), [("B", "A")]
    )
    tuning = tuning_changes.pin(
        tuning_changes.pin(tuning, "Q", [f"{SITE}/1"]), "q", [f"{SITE}/2#x"]
    )
    tuning = tuning_changes.boost(tuning_changes.boost(tuning, "/é/", 2), "/%c3%a9/", 3)
    assert tuning == Tuning((("B", "A"),), {"q": (f"{SITE}/2",)}, {"/%C3%A9/": 3})
    undone = tuning_changes.unboost(
        tuning_changes.unpin(tuning_changes.remove_synonyms(tuning, "a"), "Q"), "/é/"
    )
    assert undone == Tuning()


@pytest.mark.parametrize(
    ("change", "arguments", "said"),
    [
        (tuning_changes.add_synonyms, [[("sofa", "SOFA")]], "two or more"),
        (tuning_changes.add_synonyms, [[("sofa", "?")]], "letters or digits"),
        (tuning_changes.remove_synonyms, ["sofa"], "no synonyms"),
        (tuning_changes.pin, ["q", ["/a"]], "in full"),
        (tuning_changes.unpin, ["q"], "no pins"),
        (tuning_changes.boost, ["/a", 0], "0.01 to 100"),
        (tuning_changes.boost, ["/a", float("nan")], "0.01 to 100"),
        (tuning_changes.boost, ["/docs/*", 2], "start of a path"),
        (tuning_changes.unboost, ["/a"], "no boost"),
        (tuning_changes.weight, ["body", 2], "cannot be weighted"),
        (tuning_changes.weight, ["dir1", 2], "cannot be weighted"),
        (tuning_changes.weight, ["title", float("nan")], "0 to 20"),
        (tuning_changes.weight, ["brand", 0.5], "1 to 20"),
        (tuning_changes.favour_recent, [-1], "from 1 to"),
    ],
)
def test_a_bad_change_names_its_remedy(change, arguments, said):
    with pytest.raises(ConfigError, match=said):
        change(Tuning(), *arguments)
