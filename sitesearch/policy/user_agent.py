"""The User-Agent, signed for one site."""

from sitesearch.config.secret import derive
from sitesearch.policy.robots import PRODUCT_TOKEN
from sitesearch.policy.scope import authority

PUBLIC_USER_AGENT = f"Mozilla/5.0 (compatible; {PRODUCT_TOKEN}/1.0)"


def token(secret: str, url: str, generation: int = 0) -> str:
    """Stable for a host and port, and useless on any other. A new generation revokes it."""
    return derive(secret, f"user-agent {authority(url)} {generation}").hex()[:32]


def signed_user_agent(site_token: str, user_agent: str = PUBLIC_USER_AGENT) -> str:
    """A User-Agent that ends with the site's token, in brackets."""
    opening = f"{user_agent[:-1]}; " if user_agent.endswith(")") else f"{user_agent} ("
    return f"{opening}UID/{site_token})".lstrip()
