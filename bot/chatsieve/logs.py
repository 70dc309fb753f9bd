"""Logging for the standalone bot."""

import logging
import re

# The colon is percent-encoded in some URLs.
_TOKEN = re.compile(r"\d{3,}(?::|%3[Aa])[\w-]{20,}")
_URL_CREDENTIALS = re.compile(r"(?<=://)[^\s/:]*(?::\S*)?@")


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
