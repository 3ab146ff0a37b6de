"""Each collection's write key."""

import json

from sitesearch.admin import keys
from sitesearch.admin.collections import create_collection
from sitesearch.catalog.access.keys import collection_for_write_key


def test_a_write_key_names_its_own_collection_until_it_is_replaced(catalog):
    search_key = create_collection(catalog, "shop").search_key
    shop, default = keys.write_key(catalog, "shop"), keys.write_key(catalog, "default")
    assert collection_for_write_key(catalog, shop) == "shop"
    new = keys.rotate_write_key(catalog, "shop")
    assert collection_for_write_key(catalog, new) == "shop"
    assert collection_for_write_key(catalog, default) == "default"
    for wrong in (shop, search_key, keys.signing_secret(catalog, "shop"), "", "é"):
        assert collection_for_write_key(catalog, wrong) is None


def test_the_command_prints_the_write_key_and_replaces_only_that(product):
    before = json.loads(product.output("keys", "--json"))
    after = json.loads(product.output("keys", "--json", "--rotate", "write"))
    assert [kind for kind in before if before[kind] != after[kind]] == ["write"]
