"""A running service takes up sitesearch.toml, also one that did not exist when it started."""

from contextlib import closing

import pytest

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import sites
from sitesearch.config.environment import NO_CONFIG_FILE, load_environment
from sitesearch.jobs.scheduling.config_watch import ConfigWatch


@pytest.mark.parametrize(("variable", "count"), [("", 1), (NO_CONFIG_FILE, 0)])
def test_a_default_file_that_is_created_later_is_loaded(tmp_path, monkeypatch, variable, count):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SITESEARCH_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("SITESEARCH_DATABASE_URL", "")
    monkeypatch.setenv("SITESEARCH_CONFIG", variable)
    with closing(open_catalog(load_environment())) as catalog:
        watch, file = ConfigWatch(catalog), tmp_path / "sitesearch.toml"
        assert not watch.reload()
        file.write_text('[[sites]]\nurl = "https://site.example/"\n')
        assert watch.reload() == bool(count)
        assert len(sites.list_all(catalog)) == count

        file.unlink()  # its sites keep their last settings
        watch.reload()
        assert not watch.problem and len(sites.list_all(catalog)) == count
