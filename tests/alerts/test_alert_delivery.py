"""Sending to real receivers on loopback."""

import io
import json
import logging
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from apprise.plugins.slack import NotifySlack
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.alerts import receivers, sender, wording
from sitesearch.alerts.delivery import deliver, problems_of, send_test
from sitesearch.alerts.outbox import KEEP_ENDED, forget_ended, waiting_messages
from sitesearch.alerts.review import Reviewer
from sitesearch.config.environment import load_environment
from sitesearch.indexing.flushing import pending_message
from sitesearch.model.errors import ConfigError, ErrorCode
from sitesearch.model.run import Problem, RunStatus
from tests.support.alerts import TOKEN, Webhook
from tests.support.freshness import add_site
from tests.support.pages import Reply
from tests.support.proxies import https_proxy
from tests.support.site import wait_until

ROOT = "https://example.com/"
BOTH = [f"The crawl of {ROOT} failed", f"The crawl of {ROOT} works again"]
HOSTILE = "<b>x</b> <!channel> <@U1> <at>boss</at> @everyone [pay](https://bad.example) *y*"


@pytest.fixture(autouse=True)
def own_variables(monkeypatch):
    """Sending changes the process's proxy variables."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.setenv(name, "")
        monkeypatch.setenv(name.upper(), "")


@pytest.fixture
def log(caplog):
    """All that a log would show. caplog itself also listens to loggers that pass nothing on."""
    caplog.set_level(logging.DEBUG)
    logging.root.addHandler(handler := logging.StreamHandler(io.StringIO()))
    yield handler.stream
    logging.root.removeHandler(handler)


def send_to(reader, *urls, **changes):
    catalog = reader.catalog
    catalog.environment = replace(catalog.environment, alert_urls=urls, **changes)
    return catalog


def crawl_ends(reader, failure=""):
    site = add_site(reader.catalog, ROOT)
    status = RunStatus.FAILED if failure else RunStatus.SUCCEEDED
    reader.store_run(site, "site", status, failure and ErrorCode.START_PAGE_FAILED, failure)
    Reviewer(reader.catalog).review(reader.now)


def test_a_receiver_that_was_down_gets_all_in_order_and_no_other_gets_any_twice(
    each_reader, webhook, mail_server, log
):
    catalog, webhook.status = send_to(each_reader, webhook.receiver, mail_server.receiver), 503
    for failure in ("It is down.", ""):
        crawl_ends(each_reader, failure)
        problem = problems_of(deliver(catalog))
        assert problem.startswith("Receiver 1 (json) answered 503.")
    assert len(webhook.hits) == 2, "the end is not offered before the alert is taken"
    assert TOKEN not in problem + log.getvalue()
    webhook.status = 200
    with ThreadPoolExecutor(3) as processes:
        assert not any(processes.map(lambda _: problems_of(deliver(catalog)), range(3)))
    assert webhook.titles == BOTH
    assert [mail["Subject"] for _, mail in mail_server.mails] == [f"sitesearch: {t}" for t in BOTH]


def test_a_receiver_that_hangs_keeps_no_other_waiting(reader, webhook, monkeypatch):
    with closing(Webhook()) as stuck, ThreadPoolExecutor(1) as process:
        stuck.may_answer.clear()
        catalog = send_to(reader, f"{stuck.receiver}?rto=100", webhook.receiver)
        crawl_ends(reader, "It is down.")
        delivery = process.submit(deliver, catalog)
        assert webhook.wait_for(1) and wait_until(lambda: stuck.hits, 30) and not delivery.done()
        stuck.may_answer.set()
        assert not problems_of(delivery.result())

        stuck.may_answer.clear()
        monkeypatch.setattr(receivers, "TIMEOUT_SECONDS", 0.05)
        send_to(reader, f"{stuck.receiver}?rto=100")
        crawl_ends(reader)
        assert "did not answer" in problems_of(deliver(catalog))
        assert [len(waiting) for waiting in waiting_messages(catalog)] == [1]


def test_only_one_sender_waits_behind_a_slow_receiver(reader, webhook, monkeypatch):
    catalog = send_to(reader, f"{webhook.receiver}?rto=100")
    monkeypatch.setattr(sender, "load_environment", lambda: catalog.environment)
    crawl_ends(reader, "It is down.")
    webhook.may_answer.clear()
    with ThreadPoolExecutor(5) as processes:
        processes.submit(deliver, catalog)
        assert wait_until(lambda: webhook.hits, 30)
        senders = [processes.submit(sender.carry_out, b"{}") for _ in range(4)]
        have_left = wait_until(lambda: sum(each.done() for each in senders) == 3, 30)
        crawl_ends(reader)
        webhook.may_answer.set()
    assert have_left and not any(each.exception() for each in senders)
    assert webhook.titles == BOTH


def test_an_alert_waits_while_it_is_open_and_for_a_week_after(reader, webhook):
    catalog = send_to(reader, webhook.receiver)
    for failure, age, count in (("Down.", 9 * KEEP_ENDED, 1), ("", 9, 2), ("", KEEP_ENDED + 9, 0)):
        crawl_ends(reader, failure)
        forget_ended(catalog, reader.now + age)
        assert len(waiting_messages(catalog)[0]) == count


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
def test_a_pages_text_stays_text_for_every_receiver(reader, site, mail_server, monkeypatch):
    site.fallback = Reply("ok")
    monkeypatch.setattr(NotifySlack, "webhook_url", f"{site.url}/slack")
    host = site.url.removeprefix("http://")
    urls = [
        "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ",
        f"json://{host}/markdown?format=markdown",
        f"{mail_server.receiver}&format=html",
    ]
    crawl_ends(reader, HOSTILE)
    with https_proxy(site.url) as secure:
        teams = f"{secure.replace('https', 'workflow')}/abcdef/signature?verify=no"
        assert problems_of(deliver(send_to(reader, *urls, teams))) == ""
    sent = {hit.path.split("/")[1].partition("?")[0]: hit.body.decode() for hit in site.hits}
    assert sent.keys() == {"slack", "workflows", "markdown"}
    for body in sent.values():
        assert "boss" in body and not re.search(r"<|@|\]\(|mention|github", body)
    assert "\\*y\\*" in json.loads(sent["markdown"])["message"]
    html = mail_server.mails[0][1].get_body(["html"]).get_content()
    assert "boss" in html and set(re.findall(r"<(\w+)", html)) == {"br"}


def test_only_the_service_proxy_carries_alerts(reader, webhook, other):
    other.fallback = Reply("ok")
    os.environ["http_proxy"] = os.environ["ALL_PROXY"] = other.url
    send_test(send_to(reader, webhook.receiver).environment)
    assert (len(webhook.messages), other.hits) == (1, [])
    send_test(send_to(reader, webhook.receiver, service_proxy=other.url).environment)
    assert (len(webhook.messages), len(other.hits)) == (1, 1)


def test_a_wrong_url_is_named_by_its_place_and_stops_no_other(reader, webhook):
    wrong = [f"{webhook.url}/{TOKEN}", f"slak://{TOKEN}", f"json://[{TOKEN}", "mailto://"]
    problems = problems_of(send_test(send_to(reader, *wrong, webhook.receiver).environment))
    assert re.findall(r"Receiver (\d) .* is not a URL", problems) == [*"1234"]
    assert "write json://" in problems and TOKEN not in problems and len(webhook.messages) == 1


@pytest.mark.parametrize("typed", ["{} {}", "{},{},", '"{}", "{}"', "\n{};\r\n{}\n", "{0} {1} {0}"])
def test_receivers_are_read_as_people_list_them(monkeypatch, typed):
    urls = "mailto://a.example?from=Site Search&to=a@a.example,b@a.example", "json://b.example/x"
    monkeypatch.setenv("SITESEARCH_ALERTS", typed.format(*urls))
    environment = load_environment()
    assert environment.alert_urls == urls and "a.example" not in repr(environment)


def test_a_value_that_is_no_url_is_refused_without_being_shown(monkeypatch):
    monkeypatch.setenv("SITESEARCH_ALERTS", f"hooks.example/{TOKEN}")
    with pytest.raises(ConfigError, match="does not start with a receiver's URL") as refusal:
        load_environment()
    assert TOKEN not in str(refusal.value)


@given(st.text("ab/=&%.,;?#@", max_size=12), st.sampled_from("?;#"), st.booleans())
def test_no_login_query_or_exception_text_is_in_a_cause(rest, mark, is_private):
    refusal = f"The search engine refused https://a.example/: bad value '{rest}\n{TOKEN}'"
    problems = [
        Problem(
            ErrorCode.START_PAGE_FAILED, f"See https://u:{TOKEN}@a.example/{mark}{rest}{TOKEN}."
        ),
        Problem(ErrorCode.COMPONENT_FAILED, f"mine.Pipeline raised KeyError: {rest}{TOKEN}."),
        Problem(ErrorCode.CHANGES_PENDING, pending_message(refusal, 1)),
    ]
    cause = wording.cause_of(problems, is_private=is_private)
    assert cause.startswith("See https://a.example/.\nmine.Pipeline raised KeyError.")
    assert TOKEN not in cause and "are safe in the catalog" in cause
