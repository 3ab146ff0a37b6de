"""The errors that a user can act on. Any other exception is a bug."""


class SitesearchError(Exception):
    """Its message names the cause and the remedy, and is shown with no traceback."""


class ConfigError(SitesearchError):
    """A setting, an argument or an environment variable is wrong."""


class CatalogError(SitesearchError):
    """The catalog cannot be read or written."""


class EngineUnavailable(SitesearchError):
    """The search engine is away or overloaded. Trying later may work."""


class EngineRefused(SitesearchError):
    """The search engine refuses our login, certificate or request. Trying later will not help."""


class Unreadable(SitesearchError):
    """A page, file, sitemap or feed is broken, encrypted or not what it claims to be."""
