"""URL normalisation, which gives each web address one spelling, and the resolution of links."""

import re
from functools import lru_cache
from urllib.parse import quote, urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_]([a-z0-9_.-]*[a-z0-9_])?|[0-9a-f:.]+")
_KEPT = "%/:@!$&'()*+,;=?[]"  # the punctuation that a request need not escape
_SPACE_AND_CONTROLS = "".join(map(chr, range(0x21)))
# The lookahead passes over the commonest escapes that are normal already.
_ESCAPE = re.compile("%(?![89A-F][0-9A-F]|2[0-9A-CF]|3[A-F])([0-9A-Fa-f]{2})?")
_UNRESERVED = re.compile("[A-Za-z0-9._~-]")
_SCHEME = re.compile("[A-Za-z][A-Za-z0-9+.-]*:")
# Most addresses match one of these two patterns, which spares them the slow, general steps.
_NORMAL_ORIGIN = r"https?://[a-z0-9]++(?:[.-][a-z0-9]++)*+(?::[1-5][0-9]{4}|:[1-9][0-9]{3})?"
_NORMAL_BUT_FOR_DOTS = re.compile(rf"({_NORMAL_ORIGIN})(/[A-Za-z0-9_.~/-]*+)?")
_NEEDS_NO_ESCAPES = re.compile(rf"({_NORMAL_ORIGIN})(/[A-Za-z0-9_.~{re.escape(_KEPT)}-]*+)?")
_ROUTE_MARKS = ("/", "!/")
_SESSION_IN_PATH = re.compile(
    r"(?i);(jsessionid|phpsessid|sessionid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)"
)
_TRACKING_OR_SESSION_PARAMETER = re.compile(
    r"(?i)(utm_\w+|[gd]clid|gclsrc|[gw]braid|gad_source|fbclid|msclkid|yclid|twclid|ttclid|igshid"
    r"|srsltid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|__hs\w+|mkt_tok|(pk|mtm)_(campaign|kwd|source|medium)"
    r"|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(=|$)"
    # These names can also select content, as in ?sid=12, so only a long random value counts as a
    # session id.
    r"|(sid|session_?id)=(?=.*\d)(?=.*[a-z])[\w-]{16,}$"
)


def normalise(url: str) -> str | None:
    """Return `url` in its normal form, or None unless it is a valid http(s) URL.

    The normal form has no fragment, session id or tracking parameters. The query keeps its order,
    because servers redirect to the order that they want.
    """
    if simple := _NORMAL_BUT_FOR_DOTS.fullmatch(url):
        return simple[1] + _remove_dot_segments(simple[2] or "/")
    if (given := as_given(url)) is None:
        return None
    address, _, query = given.partition("?")
    kept = [
        part for part in query.split("&") if part and not _TRACKING_OR_SESSION_PARAMETER.match(part)
    ]
    origin, path = split(address)
    path = _remove_dot_segments(_SESSION_IN_PATH.sub("", _ESCAPE.sub(_normalise_escape, path)))
    return origin + path + ("?" + _ESCAPE.sub(_normalise_escape, "&".join(kept)) if kept else "")


def normalise_page(url: str) -> str | None:
    """Return what `normalise` does, followed by the URL's route if it has one."""
    return (document := normalise(url)) and document + route_of(url)


def route_of(reference: str) -> str:
    """Return the normal form of a fragment such as "#/guide" or "#!/guide", or else "".

    An app that is routed by the fragment shows another page for each route. The route "#/" is the
    app's own address, and a second "#" starts an anchor.
    """
    fragment = reference.partition("#")[2]
    if not fragment.startswith(_ROUTE_MARKS):
        return ""
    mark, _, rest = fragment.partition("/")
    route = split(normalise(f"http://host/{rest}") or "")[1]
    return "" if route == "/" else f"#{mark}{route}"


def without_route(url: str) -> str:
    """Return the address of the document that the server sends for `url`."""
    return url.partition("#")[0]


def route_as_path(url: str) -> str:
    """Spell a route as a path under its app's folder: /docs/#/guide gives /docs/guide."""
    document, mark, route = url.partition("#")
    if not mark:
        return url
    return document.partition("?")[0].rpartition("/")[0] + route.removeprefix("!")


def as_given(url: str) -> str | None:
    """Return `url` with only the changes that an HTTP request needs.

    Unlike `normalise`, this keeps session ids, tracking parameters and the spelling of escapes.
    Returns None unless `url` is a valid http(s) URL.
    """
    if simple := _NEEDS_NO_ESCAPES.fullmatch(url):
        path, _, query = (simple[2] or "/").partition("?")
        return _assemble(simple[1], path, query)
    if (scheme := _SCHEME.match(url)) and scheme[0][:-1].lower() not in _DEFAULT_PORTS:
        return None  # such as "mailto:"
    try:
        parts = urlsplit(url.strip(_SPACE_AND_CONTROLS))
        host, port = (parts.hostname or "").rstrip("."), parts.port
        host = host if host.isascii() else _punycode(host)
        path, query = quote(parts.path, _KEPT), quote(parts.query, _KEPT)
    except ValueError:  # this includes UnicodeError and IDNA errors
        return None
    if parts.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host):
        return None
    host = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host += f":{port}"
    return _assemble(f"{parts.scheme}://{host}", path, query)


def join(base: str, reference: str) -> str | None:
    """Make `reference` absolute as a browser would, without normalising it."""
    return as_given(_absolute(base, reference))


def resolve(base: str, reference: str) -> str | None:
    """Return the normalised target of a link on the page at `base`."""
    return _normalise_cached(_absolute(base, reference))


def folder_of(url: str) -> str:
    """Return an absolute URL as far as the last "/" of its path."""
    return _starting_points(url)[1]


def with_http(url: str) -> str:
    """Return the same address with the scheme http."""
    return f"http:{url.partition(':')[2]}"


def split(url: str) -> tuple[str, str]:
    """Split an absolute URL into its origin, and its path with the query."""
    at = url.find("/", 8)
    return (url, "/") if at < 0 else (url[:at], url[at:])


_normalise_cached = lru_cache(maxsize=20_000)(normalise)


def _assemble(origin: str, path: str, query: str) -> str:
    return f"{origin}{_remove_dot_segments(path)}{'?' if query else ''}{query}"


def _absolute(base: str, reference: str) -> str:
    """Join a reference to its base URL.

    This replaces urljoin, which drops empty segments and a lone ";", and is ten times slower.
    """
    reference = reference.partition("#")[0].strip(_SPACE_AND_CONTROLS)
    if "\\" in reference:
        path, mark, query = reference.partition("?")
        reference = path.replace("\\", "/") + mark + query
    if ":" in reference and _SCHEME.match(reference):
        return reference
    if reference.startswith("//"):
        return base[: base.find(":") + 1] + reference
    if not reference:
        return without_route(base)
    origin, folder, document = _starting_points(base)
    if reference[0] == "/":
        return origin + reference
    return (document if reference[0] == "?" else folder) + reference


@lru_cache(maxsize=8)  # a page's links are resolved one after the other
def _starting_points(base: str) -> tuple[str, str, str]:
    """Return the URL as far as its origin, as far as its folder, and as far as its query."""
    origin, path = split(base.partition("#")[0].partition("?")[0])
    return origin, origin + path[: path.rfind("/") + 1], origin + path


def _punycode(host: str) -> str:
    import idna

    return idna.encode(host, uts46=True).decode()


def _normalise_escape(escape: re.Match[str]) -> str:
    """Decode a needless percent-escape, put any other in upper case, and escape a lone "%"."""
    if escape[1] is None:
        return "%25"
    character = chr(int(escape[1], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def _remove_dot_segments(path: str) -> str:
    if "/." not in path and "/%2" not in path:
        return path or "/"
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        # Browsers and servers read %2e as a dot, so "%2e%2e" must not slip past a path rule.
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if dots in (".", "..") else kept)
