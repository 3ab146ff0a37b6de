"""Rewording a message for the console, where a button stands for a command and a label for a key.

The layers below word each message once, for the terminal and the configuration file. This changes
only what is displayed.
"""

import re
from functools import cache

from sitesearch.web.console.form_fields import fields_of, find_field, forms

# A pattern for each command or phrase that a message can hold, and what stands for it here.
_PHRASES = {
    r"run: sitesearch update .*": "press “Index page”.",
    r"with: sitesearch update .*": "with “Index page”.",
    r"run: sitesearch confirm .*": "confirm it from the site's overview.",
    r"with: sitesearch diagnose .*": "under “Diagnose”.",
    r"what `sitesearch user-agent [^`]*` prints": "the signed User-Agent from “Keys”",
    r"(?<=only plain http), run: sitesearch crawl .*": ", give it an http address.",
    r"See them with: sitesearch sites\. Add one with: .*": "Add its site under “Sites”.",
    r", run: sitesearch crawl .* --collection .*": ", change the site's “Collection”.",
    r": sitesearch crawl .*": " under “Sites”.",
    r"run `sitesearch crawl`": "press “Recrawl”",
    r" List them with: sitesearch tuning show": "",
    r"Download it with: sitesearch embed": "The service downloads it in the background.",
    r"or run: sitesearch embed": "or wait until the service has embedded them again.",
    r"load its text with: sitesearch import FILE": "send its text with the write key from “Keys”.",
    r"with -a auth=NAME": "under “Basic auth”, on the site's “Access” tab",
    r"Name one with -a \w+=URL": "Name one under “Settings”",
    r"with the login, (oauth, )?auth, headers or cookies setting": "under “Access”",
    r'add hosts = \["([^"]*)"\] to the login setting': r"add \1 to “Single sign-on hosts”",
    r"that rule in the site's settings": "that rule under “Path rules”",
    r"the include and exclude settings": "“Index only” and “Leave out”",
    r"\brender or render_never\b": "“Run JavaScript” or “Never render”",
    r"\bdeny (?=rules?\b)": "“Never fetch” ",
    r"\ballow (?=rules?\b)": "“Only fetch” ",
    r"\bnoindex (?=rules?\b)": "“Follow, but do not index” ",
    r'\bthe groups rule (?=")': "the “Pages for certain groups” pattern ",
    r'(?<=the group "public") in groups': " under “Pages for certain groups”",
    r'set access to "public"': "set “Who may find the pages” to “Anyone, even behind the login”",
    r'The site\'s access is "members"': "“Who may find the pages” is “Members alone”",
    r"within the timeout,": "within “Wait for an answer”,",
    r"^oauth sets (.*) auth or headers": r"OAuth 2 sets \1 “Basic auth” or “Headers”",
    r"such as \{ name = .*? \}": "such as: password = CRAWL_PASSWORD",
}
# Many keys are also plain words, and count as keys only as the subject of a message.
_KEY_AS_SUBJECT = re.compile(r"^[a-z]+(?:\.[\w.\[\]-]+)?(?= (?:is|has|holds|must|names) )", re.M)


def without_commands(message: str) -> str:
    """Put the console's buttons, screens and labels in the place of commands and keys."""
    for phrase, replacement in _PHRASES.items():
        message = re.sub(phrase, replacement, message)
    return _distinctive_keys().sub(_label, _KEY_AS_SUBJECT.sub(_label, message))


@cache
def _distinctive_keys() -> re.Pattern[str]:
    """Matches the keys that are no plain words, except inside an address or a quoted text."""
    keys = (f.key for form in forms() for f in fields_of(form) if not f.key.isalpha())
    return re.compile(rf"(?<![^\s(])(?:{'|'.join(map(re.escape, keys))})(?=[.,;)]*(?:\s|$))")


def _label(key: re.Match[str]) -> str:
    found = find_field(key[0])
    return f"“{found[1].label}”" if found else key[0]
