"""Logging that keeps the token to itself, in the standalone bot and in a host's application."""

import logging
import re
from collections.abc import Callable
from functools import cache, partial

# The colon is percent-encoded in some URLs.
_TOKEN = re.compile(r"\d{3,}(?::|%3[Aa])[\w-]{20,}")
_URL_CREDENTIALS = re.compile(r"(?<=://)[^\s/:]*(?::\S*)?@")
_BOT_LOGGERS = ("telegram.Bot", "telegram.ext.ExtBot")  # They name the token as a bot is built.
# These name the address of each call and download, or quote an error that may.
_OTHER_LOGGERS = ("httpx", "telegram.request.BaseRequest", "telegram.ext", "telegram.ext.Updater")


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


def hide_until_known() -> None:
    """A host builds its bot before `attach` can learn the token, so this goes by a token's form."""
    for name in _BOT_LOGGERS:
        logging.getLogger(name).addFilter(partial(_mask, partial(_TOKEN.sub, "<token>")))


@cache
def hide_from_libraries(token: str) -> None:
    """For a host, whose handlers, levels and other lines stay as they are."""
    secret = token.rpartition(":")[2]
    hide = partial(_mask, lambda text: text.replace(secret, "<token>"))
    for name in (*_BOT_LOGGERS, *_OTHER_LOGGERS):
        logging.getLogger(name).addFilter(hide)


def _mask(masked: Callable[[str], str], record: logging.LogRecord) -> bool:
    def without_token(value: object) -> object:
        text = masked(str(value))
        return value if text == str(value) else text

    if isinstance(record.args, tuple):
        record.args = tuple(map(without_token, record.args))
    # InvalidToken quotes the token, and is raised again after it is logged.
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(message := getattr(error, "message", None), str):
        setattr(error, "message", masked(message))  # noqa: B010
    return True
