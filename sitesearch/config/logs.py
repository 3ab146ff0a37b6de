"""JSON logs: one object a line, with the field names of the Elastic Common Schema."""

import json
import logging
import sys

from sitesearch.model.ecs import ECS_VERSION, ecs_time


class JsonFormatter(logging.Formatter):
    """A record's own fields come from `extra={"fields": {...}}`."""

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
        # ASCII alone, so that no page's text can end a line or steer a terminal.
        return json.dumps(dict(sorted(entry.items())))


def log_as_json(handler: logging.Handler, level: int | str = logging.INFO) -> None:
    """Make this handler the only one."""
    handler.setFormatter(JsonFormatter())
    handler.setLevel(level)
    logging.basicConfig(handlers=[handler], level=level, force=True)
    logging.captureWarnings(True)


def readable(line: str) -> str:
    """The text of a line of a JSON log, or nothing if it is routine. Other lines are kept."""
    try:
        entry = json.loads(line)
        routine = entry["log.level"] in ("debug", "info")
        return (
            "" if routine else f"{entry['message']}\n{entry.get('error.stack_trace', '')}".strip()
        )
    except (ValueError, TypeError, KeyError):
        return line


def announce(text: str, level: int = logging.INFO, fields: dict[str, object] | None = None) -> None:
    """Tell whoever runs the program: as plain text, or as a record where the log is JSON."""
    if any(isinstance(handler.formatter, JsonFormatter) for handler in logging.root.handlers):
        logging.getLogger("sitesearch").log(level, "%s", text, extra={"fields": fields or {}})
    else:
        print(text, file=sys.stderr)
