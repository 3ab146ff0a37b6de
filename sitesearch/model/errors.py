"""The errors that a user can act on, each with a code. Any other exception is a bug."""

from enum import StrEnum


class ErrorCode(StrEnum):
    """The kind of a problem. Programs decide by the code, and never by a message's wording.

    The catalog stores these values, so none may be renamed without a migration.
    """

    OTHER = "other"
    CONFIG = "config"
    CATALOG = "catalog"
    BAD_REQUEST = "bad-request"
    CONFLICT = "conflict"  # it exists already, or its present state forbids the change
    UNREADABLE = "unreadable"
    ENGINE_UNAVAILABLE = "engine-unavailable"
    ENGINE_REFUSED = "engine-refused"
    WRONG_INDEX = "wrong-index"

    # Why a run did not succeed
    ALREADY_CRAWLING = "already-crawling"
    RETRY_AFTER = "retry-after"  # the site asked the crawler to stay away for a long time
    LOGIN_FAILED = "login-failed"  # the login could not be completed, as when its server is down
    LOGIN_REFUSED = "login-refused"  # the site does not accept the credentials
    ROBOTS_TXT_FAILED = "robots-txt-failed"
    NO_HTTPS = "no-https"  # a new site cannot be reached by https, and may serve plain http
    START_PAGE_FAILED = "start-page-failed"
    PAGES_FAILED = "pages-failed"  # most of the site's pages could not be fetched
    CHANGES_HELD = "changes-held"
    CHANGES_PENDING = "changes-pending"  # changes are in the catalog, but not yet in the index
    NOTHING_INDEXED = "nothing-indexed"
    COMPONENT_FAILED = "component-failed"  # a Scrapy component raised an exception
    LIMIT_REACHED = "limit-reached"  # the run's time, or one of Scrapy's CLOSESPIDER limits
    STOP_REQUESTED = "stop-requested"

    # Why a job did not run to its end
    JOB_LOST = "job-lost"
    JOB_FAILED = "job-failed"  # its process ended without recording a run, or with a traceback
    NO_NODE = "no-node"
    QUEUE_FULL = "queue-full"


class SitesearchError(Exception):
    """An error whose message names the cause and the remedy. It is shown with no traceback."""

    code = ErrorCode.OTHER

    def __init__(self, message: str = "", code: ErrorCode | None = None) -> None:
        """If `code` is given, it replaces the class's own code."""
        super().__init__(message)
        self.code = code or self.code


class ConfigError(SitesearchError):
    """A setting, an argument or an environment variable is wrong."""

    code = ErrorCode.CONFIG


class Conflict(ConfigError):
    """A request is valid, but does not fit what the catalog holds now."""

    code = ErrorCode.CONFLICT


class CatalogError(SitesearchError):
    """The catalog cannot be read or written."""

    code = ErrorCode.CATALOG


class EngineUnavailable(SitesearchError):
    """The search engine is unreachable or overloaded. Trying later may work."""

    code = ErrorCode.ENGINE_UNAVAILABLE


class EngineRefused(SitesearchError):
    """The search engine refuses our login, certificate or request. Trying later will not help."""

    code = ErrorCode.ENGINE_REFUSED


class WrongIndex(EngineRefused):
    """The index is not the one that the catalog was written to, or is another installation's."""

    code = ErrorCode.WRONG_INDEX


class Unreadable(SitesearchError):
    """A page, file, sitemap or feed is broken, encrypted or not what it claims to be."""

    code = ErrorCode.UNREADABLE
