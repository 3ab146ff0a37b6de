"""Signed tokens, by which a site's own back end says which groups a visitor is in.

A token is a JSON Web Token, signed with HS256 under the collection's signing secret.
"""

import time
from collections.abc import Sequence

import msgspec

from sitesearch.model.access import Visitor
from sitesearch.model.errors import SitesearchError
from sitesearch.model.query import BadRequest, SearchRequest
from sitesearch.search.parameters import parse_filters

MAX_TOKEN_LENGTH = 16_000
MAX_FILTERED_FIELDS = 10

_ALGORITHM = "HS256"
# Many libraries add these claims unasked, and a back end's clock may run ahead of ours.
_UNCHECKED_CLAIMS = ("aud", "iat", "sub", "jti")


class BadToken(SitesearchError):
    """A token is malformed, wrongly signed or out of date."""


class WrongSignature(BadToken):
    """A token was not signed with this secret."""


class _Claims(msgspec.Struct):
    groups: list[str | int] | str = []
    filter: list[str] | str = []


def make_token(secret: str, groups: Sequence[str], filters: Sequence[str], seconds: float) -> str:
    """Sign a token that lasts for so many seconds."""
    import jwt

    claims = {"exp": round(time.time() + seconds), "groups": groups}
    token = jwt.encode(claims | ({"filter": filters} if filters else {}), secret, _ALGORITHM)
    read_token(secret, token)
    return token


def read_token(secret: str, token: str) -> Visitor:
    """Verify a token, and return what its holder may read. Raises BadToken with the cause."""
    import jwt

    if len(token) > MAX_TOKEN_LENGTH:
        raise BadToken(f"The token is over {MAX_TOKEN_LENGTH:,} characters. Give it fewer groups.")
    options = {"require": ["exp"], **{f"verify_{claim}": False for claim in _UNCHECKED_CLAIMS}}
    try:
        payload = jwt.decode(token.encode(errors="replace"), secret, [_ALGORITHM], options)  # type: ignore[arg-type]
        claims = msgspec.convert(payload, _Claims)
        request = SearchRequest(filters=parse_filters(_as_list(claims.filter)))
    except jwt.ExpiredSignatureError:
        raise BadToken("The token has expired. Get a new one from the site.") from None
    except jwt.InvalidSignatureError:
        raise WrongSignature(
            "The token's signature is wrong. Sign it with the signing secret of this key's "
            "collection, which `sitesearch keys` prints."
        ) from None
    except (jwt.PyJWTError, msgspec.ValidationError, RecursionError) as error:
        raise BadToken(
            f"The token cannot be used: {str(error)[:200].rstrip('.')}. Make a JSON Web Token with "
            f"{_ALGORITHM}, and give it the claims exp and groups."
        ) from None
    except BadRequest as error:
        raise BadToken(f"The token's filter cannot be used. {error}") from None
    if len(request.filters) > MAX_FILTERED_FIELDS:
        raise BadToken(
            f"The token's filter is on too many fields. Use {MAX_FILTERED_FIELDS} or fewer."
        )
    return Visitor(frozenset(_as_list(claims.groups)), request.filters)


def _as_list(claim: Sequence[str | int] | str) -> list[str]:
    return [claim] if isinstance(claim, str) else [*map(str, claim)]
