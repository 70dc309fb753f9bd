"""HTTP for the Bot API, straight or through a proxy, whose failures then name it."""

from functools import partial
from typing import Any

import httpx
from socksio import SOCKSError
from telegram.error import NetworkError
from telegram.request import HTTPXRequest

from chatsieve.proxies import Proxy

HANDSHAKE_SECONDS = 5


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
