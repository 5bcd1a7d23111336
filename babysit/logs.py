import json
import logging
from datetime import UTC, datetime

from babysit.text import mask

_secrets: set[str] = set()


def conceal(secret: str) -> str:
    """Keep a credential out of the logs, whatever it looks like."""
    if len(secret) >= 8:
        _secrets.add(secret)
    return secret


def scrub(text: str) -> str:
    for secret in tuple(_secrets):
        text = text.replace(secret, "***")
    return mask(text)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="seconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": scrub(record.getMessage()),
        }
        entry |= {name: getattr(record, name) for name in ("task", "pull") if hasattr(record, name)}
        if record.exc_info:
            entry["traceback"] = scrub(self.formatException(record.exc_info))
        return json.dumps(entry)
