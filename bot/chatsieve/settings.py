"""The operator's settings: from flags, then the environment, then a `.env` file."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import click
import platformdirs
from dotenv import dotenv_values

from chatsieve_model import Budget, InputError

T = TypeVar("T")

PREFIX = "CHATSIEVE_"
TELEGRAM = "https://api.telegram.org"
DEFAULT_PORT = 8080
LLM_CAP = 500
OUTSIDE_SERVICES = ("cas_url", "lols_url", "llm_url", "llm_model", "llm_key")
ENV_FILE = ".env"
ENV_ENCODING = "utf-8-sig"


class _AnyChat(frozenset[int]):
    """Holds every id, and lists none."""

    def __contains__(self, chat: object) -> bool:
        return True


ANY_CHAT: frozenset[int] = _AnyChat()


def default_database() -> Path:
    return platformdirs.user_data_path("chatsieve", appauthor=False) / "chatsieve.db"


def _address(text: str) -> str:
    """As a browser would write it."""
    import httpx  # Most commands need no address, and should not wait for this.

    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        raise ValueError from None
    is_a_host = url.host and "%" not in url.host  # httpx escapes what no host can hold.
    if url.scheme not in ("http", "https") or not is_a_host or not 0 <= (url.port or 0) < 2**16:
        raise ValueError
    return str(url.copy_with(raw_path=url.raw_path))


def _site(text: str) -> str:
    url = urlsplit(address := _address(text))
    if url.path != "/" or url.query:
        raise ValueError
    return address


def _chats(text: str) -> frozenset[int]:
    if text.lower() == "any":
        return ANY_CHAT
    return frozenset(map(click.IntRange(max=-1), text.replace(",", " ").split()))


@dataclass(frozen=True)
class Kind:
    read: Callable[[str], Any]  # Raises ValueError or BadParameter
    wanted: str = ""  # What to say instead of either, which would quote the value
    metavar: str = "TEXT"


TEXT = Kind(str)
FILE = Kind(Path, metavar="FILE")
SWITCH = Kind(click.BOOL, "true or false")
COUNT = Kind(click.IntRange(min=1), "a whole number above 0", "N")
PORT = Kind(click.IntRange(1, 2**16 - 1), "a whole number from 1 to 65535", "N")
ADDRESS = Kind(_address, "an address that starts with http:// or https://")
SITE = Kind(_site, "an address with no path, like https://bot.example.org")
CHATS = Kind(_chats, "groups' ids, which are negative, with commas between them, or 'any'")


def _setting(default: T, kind: Kind, meaning: str) -> T:
    return field(default=default, metadata={"kind": kind, "help": meaning})


@dataclass(frozen=True, repr=False)  # No repr, since it holds secrets
class Settings:
    """Each field is also a flag."""

    token: str = _setting("", TEXT, "The bot's token, from @BotFather.")
    db: Path = _setting(  # noqa: RUF009
        default_database(),
        FILE,
        "The database file. Default: chatsieve.db in your user data folder.",
    )
    api_url: str = _setting(TELEGRAM, ADDRESS, "The Bot API server. Default: Telegram's own.")
    proxy: str = _setting(
        "",
        TEXT,
        "Reach Telegram through this http:// or socks5:// proxy. "
        "Default: HTTPS_PROXY or ALL_PROXY, if set.",
    )
    starter: bool = _setting(True, SWITCH, "Use the built-in examples too. Default: on.")
    delete_budget: int = _setting(
        Budget().delete, COUNT, "Delete at most 1 in this many good messages. Default: 2000."
    )
    flag_budget: int = _setting(
        Budget().flag, COUNT, "Flag at most 1 in this many good messages. Default: 100."
    )
    chats: frozenset[int] = _setting(
        frozenset[int](),
        CHATS,
        "The groups to serve: ids with commas, or 'any'. "
        "Default: the first, and those that a served group's admin adds.",
    )
    webhook_url: str = _setting(
        "", ADDRESS, "Have Telegram send updates to this HTTPS address. Default: poll."
    )
    dashboard_url: str = _setting(
        "", SITE, "Serve the dashboard, which admins reach at this address. Default: off."
    )
    api_key: str = _setting("", TEXT, "Serve the HTTP API, to holders of this key.")
    cas_url: str = _setting(
        "", ADDRESS, "Look newcomers' ids up in the CAS list at this address. Default: off."
    )
    lols_url: str = _setting(
        "", ADDRESS, "Look newcomers' ids up in the lols list at this address. Default: off."
    )
    llm_url: str = _setting(
        "", ADDRESS, "Ask this OpenAI-style server for second opinions. Default: off."
    )
    llm_model: str = _setting("", TEXT, "The name of that server's model.")
    llm_key: str = _setting("", TEXT, "That server's key, if it wants one.")
    llm_cap: int = _setting(
        LLM_CAP, COUNT, f"Ask it at most this often in 24 hours. Default: {LLM_CAP}."
    )
    host: str = _setting("127.0.0.1", TEXT, "The address to listen on. Default: 127.0.0.1.")
    port: int = _setting(
        0, PORT, "The port to listen on. Default: 8080, if anything above needs one."
    )

    @property
    def listening_port(self) -> int | None:
        needed = self.webhook_url or self.dashboard_url or self.api_key
        return self.port or (DEFAULT_PORT if needed else None)

    @property
    def dashboard_address(self) -> str:
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        local = f"http://{f'[{host}]' if ':' in host else host}:{self.port or DEFAULT_PORT}"
        return (self.dashboard_url or local).rstrip("/")

    @property
    def budget(self) -> Budget:
        return Budget(self.delete_budget, self.flag_budget)


DESCRIBED: dict[str, Mapping[str, Any]] = {each.name: each.metadata for each in fields(Settings)}


def load(**flags: object) -> Settings:
    """Raises InputError, which never quotes a value: it could be the token."""
    variables = {
        name.upper(): value
        for source in (_env_file(), os.environ)
        for name, value in source.items()
        if value
    }
    values: dict[str, Any] = {"db": default_database()}
    for name, described in DESCRIBED.items():
        variable, kind = PREFIX + name.upper(), described["kind"]
        given = variables.get(variable, "") if flags.get(name) is None else flags[name]
        try:
            if text := str(given).strip():
                values[name] = kind.read(text)
        except (ValueError, click.BadParameter):
            raise InputError(f"{variable} ({flag(name)}): give {kind.wanted}") from None
    return Settings(**values)


def _env_file() -> Mapping[str, str | None]:
    try:
        return dotenv_values(ENV_FILE, encoding=ENV_ENCODING)
    except UnicodeError:
        raise InputError(".env: not UTF-8 text; save the file as UTF-8") from None
    except OSError as error:
        raise InputError(f".env: {error.strerror}") from None


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def host_of(address: str) -> str:
    return urlsplit(address).hostname or ""
