"""Calling the Bot API through python-telegram-bot, straight or by a proxy."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Any

import httpx
from socksio import SOCKSError
from telegram import Bot, InputMedia
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    NetworkError,
    RetryAfter,
    TelegramError,
)
from telegram.request import HTTPXRequest

from chatsieve.telegram.api import Api, ApiBusy, ApiRejected, ChatMoved
from chatsieve.telegram.post import Sender
from chatsieve.telegram.proxies import Proxy

HANDSHAKE_SECONDS = 5
DOWNLOAD_SECONDS = 20


class ProxyFailure(NetworkError):
    def __init__(self, proxy: Proxy, what: str) -> None:
        super().__init__(f"the proxy {proxy} {what}")


class Transport(HTTPXRequest):
    def __init__(self, proxy: Proxy | None) -> None:
        # httpx must not choose a proxy of its own. The context still heeds SSL_CERT_FILE.
        options: dict[str, Any] = {"trust_env": False, "verify": httpx.create_ssl_context()}
        if proxy and proxy.is_socks:
            options["event_hooks"] = {"request": [_limit_socks_handshake]}
        super().__init__(proxy=proxy.server if proxy else None, httpx_kwargs=options)
        self._proxy = proxy

    async def do_request(self, url: str, *args: Any, **kwargs: Any) -> tuple[int, bytes]:
        if not (proxy := self._proxy):
            return await super().do_request(url, *args, **kwargs)
        try:
            status, body = await super().do_request(url, *args, **kwargs)
        except SOCKSError:  # httpx lets it through.
            raise ProxyFailure(proxy, "does not answer in SOCKS5") from None
        except NetworkError as error:
            if isinstance(error.__cause__, httpx.PoolTimeout):
                raise
            raise ProxyFailure(proxy, _explain(error.__cause__)) from None
        # With no tunnel, an HTTP proxy's refusal comes as if it were the server's answer.
        untunnelled = url.startswith("http:") and not proxy.is_socks
        if untunnelled and status != httpx.codes.OK and not body.lstrip().startswith(b"{"):
            raise ProxyFailure(proxy, f"refused: {status} {httpx.codes.get_reason_phrase(status)}")
        return status, body


def _explain(cause: BaseException | None) -> str:
    match cause:
        case httpx.ProxyError():
            return f"refused: {cause}"
        case httpx.ConnectError():
            return f"gave no connection: {str(cause) or 'it was closed'}"
        case httpx.TimeoutException():
            return "passed on no answer in time"
        case _:
            return "broke off the connection, or is another kind of proxy"


async def _limit_socks_handshake(request: httpx.Request) -> None:
    """httpcore waits for ever on a silent SOCKS proxy, and cancelling leaks its pool's slots."""

    async def trace(event: str, details: dict[str, Any]) -> None:
        if event == "socks.setup_socks5_connection.started":
            stream = details["stream"]
            stream.read = partial(stream.read, timeout=HANDSHAKE_SECONDS)

    request.extensions["trace"] = trace


class BotApi(Api):
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        # The typed methods would add a host's default parse mode, and fail on unknown fields.
        warnings.filterwarnings("ignore", r"Please use 'Bot\.", module=__name__)

    @property
    def me(self) -> Sender:
        user = self._bot.bot
        return Sender(user.id, user.first_name, user.username or "")

    async def call(self, method: str, wait: float | None = None, /, **params: object) -> Any:
        given = {name: value for name, value in params.items() if value not in (None, "", [])}
        # The one thing that PTB wants typed. Unless told not to, it adds a host's parse mode.
        if isinstance(media := given.get("media"), list):
            given["media"] = [
                InputMedia(each["type"], each["media"], parse_mode=None, api_kwargs=each)
                for each in media
            ]
        timeout: dict[str, Any] = {"read_timeout": wait} if wait else {}
        with _sorting_failures(self._bot.token):
            return await self._bot.do_api_request(method, given, **timeout)

    async def download(self, file_id: str, most_bytes: int) -> bytes:
        with _sorting_failures(self._bot.token):
            file = await self._bot.get_file(file_id, read_timeout=DOWNLOAD_SECONDS)
            if not file.file_path or (file.file_size or 0) > most_bytes:
                raise ApiRejected("file is too big")
            try:
                return bytes(await file.download_as_bytearray(read_timeout=DOWNLOAD_SECONDS))
            except (TelegramError, OSError) as error:  # A server's error page may quote it.
                raise NetworkError(f"the download failed: {type(error).__name__}") from None


@contextmanager
def _sorting_failures(token: str) -> Iterator[None]:
    try:
        yield
    except ChatMigrated as moved:
        raise ChatMoved(moved.new_chat_id) from None
    except TelegramError as error:
        # It may quote an error page that names the address, and a host's log would keep that.
        error.message = error.message.replace(token.rpartition(":")[2], "<token>")
        if isinstance(error, BadRequest | Forbidden):
            raise ApiRejected(error.message, forbidden=isinstance(error, Forbidden)) from None
        raise busy(error) from error


def busy(error: TelegramError) -> ApiBusy:
    if not isinstance(error, RetryAfter):
        return ApiBusy(error.message)
    with warnings.catch_warnings(action="ignore"):  # Its type is about to change.
        wait = error.retry_after
    return ApiBusy(error.message, wait.total_seconds() if isinstance(wait, timedelta) else wait)
