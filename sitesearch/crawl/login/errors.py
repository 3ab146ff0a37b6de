"""The ways in which logging in fails. Each message gives the cause, and never a credential."""

from sitesearch.model.errors import ErrorCode, SitesearchError

IF_CLOSED_FOR_GOOD = "If such pages are gone, or are not for the crawler, add them to deny."


class LoginFailed(SitesearchError):
    """The login could not be completed, and the site has not judged the credentials."""

    code = ErrorCode.LOGIN_FAILED


class LoginRefused(SitesearchError):
    """The site does not accept the credentials. Trying them again could lock the account."""

    code = ErrorCode.LOGIN_REFUSED


class NeedsBrowser(LoginFailed):
    """The login page has no form that works without its scripts."""


def shown(url: str) -> str:
    """The URL without its query and parameters, which may hold a ticket or a session id."""
    return url.partition("?")[0].partition(";")[0].partition("#")[0][:300]


def opens_nothing(url: str) -> str:
    return f"{shown(url)} answers as it would to a visitor, and the credentials open no other page."


def unnamed_host(url: str) -> LoginFailed:
    origin = "/".join(url.split("/")[:3])
    return LoginFailed(
        f"The login leads to {origin}, and credentials go only to hosts that you name. If that is "
        f'your single sign-on host, add hosts = ["{origin}"] to the login setting.'
    )
