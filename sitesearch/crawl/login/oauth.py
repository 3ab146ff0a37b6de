"""Getting and renewing an access token by OAuth 2's client credentials grant (RFC 6749, 4.4)."""

import asyncio
import math
import re
import time
from base64 import b64encode
from urllib.parse import quote_plus, urlencode

import msgspec
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.login.attempts import LoginAttempts
from sitesearch.crawl.login.errors import LoginFailed, LoginRefused, shown
from sitesearch.crawl.login.requests import send
from sitesearch.crawl.login.session import Session
from sitesearch.model.site import OAuth
from sitesearch.policy import responses

RENEW_AFTER = 0.8  # the share of its lifetime for which a token is used
_TOKEN = re.compile(r"[\x21-\x7e]+")


class _Answer(msgspec.Struct):
    access_token: str = ""
    expires_in: float | None = None
    error: str = ""


class OAuthClient(Component):
    """Keeps a valid access token in the session."""

    def __init__(self, crawler: Crawler, settings: OAuth, session: Session) -> None:
        super().__init__(crawler)
        self._settings, self._session = settings, session
        self._attempts = LoginAttempts(crawler)
        self._renewing = asyncio.Lock()
        self._renew_at = 0.0
        self._uses_basic: bool | None = None  # how the server takes the secret, once that is known
        self.number = 0  # counts the tokens
        self._has_worked = False  # the site has accepted the present token

    async def ensure_token(self) -> None:
        """Get a token, unless the present one will last. Raises LoginFailed or LoginRefused."""
        async with self._renewing:
            if time.monotonic() >= self._renew_at:
                await self._renew()

    def note_answer(self, number: int, *, is_refused: bool) -> bool:
        """Note how the site took a token. Returns whether a newer one may fare better."""
        if number != self.number:
            return is_refused
        if not is_refused:
            self._has_worked = True
        elif self._has_worked:
            self._renew_at = 0
        return is_refused and self._has_worked

    async def _renew(self) -> None:
        async with self._attempts.one_run_at_a_time():
            self._attempts.check_allowed()
            asked_at = time.monotonic()
            # Every server must take HTTP Basic, but some clients are registered for the body only.
            ways = (True, False) if self._uses_basic is None else (self._uses_basic,)
            for count, uses_basic in enumerate(ways, 1):
                response = await self._ask(uses_basic)
                answer = _read(response)
                if answer.access_token:
                    break
                if count == len(ways) or answer.error in ("invalid_scope", "access_denied"):
                    error = self._explain(response, answer)
                    await self._attempts.note_refusal(str(error), count)
                    raise error
            await self._attempts.note_success()
        self._uses_basic, self._has_worked, self.number = uses_basic, False, self.number + 1
        self._renew_at = asked_at + RENEW_AFTER * (answer.expires_in or math.inf)
        self._session.set_access_token(answer.access_token)
        self.crawler.stats.inc_value("login/tokens")

    async def _ask(self, uses_basic: bool) -> Response:
        settings, (client_id, secret) = self._settings, self._session.client or ("", "")
        values = {**settings.parameters, "grant_type": "client_credentials"}
        values |= {"scope": settings.scope} if settings.scope else {}
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "Accept": "application/json",
        }
        if uses_basic:
            login = f"{quote_plus(client_id)}:{quote_plus(secret)}"
            headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        else:
            values |= {"client_id": client_id, "client_secret": secret}
        body = urlencode(values).encode()
        response = await send(self, settings.token_url, method="POST", headers=headers, body=body)
        answer = _read(response)
        if not (answer.access_token or answer.error or response.status in (400, 401, 403)) or (
            response.status in responses.TRANSIENT
        ):
            raise LoginFailed(
                f"{shown(response.url)} answered {responses.describe(response.status)}, with no "
                "access token. Check oauth.token_url, and that its server is up."
            )
        return response

    def _explain(self, response: Response, answer: _Answer) -> LoginRefused:
        """The server's description is left out, since it may repeat the secret."""
        code = f" ({answer.error})" if re.fullmatch(r"[a-z_]{1,40}", answer.error) else ""
        return LoginRefused(
            f"The OAuth client was refused: {shown(response.url)} answered "
            f"{responses.describe(response.status)}{code}. Check {self._settings.client_id}, "
            f"{self._settings.client_secret} and oauth.scope."
        )


def _read(response: Response) -> _Answer:
    try:
        answer = msgspec.json.decode(response.body, type=_Answer, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return _Answer()
    is_usable = response.status == 200 and _TOKEN.fullmatch(answer.access_token)
    return answer if is_usable else _Answer(error=answer.error)
