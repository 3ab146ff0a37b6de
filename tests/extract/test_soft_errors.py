"""Pages that answer 200 and are "not found" notices or login forms, and those that only seem so."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tests.extract.reading import read
from tests.support.pages import links, prose

FORM = (
    '<form method="post"><label>Name</label><input name="n"><label>Password</label>'
    '<input type="password" name="p"><button>Go</button></form>'
)
LOG_IN = FORM.replace("Go", "Log in")
NEW = FORM.replace('name="p"', 'autocomplete="new-password"')
HOURS = "<h1>Opening hours</h1><p>Monday to Friday, nine to five.</p>"


def kind(title, body, path="/old-brochure"):
    return read(body, title=title, url=f"https://example.com{path}").soft_error


@pytest.mark.parametrize(
    "notice",
    [
        "Page not found",
        "Sorry, this page isn't available",
        "Oops! That page can’t be found.",
        "Sorry, we couldn't find that page",
        "This product is no longer available",
        "Die Seite wurde leider nicht gefunden",
        "Cette page n’existe pas",
        "Página no encontrada",
        "Página não encontrada",
        "Pagina niet gevonden",
        "Sidan kunde inte hittas",
        "Sivua ei löytynyt",
        "Nie znaleziono strony",
        "Az oldal nem található",
        "Sayfa bulunamadı",
        "Страница не найдена",
        "الصفحة غير موجودة",
        "お探しのページは見つかりませんでした",
        "抱歉，您访问的页面不存在",
        "페이지를 찾을 수 없습니다",
    ],
)
def test_a_notice_is_recognised_as_the_title_or_as_the_heading(notice):
    rest = f"<p>{prose('rest', 15)}</p><p>{links('/', '/contact')}</p>"
    assert kind(f"{notice} | Acme", rest) == "not-found"
    assert kind("Acme", f"<h1>{notice}</h1>{rest}") == "not-found"


@pytest.mark.parametrize(
    ("title", "body", "path"),
    [
        ("Acme", "<h1>Oops!</h1><p>The page you are looking for doesn't exist.</p>", "/a"),
        ("Acme", "<p>The requested URL /a was not found on this server.</p>", "/a"),
        ("Acme - Page not found", "<h1>Acme</h1><p>Try the search.</p>", "/a"),
        ("404", "<h1>404</h1><p>Sorry, this page does not exist.</p>", "/404.html"),
        ("Page not found", "<h1>Page not found</h1>", "/page-not-found"),
        ("404", '<h1>404</h1><p><a href="/">Take me to the shop</a></p>', "/a"),
        ("Error 404: Not Found", "<p>Check the address, or go back home.</p>", "/a"),
        ("File not found", "<p>The requested file was not found.</p>", "/a"),
        ("Object not found!", "<p>The requested URL was not found on this server.</p>", "/a"),
        ("Job not found", "<p>This job no longer exists.</p>", "/a"),
        ("Acme", "<h1>Lost?</h1><p>The page you are looking for does not exist.</p>", "/a"),
    ],
)
def test_other_shapes_of_a_notice(title, body, path):
    assert kind(title, body, path) == "not-found"


@pytest.mark.parametrize(
    ("title", "text", "path"),
    [
        ("How to fix 404 Not Found", "Check the link.", "/help/12"),
        ("Page not found", prose("article", 120), "/help/12"),
        ("404 Not Found", "A status that a server sends for an unknown address.", "/status/404"),
        ("Page not found", "Visitors see this after you rename a post.", "/faq/page-not-found"),
        ("What visitors see", "The page was not found.", "/help/12"),
        ("Command not found", "Add the folder to PATH.", "/help/12"),
        ("404 Not Found", "The server cannot find the requested resource.", "/status/404"),
        ("Page not found", "</p><p>".join(prose(f"step{n}", 6) for n in range(40)), "/help/12"),
        ("Product not found", "The barcode is missing from your catalogue.", "/help/12"),
        ("I can't find my TV", "Sorry to hear that. Check the network.", "/help/12"),
        ("IP not found", "Restart the router.", "/help/12"),
        ("Error 404", "The washer shows 404 when its pump is blocked.", "/kb/77"),
        ("404", "Bus to the airport, every 20 minutes.", "/routes/airport"),
        ("Not Found", "The new album is out on 3 May.", "/releases/12"),
        ("Blue kettle", "Sorry, this product is no longer available.", "/products/12"),
        ("Room 404", "On the fourth floor.", "/rooms/12"),
        ("XR 404", "A small valve.", "/products/12"),
        ("About | 404", "We are a band.", "/about"),
        ("Lost and found", "Ask at the desk.", "/desk"),
    ],
)
def test_a_page_about_something_missing_is_a_page(title, text, path):
    assert kind(title, f"<h1>{title.split(' | ')[0]}</h1><p>{text}</p>", path) == ""


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Log in", f"<main><h1>Log in</h1>{FORM}</main>"),
        ("Acme", FORM),
        ("Mewngofnodi", "<h1>Mewngofnodi</h1>" + FORM.replace("method", 'action="/login" method')),
        ("Welcome back", f"<h1>Welcome back</h1><p>Please enter your details.</p>{LOG_IN}"),
        ("Members", f"<main><h1>Members</h1><p>For members only.</p><div>{LOG_IN}</div></main>"),
        ("Account", f"<h1>Account</h1><h2>Login</h2>{LOG_IN}<p>Lost your password?</p>"),
        ("Staff", f"<h1>Staff</h1>{NEW.replace('Go', 'Sign in')}"),
        ("Anmelden | Acme", f"<main><p>{prose('terms', 70)}</p>{FORM}</main>"),
        ("Minutes", f"<h1>Minutes</h1><p>Please sign in to read this.</p>{FORM}"),
        ("Log in", f'<div class="has-sidebar"><h1>Log in</h1><p>Welcome.</p>{FORM}</div>'),
        ("Sign in", '<form><input autocomplete="username"><button>Next</button></form>'),
        ("App", '<h1>ログイン</h1><div><input type="password"><button>OK</button></div>'),
    ],
)
def test_a_login_form_is_recognised(title, body):
    assert kind(title, body) == "login"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Hours", f"<main>{HOURS}</main><aside><h2>Log in</h2>{FORM}</aside>"),
        ("Hours", f'<div id="sidebar"><p>Log in here.</p>{FORM}</div><div>{HOURS}</div>'),
        ("Hours", f"<table><tr><td><h3>Log in</h3>{FORM}</td><td>{HOURS}</td></tr></table>"),
        ("Hours", f'<form><input name="__VIEWSTATE">{HOURS}<p>{FORM[20:-7]}</p></form>'),
        ("Hours", f"<div>{HOURS}</div><div>{LOG_IN}</div>"),
        ("Hours", f"{LOG_IN}{HOURS}"),
        ("Sign up or log in", f"<h1>Create your account</h1>{NEW}"),
        ("Register", f'<h1>Register</h1>{FORM}<p>Have an account? <a href="/in">Log in</a></p>'),
        ("Password strength checker", f"<h1>Password strength checker</h1>{FORM}"),
        ("Gallery", f'<header>{FORM}</header><h1>Gallery</h1><img src="a.png">'),
        ("A thread", f'<div id="app"></div><div style="display: none">{FORM}</div>'),
        ("Logging in", f"<h1>Log in</h1><p>{prose('help', 200)}</p>{FORM}"),
        ("How to log in", f"<h1>How to log in</h1><p>Use your card.</p><aside>{FORM}</aside>"),
        ("Login form", f"<h1>Login form</h1>{FORM}<pre>&lt;form&gt;</pre>"),
        ("Join", "<h1>Join</h1>" + FORM.replace("<button>", '<input type="password"><button>')),
    ],
)
def test_a_page_that_has_a_login_box_is_a_page(title, body):
    assert kind(title, body) == ""


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.text(st.characters(exclude_characters="<\0", codec="utf-8"), max_size=60))
def test_no_title_costs_a_page_with_text_of_its_own(title):
    assert kind(title, f"<h1>{title}</h1><p>{prose('own', 200)}</p>{FORM}") == ""
