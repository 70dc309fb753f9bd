"""Logging that keeps the token to itself, in the standalone bot and in a host's application."""

import logging
import re
from functools import cache

# The colon is percent-encoded in some URLs.
_TOKEN = re.compile(r"\d{3,}(?::|%3[Aa])[\w-]{20,}")
_URL_CREDENTIALS = re.compile(r"(?<=://)[^\s/:]*(?::\S*)?@")
# They name the address of each call and download, or quote an error page that may.
_LIBRARY_LOGGERS = ("httpx", "telegram.Bot", "telegram.ext.ExtBot", "telegram.request.BaseRequest")


def redact(text: str, token: str) -> str:
    text = _TOKEN.sub("<token>", text.replace(token, "<token>") if token else text)
    return _URL_CREDENTIALS.sub("<credentials>@", text)


class _RedactingFormatter(logging.Formatter):
    """Works on the finished line, so that tracebacks and other libraries' records are covered."""

    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")
        self._token = token

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record), self._token)


def configure(token: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter(token))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    # It logs a traceback for a reply that is not JSON, and raises too. We report what it raises.
    logging.getLogger("telegram.request").setLevel(logging.CRITICAL)
    logging.getLogger("chatsieve").setLevel(logging.INFO)


@cache
def hide_from_libraries(token: str) -> None:
    """For a host, whose handlers, levels and other lines stay as they are."""
    secret = token.rpartition(":")[2]

    def without_secret(value: object) -> object:
        text = str(value)
        return text.replace(secret, "<token>") if secret in text else value

    def hide(record: logging.LogRecord) -> bool:
        if isinstance(record.args, tuple):
            record.args = tuple(map(without_secret, record.args))
        return True

    for name in _LIBRARY_LOGGERS:
        logging.getLogger(name).addFilter(hide)
