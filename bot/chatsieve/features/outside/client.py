"""The one way to call a service other than Telegram. It may be slow, broken or hostile."""

import asyncio
import ipaddress
import json
import zlib
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx

from chatsieve.incidents.lookups import Unanswered
from chatsieve.telegram import proxies
from chatsieve.telegram.post import Json
from chatsieve_model import InputError

LARGEST_ANSWER = 256 * 1024


def new_client() -> httpx.AsyncClient:
    """Heeds the standard proxy variables, except for loopback, and never CHATSIEVE_PROXY."""
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
    return httpx.AsyncClient(transport=_Router(), cookies=no_cookies, trust_env=False)


async def call(
    client: httpx.AsyncClient,
    base: str,
    path: str,
    *,
    seconds: float,
    query: dict[str, int] | None = None,
    body: Json | None = None,
    key: str = "",
) -> Json:
    """GET, or POST if there is a body. Returns a JSON object in time, or raises Unanswered."""
    request = _request(base, path, query or {}, body, key)
    # httpx would put a password from the address in the key's place.
    auth = httpx.Auth() if key else None
    try:
        async with asyncio.timeout(seconds):
            response = await client.send(request, auth=auth, stream=True, follow_redirects=False)
            try:
                _check_status(response.status_code)
                return parse(await _read(response))
            finally:
                await response.aclose()
    # Never chained: these errors quote addresses, headers and answers.
    except TimeoutError:
        raise Unanswered("slow", f"no answer within {seconds:g} s") from None
    except httpx.ProxyError:
        raise Unanswered("down", "the proxy gave no connection") from None
    except httpx.ConnectError:
        raise Unanswered("down", "no connection") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError):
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


class _DiscreetURL(httpx.URL):
    """httpx logs each request's URL, and any part but the host could hold a key."""

    def __str__(self) -> str:
        return f"{self.scheme}://{self.netloc.decode()}"


def _request(
    base: str, path: str, query: dict[str, int], body: Json | None, key: str
) -> httpx.Request:
    headers = {
        "Accept": "application/json",
        "Accept-Encoding": "identity",
        "User-Agent": "chatsieve",
    }
    if key:
        # httpcore would log the header that it rejects.
        if not all("!" <= letter <= "~" for letter in key):
            raise Unanswered("refused", "the key holds a space or a sign that HTTP cannot carry")
        headers["Authorization"] = f"Bearer {key}"
    url = _address(base, path, query)
    request = httpx.Request(
        "GET" if body is None else "POST",
        url,
        headers=headers,
        json=body,
        # These limit each read, so a trickle evades them. The caller's deadline covers all.
        extensions={"timeout": httpx.Timeout(None).as_dict()},
    )
    request.url = _DiscreetURL(url)
    return request


def _address(base: str, path: str, query: dict[str, int]) -> httpx.URL:
    try:
        url = httpx.URL(base)
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16:
            url = url.copy_with(path=url.path.rstrip("/") + path)
            return url.copy_merge_params(query) if query else url
    except (httpx.InvalidURL, ValueError):
        pass
    raise Unanswered("down", "the address is not an http:// or https:// one")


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
    # Raw, because httpx would unpack a chunk whole, to a thousand times its size.
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        _check_size(body)
    if response.headers.get("Content-Encoding", "").lower() != "gzip":
        return bytes(body)
    try:
        unpacked = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(body, LARGEST_ANSWER + 1)
    except zlib.error:
        raise Unanswered("nonsense", "the answer cannot be unpacked") from None
    _check_size(unpacked)
    return unpacked


def _check_size(body: bytes | bytearray) -> None:
    if len(body) > LARGEST_ANSWER:
        raise Unanswered("nonsense", "the answer is too large")


class _Router(httpx.AsyncBaseTransport):
    def __init__(self) -> None:
        self._tls = httpx.create_ssl_context()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        origin = f"{request.url.scheme}://{request.url.netloc.decode()}"
        try:
            proxy = None if is_loopback(request.url.host) else proxies.standard(origin)
        except InputError as error:
            # Going straight instead would show the address that the operator meant to hide.
            raise Unanswered("down", str(error)) from None
        # It keeps no connection, so closing the response closes all.
        limits = httpx.Limits(max_keepalive_connections=0)
        route = proxies.Route(proxy, verify=self._tls, limits=limits)
        return await route.handle_async_request(request)


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    if isinstance(address, ipaddress.IPv6Address):
        address = address.ipv4_mapped or address
    # Servers print 0.0.0.0 as their address, and it leads to this machine too.
    return address.is_loopback or address.is_unspecified
