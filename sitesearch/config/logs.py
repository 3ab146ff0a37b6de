"""JSON logs: one object a line, with the field names of the Elastic Common Schema."""

import json
import logging
import sys

from sitesearch.model.ecs import ECS_VERSION, ecs_time


class JsonFormatter(logging.Formatter):
    """Formats a log record as JSON. A caller adds fields with `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            **getattr(record, "fields", {}),
            "@timestamp": ecs_time(record.created),
            "log.level": record.levelname.lower(),
            "log.logger": record.name,
            "message": record.getMessage(),
            "ecs.version": ECS_VERSION,
            "process.pid": record.process,
        }
        if record.exc_info and record.exc_info[0]:
            entry["error.type"] = record.exc_info[0].__name__
            entry["error.stack_trace"] = self.formatException(record.exc_info)
        # The output is ASCII only, so that no page's text can end a line or control a terminal.
        return json.dumps(dict(sorted(entry.items())))


def log_as_json(handler: logging.Handler, level: int | str = logging.INFO) -> None:
    """Make `handler` the root logger's only handler, and have it write JSON."""
    handler.setFormatter(JsonFormatter())
    handler.setLevel(level)
    logging.basicConfig(handlers=[handler], level=level, force=True)
    logging.captureWarnings(True)


def problem_text(line: str) -> str:
    """Return the message and stack trace of a JSON log line, or "" at level debug or info.

    A line that is not a JSON log record is returned unchanged.
    """
    try:
        entry = json.loads(line)
        routine = entry["log.level"] in ("debug", "info")
        return (
            "" if routine else f"{entry['message']}\n{entry.get('error.stack_trace', '')}".strip()
        )
    except (ValueError, TypeError, KeyError):
        return line


def announce(text: str, level: int = logging.INFO, fields: dict[str, object] | None = None) -> None:
    """Show a message to the operator: on stderr, or as a log record if the log is JSON."""
    if any(isinstance(handler.formatter, JsonFormatter) for handler in logging.root.handlers):
        logging.getLogger("sitesearch").log(level, "%s", text, extra={"fields": fields or {}})
    else:
        print(text, file=sys.stderr)
