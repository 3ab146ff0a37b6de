"""The routes for keys, signed User-Agents, and the code that holds a search key."""

from typing import Literal

from msgspec import Struct

from sitesearch.admin import keys
from sitesearch.catalog.sites import collections
from sitesearch.web.keyed.call import Call
from sitesearch.web.keyed.inputs import Input
from sitesearch.web.keyed.router import admin_router
from sitesearch.web.pings.snippet import ping_snippet
from sitesearch.web.widget.embed import embed_code, search_page_url

router = admin_router("Keys")

_ROTATIONS = {
    "search": keys.rotate_search_key,
    "write": keys.rotate_write_key,
    "signing": keys.rotate_signing_secret,
}


class Keys(Struct, frozen=True):
    search: str
    write: str
    signing: str


class Rotation(Input):
    kind: Literal["search", "write", "signing"]


class AdminKey(Struct, frozen=True):
    admin: str


class UserAgent(Struct, frozen=True):
    user_agent: str


class EmbedCode(Struct, frozen=True):
    """What to paste into a site. It has the address of `serve --url`, or else this request's."""

    search_box: str
    inline_search_box: str
    search_page: str
    ping_snippet: str


@router.route("GET", "/collections/{collection}/keys")
def get_keys(call: Call) -> Keys:
    """Show a collection's search key, write key and signing secret."""
    return _keys(call)


@router.route("POST", "/collections/{collection}/keys/rotate")
def rotate_key(call: Call, body: Rotation) -> Keys:
    """Replace one of them. The old one stops working at once."""
    _ROTATIONS[body.kind](call.catalog, call.collection.name)
    return _keys(call)


@router.route("POST", "/admin-key/rotate")
def rotate_admin_key(call: Call) -> AdminKey:
    """Replace the admin key. The old one stops working, and every login to the console ends."""
    return AdminKey(keys.rotate_admin_key(call.catalog))


@router.route("GET", "/collections/{collection}/embed-code")
def get_embed_code(call: Call) -> EmbedCode:
    """Show the code for the search box and for instant indexing."""
    url, key = call.service.public_url or str(call.request.base_url), call.collection.search_key
    return EmbedCode(
        embed_code(url, key),
        embed_code(url, key, inline=True),
        search_page_url(url, key),
        ping_snippet(url, key),
    )


@router.route("POST", "/sites/{site_id}/user-agent")
def show_user_agent(call: Call) -> UserAgent:
    """Show the host's signed User-Agent. From now on, crawls check which pages are public."""
    return UserAgent(keys.user_agent(call.catalog, call.site.settings.url))


@router.route("POST", "/sites/{site_id}/user-agent/rotate")
def rotate_user_agent(call: Call) -> UserAgent:
    """Revoke the host's signed User-Agent, and show the new one."""
    return UserAgent(keys.rotate_user_agent(call.catalog, call.site.settings.url))


def _keys(call: Call) -> Keys:
    catalog, name = call.catalog, call.collection.name
    search_key = collections.require(catalog, name).search_key
    return Keys(search_key, keys.write_key(catalog, name), keys.signing_secret(catalog, name))
