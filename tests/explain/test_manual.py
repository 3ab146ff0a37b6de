"""docs/explaining.md has a row for each value that `diagnose` and `report` give, and no other."""

import re
from typing import get_args

import pytest

from sitesearch.explain.findings import FindingKind
from sitesearch.explain.outcomes import Outcome
from sitesearch.model.verdict import Reason
from tests.support.product import PROJECT


@pytest.mark.parametrize(
    ("column", "values"),
    [("Reason", Reason), ("Finding", FindingKind), ("`outcome`", get_args(Outcome))],
)
def test_a_table_lists_exactly_the_values_of_the_source(column, values):
    manual = (PROJECT / "docs/explaining.md").read_text()
    rows = manual.partition(f"\n| {column} |")[2].partition("\n\n")[0].splitlines()[2:]
    listed = [name for row in rows for name in re.findall("`(.+?)`", row.split("|")[1])]
    assert sorted(listed) == sorted(values)
