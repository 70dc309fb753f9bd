"""The one way to call a service other than Telegram. It may be slow, broken or hostile."""

import asyncio
import ipaddress
import json
from contextlib import aclosing
from functools import cache

import httpx

from chatsieve.incidents.lookups import Unanswered
from chatsieve.telegram import proxies
from chatsieve.telegram.post import Json
from chatsieve_model import InputError

LARGEST_ANSWER = 256 * 1024
HEADERS = {"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": "chatsieve"}

_tls = cache(httpx.create_ssl_context)


async def call(
    base: str,
    path: str,
    *,
    seconds: float,
    query: dict[str, int] | None = None,
    body: Json | None = None,
    key: str = "",
) -> Json:
    """GET, or POST if there is a body. Returns a JSON object in time, or raises Unanswered.

    It uses a bare transport, which logs no address, keeps no cookie and follows no redirect.
    """
    url = httpx.URL(base)
    url = url.copy_with(path=url.path.rstrip("/") + path).copy_merge_params(query or {})
    request = httpx.Request("GET" if body is None else "POST", url, headers=HEADERS, json=body)
    _sign(request, key)
    try:
        async with (
            _route_to(url) as route,
            asyncio.timeout(seconds),
            aclosing(await route.handle_async_request(request)) as response,
        ):
            _check_status(response.status_code)
            return parse(await _read(response))
    # Never chained: these errors quote addresses, headers and answers.
    except TimeoutError:
        raise Unanswered("slow", f"no answer within {seconds:g} s") from None
    except httpx.ProxyError:
        raise Unanswered("down", "the proxy gave no connection") from None
    except httpx.ConnectError:
        raise Unanswered("down", "no connection") from None
    except (httpx.HTTPError, OSError, ValueError):
        raise Unanswered("down", "the connection broke off") from None


def parse(text: str | bytes) -> Json:
    """A JSON object, or raises Unanswered."""
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise Unanswered("nonsense", "the answer is not a JSON object")
    return answer


def _sign(request: httpx.Request, key: str) -> None:
    """With the key, or else with any login in the address."""
    if not all("!" <= letter <= "~" for letter in key):  # httpcore would log such a header.
        raise Unanswered("refused", "the key holds a space or a sign that HTTP cannot carry")
    if key:
        request.headers["Authorization"] = f"Bearer {key}"
    elif request.url.userinfo:
        next(httpx.BasicAuth(request.url.username, request.url.password).auth_flow(request))


def _route_to(url: httpx.URL) -> proxies.Route:
    """Heeds the standard proxy variables, except for loopback, and never CHATSIEVE_PROXY."""
    try:
        proxy = None if is_loopback(url.host) else proxies.standard(str(url))
    except InputError as error:
        # Going straight instead would show the address that the operator meant to hide.
        raise Unanswered("down", str(error)) from None
    return proxies.Route(proxy, verify=_tls())


def _check_status(status: int) -> None:
    if httpx.codes.is_server_error(status):
        raise Unanswered("down", f"HTTP {status}")
    if httpx.codes.is_client_error(status):
        raise Unanswered("refused", f"HTTP {status}", status)
    if httpx.codes.is_redirect(status):
        raise Unanswered("nonsense", f"HTTP {status}, a redirect, which is not followed")
    if status != httpx.codes.OK:
        raise Unanswered("nonsense", f"HTTP {status}")


async def _read(response: httpx.Response) -> bytes:
    """Raw: we ask for no compression, and a chunk could unpack to a thousand times its size."""
    body = b""
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > LARGEST_ANSWER:
            raise Unanswered("nonsense", "the answer is too large")
    return body


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    if isinstance(address, ipaddress.IPv6Address):
        address = address.ipv4_mapped or address
    # Servers print 0.0.0.0 as their address, and it leads to this machine too.
    return address.is_loopback or address.is_unspecified
