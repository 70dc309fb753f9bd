"""Choosing the proxy that a call goes through, and going through it."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.request import getproxies

import httpx
from dotenv import dotenv_values
from socksio import SOCKSError

from chatsieve.settings import ENV_ENCODING, ENV_FILE, Settings
from chatsieve_model import InputError

LONGEST_SOCKS_CREDENTIAL = 255
HANDSHAKE_SECONDS = 5


@dataclass(frozen=True)
class Proxy:
    """Printed without its user name and password."""

    server: httpx.Proxy
    source: str

    @property
    def is_socks(self) -> bool:
        return self.server.url.scheme.startswith("socks")

    def __repr__(self) -> str:
        return f"{self.server.url.scheme}://{self.server.url.netloc.decode()} ({self.source})"


class Route(httpx.AsyncHTTPTransport):
    """Straight, or by a proxy, whose every failure is a ProxyError that says what it did."""

    def __init__(self, proxy: Proxy | None, **options: Any) -> None:
        super().__init__(proxy=proxy.server if proxy else None, **options)
        self._proxy = proxy

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if not self._proxy:
            return await super().handle_async_request(request)
        request.extensions["trace"] = _limit_socks_handshake
        try:
            return await super().handle_async_request(request)
        except httpx.PoolTimeout:
            raise
        except SOCKSError:  # httpx lets it through.
            fault = "does not answer in SOCKS5"
        except httpx.ProxyError as error:
            fault = f"refused: {error}"
        except httpx.ConnectError as error:
            fault = f"gave no connection: {str(error) or 'it was closed'}"
        except httpx.TimeoutException:
            fault = "passed on no answer in time"
        except httpx.TransportError:
            fault = "broke off the connection, or is another kind of proxy"
        raise httpx.ProxyError(fault)


async def _limit_socks_handshake(event: str, details: dict[str, Any]) -> None:
    """httpcore waits for ever on a silent SOCKS proxy, and cancelling leaks its pool's slots."""
    if event == "socks.setup_socks5_connection.started":
        stream = details["stream"]
        stream.read = partial(stream.read, timeout=HANDSHAKE_SECONDS)


def choose(config: Settings) -> Proxy | None:
    """For the Bot API. Raises InputError, which never quotes the address or its password."""
    if config.proxy:
        return parse(config.proxy, "CHATSIEVE_PROXY")
    return standard(config.api_url)


def standard(url: str) -> Proxy | None:
    """The one that a standard variable names: in the environment, or else in `.env`."""
    api = httpx.URL(url)
    sources = {"": getproxies(), f" in {ENV_FILE}": _in_env_file()}
    if any(_is_exempt(api, found.get("no", "")) for found in sources.values()):
        return None
    for place, found in sources.items():
        for scheme in (api.scheme, "all"):
            if address := found.get(scheme, "").strip():
                return parse(address, f"{scheme.upper()}_PROXY{place}")
    return None


def parse(address: str, source: str) -> Proxy:
    try:
        proxy = Proxy(httpx.Proxy(address if "://" in address else f"http://{address}"), source)
        if _is_usable(proxy):
            return proxy
    except (ValueError, httpx.InvalidURL):
        pass
    raise InputError(
        f"{source} is not a proxy's address. Write http://host:port or socks5://host:port, "
        "and percent-encode any signs in a user name or password."
    )


def _is_usable(proxy: Proxy) -> bool:
    url = proxy.server.url
    # A bare / ? or # in a password ends the host early, and the user name is taken for the host.
    if not url.host or "@" in url.path or url.query or url.fragment:
        return False
    longest = max(map(len, proxy.server.raw_auth or [b""]))
    if proxy.is_socks and longest > LONGEST_SOCKS_CREDENTIAL:
        return False
    return url.port is None or 0 < url.port < 2**16


def _in_env_file() -> dict[str, str]:
    """Keyed as by `getproxies`, where a name in lower case wins too."""
    lines = dotenv_values(ENV_FILE, encoding=ENV_ENCODING)
    return {
        name.lower().removesuffix("_proxy"): value
        for name, value in sorted(lines.items())
        if value and name.lower().endswith("_proxy")
    }


def _is_exempt(api: httpx.URL, no_proxy: str) -> bool:
    names = (api.host, api.netloc.decode())
    for entry in re.findall(r"[^,\s]+", no_proxy.lower()):
        domain = entry.removeprefix(f"{api.scheme}://").lstrip("*.")
        if entry == "*" or any(f".{name}".endswith(f".{domain}") for name in names):
            return True
    return False
