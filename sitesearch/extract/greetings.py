"""Recognise the short texts that a site adds to any page for whoever is logged in."""

import re
from collections.abc import Sequence

MAX_LENGTH = 120  # characters

_HELLO = (
    r"welcome(?: back)?|hello(?: again)?|hi|hey|howdy|good (?:morning|afternoon|evening|day)"
    r"|hallo|guten (?:morgen|tag|abend)|(?:herzlich )?willkommen(?: zurück)?|bonjour|salut"
    r"|bienvenue?|hola|bienvenid[oa]|ol[aá]|bem.vind[oa]|ciao|benvenut[oa]|welkom(?: terug)?|hej"
    r"|witaj|привет|здравствуйте|добро пожаловать|ようこそ|こんにちは|欢迎(?:回来)?|[你您]好"
)
_LOGGED_IN = (
    r"(?:you are |you're )?(?:currently )?(?:logged|signed) (?:in|on)(?: as)?"
    r"|(?:angemeldet|eingeloggt) als|connectée? en tant que|conectado como|ingelogd als"
)
_NAME = r"(?!(?:to|in|at|bei|zu[mr]?|à|a|sur|op)\b)(?:[^\s,!]*[^\s,!.]|\w\.)"
_GREETING = re.compile(
    rf"(?i)\W*(?:{_HELLO}|{_LOGGED_IN})(?:[\s,:，、]+{_NAME}(?: {_NAME}){{0,3}})?\W*"
    r"(?:you have (?:\d+|no)(?: \w+){1,3}\W*)?"
)
_FORM_LABEL = re.compile(
    r"(?i)\W*(?:(?:(?:leave|add|write|post|submit) (?:an? |your )?|your )"
    r"(?:reply|comment|review|answer|message|rating)|schreibe einen kommentar|kommentar schreiben"
    r"|laisser un commentaire|deja un comentario|lascia un commento|deixe um comentário"
    r"|geef een reactie|required fields are marked)\W*"
)
_CONTROL = re.compile(
    r"(?i)\W*(?:edit|delete|reply|quote|report|bearbeiten|modifier|editar|modifica|bewerken)"
    r"(?: (?:this|your|my))?(?: (?:page|post|entry|article|comment|section|source|profile))?\W*"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def is_for_any_member(text: str, account_names: Sequence[str]) -> bool:
    """Whether a block is a greeting or a label of a form, such as "Leave a reply"."""
    if len(text) > MAX_LENGTH:
        return False
    return bool(_GREETING.fullmatch(text)) or all(
        _GREETING.fullmatch(sentence)
        or _FORM_LABEL.fullmatch(sentence)
        or is_control(sentence)
        or any(_addresses(sentence, name) for name in account_names)
        for sentence in _SENTENCE_END.split(text)
    )


def is_control(text: str) -> bool:
    """Whether a link's text, such as "Edit this page", offers to do something with the page."""
    return bool(_CONTROL.fullmatch(text))


def _addresses(sentence: str, name: str) -> bool:
    """Whether the name stands apart, as in "Good to see you, Jane", and is not a mere word."""
    return bool(re.fullmatch(rf"(?i)(?:.{{0,30}}[,:] |\W*){re.escape(name)}\W*", sentence))
