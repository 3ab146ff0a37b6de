"""The admin API's router."""

from fastapi import APIRouter

from sitesearch.web.keyed.admin import collections, crawls, keys, pages, rules, sites, tuning

router = APIRouter()
for _module in (collections, sites, rules, crawls, pages, tuning, keys):
    router.include_router(_module.router.routes)
