from sitesearch.crawl.settings import *  # noqa: F403

ITEM_PIPELINES = {"mysite.pipelines.PrivacyPipeline": 300}
DOWNLOADER_MIDDLEWARES = {"mysite.middlewares.DraftMiddleware": 543}
SPIDER_MODULES = ["mysite.spiders"]
