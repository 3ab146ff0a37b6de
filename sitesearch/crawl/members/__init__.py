"""A privileged crawl: keeping its session, and sorting its pages into public and private."""
