"""The receivers of alerts, reached through Apprise. No error names a receiver by its URL."""

import logging
import re

import apprise

from sitesearch.alerts.wording import Message
from sitesearch.config.environment import ALERTS
from sitesearch.model.errors import ConfigError, SitesearchError

TIMEOUT_SECONDS = 30
# Without these, messages carry Apprise's name, and a picture that is loaded from its repository.
_ASSET = apprise.AppriseAsset(
    app_id="sitesearch", app_desc="sitesearch", app_url="", image_url_mask="", image_url_logo=""
)
_STATUS = re.compile(r"error=(\d{3})\b")

# What these libraries log may quote a receiver's URL, or the server's answer, which may repeat it.
for _name in ("apprise", "urllib3"):
    logging.getLogger(_name).propagate = False


class NotDelivered(SitesearchError):
    """A receiver did not take a message."""


class Receiver:
    """One of the URLs in SITESEARCH_ALERTS. `number` is its place among them, from 1."""

    def __init__(self, number: int, url: str) -> None:
        """Raises ConfigError if Apprise cannot use the URL."""
        scheme = url.partition("://")[0].lower()
        self.name = f"Receiver {number} ({scheme})"
        self._apprise = apprise.Apprise(asset=_ASSET)
        if not self._apprise.add([url]):
            if scheme in ("http", "https"):
                ours = scheme.replace("http", "json")
                remedy = f"For a webhook of your own, write {ours}:// in the place of {scheme}://."
            else:
                remedy = (
                    "Check its scheme and its parts against Apprise's documentation, and "
                    "percent-encode any / ? # or @ in a password."
                )
            raise ConfigError(f"{self.name} in {ALERTS} is not a URL that Apprise knows. {remedy}")

    def send(self, message: Message) -> None:
        """Raises NotDelivered unless the receiver takes the message."""
        kind = apprise.NotifyType.FAILURE if message.is_trouble else apprise.NotifyType.SUCCESS
        with self._apprise.notify(
            message.body,
            message.title,
            kind,
            body_format=apprise.NotifyFormat.TEXT,  # so that Apprise escapes it for other formats
            timeout=TIMEOUT_SECONDS,
        ) as result:
            if result:
                return
            status = _STATUS.search(" ".join(entry.message for entry in result.logs()))
        cause = f"answered {status[1]}" if status else "did not answer, or refused the message"
        raise NotDelivered(
            f"{self.name} {cause}. Check that it is up, and its address and login in {ALERTS}. "
            "If only a proxy can reach it, set SITESEARCH_SERVICE_PROXY."
        )
