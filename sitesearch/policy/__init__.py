"""The crawl's decisions, as pure code that uses no network, no disk and no clock."""
