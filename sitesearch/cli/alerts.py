"""`sitesearch alerts`, with its commands `test` and `send`."""

from typing import TYPE_CHECKING

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.output import echo
from sitesearch.model.errors import ConfigError, SitesearchError
from sitesearch.model.wording import pluralize

if TYPE_CHECKING:
    from sitesearch.alerts.delivery import Delivery
    from sitesearch.config.environment import Environment

commands = typer.Typer()
alert_commands = typer.Typer()
commands.add_typer(alert_commands, name="alerts")


@alert_commands.callback(invoke_without_command=True)
def list_alerts(context: typer.Context) -> None:
    """List the open alerts, or try the receivers in SITESEARCH_ALERTS."""
    if context.invoked_subcommand:
        return
    from sitesearch.alerts.outbox import waiting_messages
    from sitesearch.alerts.wording import title_of
    from sitesearch.catalog.access import installation
    from sitesearch.catalog.monitoring import alerts
    from sitesearch.catalog.urls.documents import timestamp

    with opened_catalog(upgrade_indexes=False) as catalog:
        _require_receivers(catalog.environment)
        with catalog.read() as connection:
            open_alerts = [alert for alert in alerts.list_all(connection) if not alert.ended_at]
        outboxes = waiting_messages(catalog)
        problem = installation.get(catalog, alerts.DELIVERY_PROBLEM)
    for alert in open_alerts:
        echo(f"{timestamp(alert.opened_at)}  {title_of(alert)}")
    if not open_alerts:
        echo("No alert is open.")
    for number, waiting in enumerate(outboxes, 1):
        if waiting:
            echo(f"Receiver {number} has yet to get {pluralize(len(waiting), 'message')}.")
    if problem:
        echo(problem)


@alert_commands.command("test")
def try_receivers() -> None:
    """Send a test message to every receiver."""
    from sitesearch.alerts.delivery import send_test
    from sitesearch.config.environment import load_environment

    environment = load_environment()
    _require_receivers(environment)
    _report(send_test(environment))


@alert_commands.command()
def send() -> None:
    """Look for new alerts, send all that wait, and end when that is done."""
    from sitesearch.alerts.delivery import deliver
    from sitesearch.alerts.review import Reviewer

    with opened_catalog(upgrade_indexes=False) as catalog:
        _require_receivers(catalog.environment)
        Reviewer(catalog).review()
        _report(deliver(catalog))


def _require_receivers(environment: "Environment") -> None:
    if not environment.alert_urls:
        raise ConfigError(
            "Alerts are off. Set SITESEARCH_ALERTS to the URLs of their receivers, such as "
            "mailtos://USER:PASSWORD@example.com or jsons://example.com/hook."
        )


def _report(deliveries: list["Delivery"]) -> None:
    from sitesearch.alerts.delivery import problems_of

    for delivery in deliveries:
        if delivery.sent:
            echo(f"{delivery.receiver} took {pluralize(delivery.sent, 'message')}.")
    if problems := problems_of(deliveries):
        raise SitesearchError(problems)
