"""A site's settings. docs/configuration.md describes each key."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Source = Literal["links", "sitemaps", "feeds"]
FieldType = Literal["string", "text", "enum", "integer", "float", "date", "location"]
SignatureForm = Literal["string", "dictionary"]  # of the Signature-Agent header
Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(ge=0, le=366 * 86400)]

DEFAULT_COLLECTION = "default"
MEGABYTE = 1024 * 1024
MAX_GROUP_LENGTH = 100


class FieldRule(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Where to find a custom field's value in a page. Either `css` or `xpath` is given."""

    css: str = ""
    xpath: str = ""
    attribute: str = ""  # take this attribute of each match, and not its text
    type: FieldType = "string"


class Login(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """How the crawler logs in by a site's form."""

    url: str  # the page that has the form, or that leads to it
    fields: dict[str, str]  # each input's name, and the environment variable that holds its value
    hosts: tuple[str, ...] = ()  # the single sign-on hosts that the login may pass through
    browser: bool = False  # use the browser, even if the page has the form without its scripts
    check: str = ""  # a page that only members get, which shows whether the session works


class OAuth(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """How the crawler gets an access token by OAuth 2's client credentials grant."""

    token_url: str
    client_id: str  # this and the next name environment variables
    client_secret: str
    scope: str = ""
    parameters: dict[str, str] = {}  # further ones that the provider wants, such as "audience"


class ScrapyProject(Struct, frozen=True, omit_defaults=True):
    """The user's own Scrapy code that a site is crawled with."""

    settings_module: str = ""
    spider: str = ""  # the import path of a subclass of SiteSpider
    arguments: dict[str, str] = {}  # the spider arguments of that subclass


class Site(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The settings that say how one site is crawled and extracted."""

    url: str
    collection: str = DEFAULT_COLLECTION

    # Where pages are found
    sources: tuple[Source, ...] = ("links", "sitemaps", "feeds")
    sitemaps: tuple[str, ...] = ()
    feeds: tuple[str, ...] = ()
    feed_content: bool = False

    # Path rules
    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    noindex: tuple[str, ...] = ()

    # Politeness
    concurrency: Annotated[int, Meta(ge=1, le=256)] = 8
    delay: Seconds = 0
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 30
    retries: Annotated[int, Meta(ge=0, le=10)] = 2
    robots_agent: str = ""

    # Access. Credentials are the names of environment variables, never their values.
    auth: str = ""
    headers: dict[str, str] = {}
    cookies: str = ""
    login: Login | None = None
    oauth: OAuth | None = None
    safe_links: tuple[str, ...] = ()  # followed when logged in, though they seem to log out or act
    ca_bundle: str = ""
    signature_agent: str = ""
    signature_form: SignatureForm = "string"

    # Who may read the pages
    access: Literal["auto", "public", "members"] = "auto"
    groups: dict[str, tuple[str, ...]] = {}  # a path pattern, and the groups that its pages are for

    # Content
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    fields: dict[str, FieldRule] = {}
    render: Literal["auto", "always", "never"] = "auto"
    render_always: tuple[str, ...] = ()
    render_never: tuple[str, ...] = ()
    render_timeout: Annotated[float, Meta(gt=0, le=600)] = 20

    # Freshness. An interval of 0 means never.
    recrawl: Seconds = 3 * 86400
    poll: Seconds = 15 * 60
    crawl_window: str = ""
    ping_parameters: tuple[str, ...] = ()

    # Limits
    max_pages: Count = 100_000
    max_page_size: Count = 10 * MEGABYTE
    max_file_size: Count = 50 * MEGABYTE
    max_url_length: Count = 2048
    max_redirects: Annotated[int, Meta(ge=0)] = 10
    max_path_repeats: Count = 3
    max_query_variants: Count = 200
    max_chain: Count = 1000
    file_timeout: Annotated[float, Meta(gt=0, le=3600)] = 60
    file_memory: Count = 1024 * MEGABYTE

    @property
    def credentials(self) -> tuple[object, ...]:
        """The settings that have the crawler send something that a visitor does not."""
        return self.auth, self.headers, self.cookies, self.login, self.oauth, self.signature_agent

    @property
    def has_credentials(self) -> bool:
        return any(self.credentials)

    @property
    def content_settings(self) -> tuple[object, ...]:
        """The settings that decide which pages a crawl finds, and what it takes from them."""
        finding = self.sources, self.sitemaps, self.feeds, self.feed_content, self.max_pages
        rules = self.allow, self.deny, self.noindex, self.robots_agent
        rendering = self.render, self.render_always, self.render_never
        return finding, rules, rendering, self.credentials, self.include, self.exclude, self.fields

    @property
    def selectors(self) -> list[tuple[str, str]]:
        """Each CSS selector or XPath expression, after the setting that holds it."""
        return [
            *(("include", selector) for selector in self.include),
            *(("exclude", selector) for selector in self.exclude),
            *(("fields", rule.css or rule.xpath) for rule in self.fields.values()),
        ]
