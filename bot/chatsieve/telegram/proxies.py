"""Choosing the proxy that calls to the Bot API go through."""

import re
from dataclasses import dataclass
from urllib.request import getproxies

import httpx
from dotenv import dotenv_values

from chatsieve.settings import ENV_ENCODING, ENV_FILE, Settings
from chatsieve_model import InputError

LONGEST_SOCKS_CREDENTIAL = 255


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


def choose(config: Settings) -> Proxy | None:
    """The setting, or else a standard variable: from the environment, or else from `.env`.

    Raises InputError, which never quotes the address: it could hold a password.
    """
    if config.proxy:
        return parse(config.proxy.get_secret_value(), "CHATSIEVE_PROXY")
    api = httpx.URL(str(config.api_url))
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
