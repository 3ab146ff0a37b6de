"""The Scrapy project: spiders, middlewares, item pipelines and extensions, wired by one add-on."""
