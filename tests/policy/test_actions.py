"""The links that a logged-in crawl does not follow."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.model import address
from sitesearch.model.site import Login, Site
from sitesearch.policy.actions import ActionLinks, links_that_act

HOST = "https://example.com"
LINKS = ActionLinks(Site(url=HOST, login=Login(f"{HOST}/login", {})))
ACTING = """
    /logout /accounts/logout/ /users/sign_out /Account/LogOff /logout.php /de/abmelden /logout.html
    /wp-login.php?action=logout&_wpnonce=1a2b /index.php?title=Special:UserLogout /?logout=1
    /wiki/Special:UserLogout /index.php?route=account/logout /ucp.php?mode=logout /support/logout
    /index.php?option=com_users&task=user.logout /login/logout.php?sesskey=abc /#/logout
    /user/logout/confirm /auth/logout;jsessionid=1 /posts/12/delete /delete/12 /blog/12/delete/
    /blog/my-post/delete /deleteUser.do?id=3 /account/delete /delete-account /cart/remove/3
    /docs/7/delete /item?action=delete&id=3 /item?delete=3 /shop/?add-to-cart=12 /?a=remove
    /cart/?remove_item=9f /notifications/mark-all-read /newsletter/unsubscribe /page?action=edit
    /flag/1?token=Zx81 /x?csrf_token=a /x?authenticity_token=a /x?nonce=1 /wp-admin/post-new.php
    /x?0123456789abcdef0123456789abcdef=1 /login /accounts/login/?next=/a /wp-login.php?reauth=1
    /delete_widget/4 /removeFriend?id=4
"""
HARMLESS = """
    / /help/how-to-delete-your-account /help/delete-account /help/how-to-log-out /how-to-log-out
    /docs/sql/delete /docs/16/sql-delete.html /docs/api/auth/logout /manual/logout.html /wiki/Delete
    /blog/remove-stains /2024/05/remove-stains/ /tag/delete /blog/why-we-removed-comments /blogout
    /cancellation-policy /deleted-scenes /catalog/outdoor /search?q=delete /search?q=logout
    /js/logout.js /report.pdf?token=Zx81 /forms/cancel-order.pdf /list?page=2&sort=new
    /page?action=view /app.js?nonce=1 /docs/login /login/help /del-mar /campus/del-norte/
    /people/maria-del /wp-admin/admin-ajax.php?action=list /news/cancel-culture /list?deleted=0
    /t/sign-in-problems-after-update/12 /products/toggle-switch /cancel-culture /sign-out-sheet
    /budget-sign-off?lang=en /login-problems /sso-setup /remove-stains
"""


@pytest.mark.parametrize("path", ACTING.split())
def test_a_link_that_logs_out_or_acts_is_refused_with_its_reason(path):
    verdict = LINKS.check(HOST + path)
    assert verdict and verdict.reason == "action-link" and "logged in" in verdict.evidence


@pytest.mark.parametrize("path", HARMLESS.split())
def test_a_page_that_only_has_such_a_word_is_followed(path):
    assert LINKS.check(HOST + path) is None


def test_a_links_text_counts_unless_it_is_an_articles_title():
    links = {
        "/bye": "Sign out",
        "/x?i=3": "Delete",
        "/?p=tschuess": "» Abmelden",
        "/docs/auth/end": "Log out",
        "/keys/backspace": "Delete",
        "/x?i=4": "How to delete a page",
        "/": "Log out",
    }
    found = links_that_act((HOST + path, text) for path, text in links.items())
    assert found == tuple(HOST + path for path in list(links)[:3])


def test_the_owner_can_call_a_link_safe():
    links = ActionLinks(Site(url=HOST, safe_links=("/recipes/",)))
    assert links.check(f"{HOST}/recipes/delete") is None and links.check(f"{HOST}/notes/delete")


@given(st.text("/?&=#%;.:-_a1Zé", max_size=30), st.sampled_from(["logout", "sign_out", "LogOff"]))
def test_any_address_gets_an_answer_and_no_query_hides_a_logout(rest, word):
    LINKS.check(address.normalise_page(f"{HOST}/{rest}"))
    assert LINKS.check(address.normalise(f"{HOST}/account/{word}?{rest}"))


def test_a_documentation_host_is_like_a_documentation_folder():
    assert LINKS.check("https://docs.example.com/users/delete") is None
    assert LINKS.check("https://docs.example.com/logout")
