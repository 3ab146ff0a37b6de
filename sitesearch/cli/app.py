"""The `sitesearch` command.

Each command's module imports the product inside its functions, so that `--help` starts at once.
"""

import gc
import importlib
import os
import sys

import typer

from sitesearch.model.errors import SitesearchError
from sitesearch.model.terminal import printable

# Each of these modules has a Typer named `commands`. `--help` lists them in this order.
MODULES: tuple[str, ...] = (
    # one module a line
    "crawl",
    "diagnose",
    "report",
    "sites",
    "collections",
    "indexing",
    "search",
    "embed",
    "extract",
    "tuning",
    "serve",
    "mcp",
    "keys",
    "catalog",
    "monitoring",
    "alerts",
    "demo",
)


def create_app() -> typer.Typer:
    app = typer.Typer(
        help="Self-hosted search for any website. Start with: sitesearch crawl example.com",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in MODULES:
        app.add_typer(importlib.import_module(f"sitesearch.cli.{name}").commands)
    return app


def main() -> None:
    """Run the command. A SitesearchError is printed with no traceback, and gives exit status 1."""
    gc.set_threshold(50_000)  # collecting while libraries are imported only slows the start
    try:
        create_app()(prog_name="sitesearch")
    except SitesearchError as error:
        import logging

        from sitesearch.config.logs import announce

        announce(printable(str(error)), logging.ERROR)
        sys.exit(1)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants. Keep the last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
