"""Calling the Bot API through python-telegram-bot, straight or by a proxy."""

import asyncio
import time
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from datetime import timedelta
from functools import cached_property
from typing import Any

import httpx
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
from chatsieve.telegram.proxies import Proxy, Route

MOST_CONNECTIONS = 256  # As python-telegram-bot's own
IDLE_SECONDS = 5  # As httpx's own
DOWNLOAD_SECONDS = 20


class ProxyFailure(NetworkError):
    def __init__(self, proxy: Proxy, what: str) -> None:
        super().__init__(f"the proxy {proxy} {what}")


class _Connections(httpx.AsyncBaseTransport):
    """A pool for each connection, since httpx probes all of a pool's sockets twice in a call."""

    def __init__(self, proxy: Proxy | None) -> None:
        self._proxy = proxy
        self._tls = httpx.create_ssl_context()
        self._room = asyncio.Semaphore(MOST_CONNECTIONS)
        self._idle: deque[tuple[float, Route]] = deque()  # Each with its last use, oldest first

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        await self._close_unused(since=time.monotonic() - IDLE_SECONDS)
        async with self._room:
            route = self._idle.pop()[1] if self._idle else Route(self._proxy, verify=self._tls)
            try:
                async with aclosing(await route.handle_async_request(request)) as response:
                    await response.aread()
                return response
            finally:
                self._idle.append((time.monotonic(), route))

    async def _close_unused(self, since: float) -> None:
        while self._idle and self._idle[0][0] <= since:
            await self._idle.popleft()[1].aclose()

    async def aclose(self) -> None:
        await self._close_unused(since=time.monotonic())


class Transport(HTTPXRequest):
    def __init__(self, proxy: Proxy | None) -> None:
        super().__init__(httpx_kwargs={"transport": _Connections(proxy)})
        self._proxy = proxy

    async def do_request(self, url: str, *args: Any, **kwargs: Any) -> tuple[int, bytes]:
        proxy = self._proxy
        try:
            status, body = await super().do_request(url, *args, **kwargs)
        except NetworkError as error:
            if proxy and isinstance(error.__cause__, httpx.ProxyError):
                raise ProxyFailure(proxy, str(error.__cause__)) from None
            raise
        # With no tunnel, an HTTP proxy's refusal comes as if it were the server's answer.
        is_refusal = status != httpx.codes.OK and not body.lstrip().startswith(b"{")
        if proxy and not proxy.is_socks and url.startswith("http:") and is_refusal:
            raise ProxyFailure(proxy, f"refused: {status} {httpx.codes.get_reason_phrase(status)}")
        return status, body


class BotApi(Api):
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        # The typed methods would add a host's default parse mode, and fail on unknown fields.
        warnings.filterwarnings("ignore", r"Please use 'Bot\.", module=__name__)

    @cached_property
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
