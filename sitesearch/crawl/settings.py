"""The Scrapy settings that make a project of this package. The add-on supplies the rest."""

BOT_NAME = "sitesearch"
ADDONS = {"sitesearch.crawl.addon.Addon": 100}
# Scrapy looks for commands before it loads add-ons.
COMMANDS_MODULE = "sitesearch.crawl.commands"
