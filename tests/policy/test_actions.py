"""The links that a logged-in crawl does not follow."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.html.action_links import read_action_links
from sitesearch.model import address
from sitesearch.model.page import Link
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
    /delete_widget/4 /removeFriend?id=4 /members/logout.html /?q=user/logout /?view=logout
    /?p=logout /session/end /j_spring_security_logout /logout-everywhere /log-out-of-all-devices
    /support/account/logout /help/users/sign_out /members/delete-note/3 /members/3/entfernen
    /posts/3/trash /posts/my-post/trash /list?mode=archive&id=3 /threads/3/subscribe
"""
DOUBTFUL = """
    /members/cancel-subscription /docs/logout /sql/delete /it/sso /policies/sign-off
    /t/remove-stains/12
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
    /budget-sign-off?lang=en /login-problems /sso-setup /remove-stains /services/trash
    /services/trash/schedule /docs/sql/delete?lang=en /news?mode=archive /components/toggle/usage
    /people/del/cv /buergerservice/abmeldung/wohnsitz /tag/trash?page=2 /?show_trash=1
    /news/2024/archive /posts?tag=logout
"""


@pytest.mark.parametrize("path", ACTING.split())
def test_a_link_that_logs_out_or_acts_is_refused_with_its_reason(path):
    verdict = LINKS.check(HOST + path)
    assert verdict and verdict.reason == "action-link" and "logged in" in verdict.evidence


@pytest.mark.parametrize("path", HARMLESS.split())
def test_a_page_that_only_has_such_a_word_is_followed(path):
    assert LINKS.check(HOST + path) is None


@pytest.mark.parametrize("path", DOUBTFUL.split())
def test_an_address_that_may_be_an_articles_is_followed_once_a_sitemap_lists_it(path):
    links, url = ActionLinks(Site(url=HOST, login=Login(f"{HOST}/login", {}))), HOST + path
    assert "no sitemap lists it" in links.check(url).evidence
    assert links.note_listed(url) and links.check(url) is None
    links.add([url])
    assert links.check(url)


@pytest.mark.parametrize("path", ["/logout", "/members/logout.html", "/posts/3/delete", "/login"])
def test_a_sitemap_does_not_outweigh_an_address_that_plainly_acts(path):
    links = ActionLinks(Site(url=HOST, login=Login(f"{HOST}/login", {})))
    assert links.check(HOST + path)
    assert not links.note_listed(HOST + path) and links.check(HOST + path)


@pytest.mark.parametrize(
    ("path", "texts", "acts"),
    [
        ("/bye", "Log out (crawler)|Sign out of your account|Not you? Log out|Log out Jane", True),
        ("/bye", "Terminar sessão|Çıkış yap|Odhlásit se|注销|退出|Выйти из аккаунта", True),
        ("/n/3/x", "Delete this note|Delete post|Entfernen|Удалить|削除|Elimina|Excluir", True),
        ("/node/3", "Remove stains from wool|Cancel culture|Logout problems|Trash days", False),
        ("/forms/sheet", "Sign-out sheet|Sign-off policy|Delete", False),
    ],
)
def test_a_text_that_begins_with_the_verb_acts_unless_it_is_a_title(path, texts, acts):
    assert [t for t in texts.split("|") if bool(links_that_act([(HOST + path, t)])) != acts] == []


def test_a_links_labels_and_method_count_but_a_records_page_stays():
    body = b"""
        <a href="/a" title="Log out"><i></i></a><a href="/b"><i aria-label="Sign out"></i></a>
        <a href="/c" rel="nofollow">Log out</a><a href="/n/4" data-method="delete">x</a>
        <a href="/n/5">A note</a><a href="/n/5" data-turbo-method="delete">Delete</a>
        <a href="/d" title="All about us" data-method="get">About</a>
    """
    links = [Link(f"{HOST}/n/5", "A note"), Link(f"{HOST}/n/5", "Delete")]
    acting, kept = read_action_links(body, f"{HOST}/", "text/html", links)
    assert acting == tuple(HOST + path for path in ("/a", "/b", "/c", "/n/4")) and kept == links[:1]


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
