"""List and delete what a test has made on the search server."""

import urllib.error
import urllib.request


def list_indices(server, prefix):
    with urllib.request.urlopen(f"{server}/_cat/indices/{prefix}*?h=index") as reply:
        return reply.read().decode().split()


def drop_indices(server, prefix):
    """Delete the indices whose names have this prefix, and their search templates."""
    names = list_indices(server, prefix)
    templates = {f"_scripts/{name.rpartition('.v')[0]}" for name in names if ".v" in name}
    for path in [*names, *templates]:
        try:
            urllib.request.urlopen(urllib.request.Request(f"{server}/{path}", method="DELETE"))
        except urllib.error.HTTPError as error:
            if error.code != 404:
                raise
