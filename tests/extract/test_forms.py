"""Filling in a login form."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.html.forms import FormPage

URL, FIELDS = "https://example.com/a/login?next=1", {"user": "me", "pw": "secret"}
INPUTS = '<input name="user"><input type="password" name="pw">'


def test_the_login_form_is_sent_with_its_other_values_and_its_default_button():
    html = (
        '<base href="/b/"><form><input name="q"></form>'
        f'<form method="post" action="register">{INPUTS}<input name="email"></form>'
        f'<form method="POST" action="in">{INPUTS}<input type="hidden" name="token" value="t">'
        '<input name="trap" type="hidden"><input type="checkbox" name="remember">'
        '<input type="checkbox" name="terms" checked><input name="off" disabled type="hidden">'
        '<select name="realm"><option>a<option selected>b</select>'
        '<button name="op" value="Log in"></button><button name="forgot"></button></form>'
    )
    submission = FormPage(html, URL).fill(FIELDS)
    assert submission.url == "https://example.com/b/in"
    others = {"token": "t", "trap": "", "terms": "on", "realm": "b", "op": "Log in"}
    assert dict(submission.values) == others | FIELDS
    assert FormPage(f'<form method="post">{INPUTS}', URL).fill(FIELDS).url == URL


@pytest.mark.parametrize(
    "attributes", ["", 'method="post" onsubmit="hash()"', 'method="post" action="javascript:go()"']
)
def test_a_form_that_relies_on_a_script_is_not_sent_and_no_password_goes_in_an_address(attributes):
    assert FormPage(f"<form {attributes}>{INPUTS}</form>", URL).fill(FIELDS) is None


PIECES = [
    "<form method=post>",
    "</form>",
    INPUTS,
    "<select name=s>",
    "<textarea name=t>",
    "\0",
    "<",
]
PIECES += ["<?xml encoding='x'?>", "<base href='//['>", "<!--", "<input>", "<p class=error>é"]


@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_any_markup_gives_a_submission_with_the_fields_or_none(pieces):
    page = FormPage("".join(pieces), URL)
    submission = page.fill(FIELDS)
    assert len(page.alert) <= 300
    assert submission is None or FIELDS.items() <= dict(submission.values).items()
