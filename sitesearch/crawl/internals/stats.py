"""Scrapy's stats collector, without the cost of a deprecation check on each use."""

from scrapy.statscollectors import MemoryStatsCollector


class StatsCollector(MemoryStatsCollector):
    """A request counts a dozen stats, and Scrapy's check takes ten times as long as counting."""

    __getattribute__ = object.__getattribute__
