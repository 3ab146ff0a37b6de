"""The crawler's user agent, and the token in it by which a site recognises the crawler."""

from sitesearch.config.secret import derive
from sitesearch.policy.robots import PRODUCT_TOKEN
from sitesearch.policy.scope import authority

PUBLIC_USER_AGENT = f"Mozilla/5.0 (compatible; {PRODUCT_TOKEN}/1.0)"


def token(secret: str, url: str, generation: int = 0) -> str:
    """Derive the token for the URL's host and port.

    The token is stable, and useless on any other host. Raising `generation` revokes it.
    """
    return derive(secret, f"user-agent {authority(url)} {generation}").hex()[:32]


def signed_user_agent(site_token: str, user_agent: str = PUBLIC_USER_AGENT) -> str:
    """Return the user agent with the site's token at its end, in brackets."""
    opening = f"{user_agent[:-1]}; " if user_agent.endswith(")") else f"{user_agent} ("
    return f"{opening}UID/{site_token})".lstrip()
