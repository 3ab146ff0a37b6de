"""The words by which addresses and links name an action, as parts of regular expressions.

They match words in lower case that are joined by single spaces.
"""

import re

CLEAR_LOG_OUT = (
    r"(?:log|sign) ?(?:me )?out|log ?off|end ?session|abmelden|ausloggen|uitloggen|afmelden"
    r"|(?:se |me )?d[eé]connect(?:er|ion)|deconectare|d[eé]connexion|cerrar ?(?:la )?sesi[oó]n"
    r"|(?:terminar|encerrar) ?sess[aã]o|disconnetti|logg?a? ?ut|log ud|wyloguj(?: się)?"
    r"|kirjaudu ulos|odhl[aá]si[tť](?: s[ea])?|kijelentkez[eé]s|[cç][ıi]k[ıi][sş] yap"
    r"|oturumu kapat|выйти|вийти|تسجيل الخروج|ログアウト|サインアウト|退出登录|注销|登出|로그아웃"
)
# These have everyday meanings too.
VAGUE_LOG_OUT = (
    r"sign ?(?:me )?off|abmeldung|salir|sair|desconectar|esci|odhl[aá][sš]en[ií]|[cç][ıi]k[ıi][sş]"
    r"|выход|退出"
)
LOG_OUT = f"{CLEAR_LOG_OUT}|{VAGUE_LOG_OUT}"
# What may follow, as in "Sign out of your account".
AFTER_LOG_OUT = r"now|here|everywhere|(?:all|of|from|as|von|als|de|del|da|из)(?: \w+){1,3}"
END_SESSION = r"end|close|kill|terminate|destroy"

CLEAR_LOG_IN = r"(?:log|sign) ?(?:in|on)|inloggen|iniciar ?sesi[oó]n"
VAGUE_LOG_IN = r"sso|anmelden|connexion"

DELETE = (
    r"delete|destroy|remove|l[oö]e?schen|entfernen|supprimer|eliminar?|borrar|excluir|apagar"
    r"|rimuovi|verwijderen|usu[nń]|smazat|удалить|видалити|削除|删除|刪除|삭제"
)
CLEAR_ACT = (
    rf"{DELETE}|untrash|revoke|deactivate|disable|cancel|unsubscribe|(?:un)?approve|unpublish"
    r"|unfollow|unwatch|(?:up|down)vote|unlike|mark (?:all )?(?:as )?(?:un)?read"
    r"|add to (?:cart|basket|wishlist)|impersonate|switch user"
)
# These are also names and nouns, and act only on something that the address names.
VAGUE_ACT = r"del|erase|purge|trash|reject|toggle"
ACT = f"{CLEAR_ACT}|{VAGUE_ACT}"
# These are common in the paths of pages. They act after an id, or in a parameter like "action".
COMMANDS = (
    r"edit|add|new|create|save|update|reset|clear|empty|publish|archive|close|lock|unlock|move"
    r"|watch|subscribe|follow|like|vote|accept|decline|ban|block|activate|enable|restore|revert"
    r"|rollback|spam|duplicate|clone|join|leave|send|rsvp"
)

ACCOUNTS = r"(?:account|user|member|customer|profile|session)s?|auth"
# What stands beside the verb in the name of a route.
OBJECTS = (
    rf"{ACCOUNTS}|(?:post|page|item|entry|record|row|comment|file|message|order|product|photo|image"
    r"|attachment|task|event|booking|subscription|key|token|note|cart|cache)s?"
    r"|wp|admin|sso|saml|oidc|cas|do|all|now|me|confirm"
)

_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")


def words_of(text: str) -> str:
    """Return a text or a name such as "signOut" in the form that the patterns match."""
    return " ".join(_WORD.findall(text)).lower()
