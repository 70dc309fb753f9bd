"""The operator's settings: from flags, then the environment, then a `.env` file."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import Field, HttpUrl, NegativeInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from chatsieve_model import Budget, InputError

PREFIX = "CHATSIEVE_"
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


class Settings(BaseSettings):
    """Each field is also a flag, with its description as the help."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=ENV_FILE,
        env_file_encoding=ENV_ENCODING,
        env_ignore_empty=True,
        extra="ignore",
    )

    token: SecretStr = Field(SecretStr(""), description="The bot's token, from @BotFather.")
    db: Path = Field(
        default_factory=default_database,
        description="The database file. Default: chatsieve.db in your user data folder.",
    )
    api_url: HttpUrl = Field(
        HttpUrl("https://api.telegram.org"),
        description="The Bot API server. Default: Telegram's own.",
    )
    proxy: SecretStr = Field(
        SecretStr(""),
        description="Reach Telegram through this http:// or socks5:// proxy. "
        "Default: HTTPS_PROXY or ALL_PROXY, if set.",
    )
    starter: bool = Field(True, description="Use the built-in examples too. Default: on.")
    delete_budget: int = Field(
        Budget().delete, description="Delete at most 1 in this many good messages. Default: 2000."
    )
    flag_budget: int = Field(
        Budget().flag, description="Flag at most 1 in this many good messages. Default: 100."
    )
    chats: Annotated[frozenset[NegativeInt], NoDecode] = Field(
        frozenset(),
        description="The groups to serve: ids with commas, or 'any'. "
        "Default: the first, and those that a served group's admin adds.",
    )
    webhook_url: HttpUrl | None = Field(
        None, description="Have Telegram send updates to this HTTPS address. Default: poll."
    )
    dashboard_url: HttpUrl | None = Field(
        None, description="Serve the dashboard, which admins reach at this address. Default: off."
    )
    api_key: SecretStr = Field(
        SecretStr(""), description="Serve the HTTP API, to holders of this key."
    )
    cas_url: HttpUrl | None = Field(
        None, description="Look newcomers' ids up in the CAS list at this address. Default: off."
    )
    lols_url: HttpUrl | None = Field(
        None, description="Look newcomers' ids up in the lols list at this address. Default: off."
    )
    llm_url: HttpUrl | None = Field(
        None, description="Ask this OpenAI-style server for second opinions. Default: off."
    )
    llm_model: str = Field("", description="The name of that server's model.")
    llm_key: SecretStr = Field(SecretStr(""), description="That server's key, if it wants one.")
    llm_cap: int = Field(
        LLM_CAP, gt=0, description=f"Ask it at most this often in 24 hours. Default: {LLM_CAP}."
    )
    host: str = Field("127.0.0.1", description="The address to listen on. Default: 127.0.0.1.")
    port: int | None = Field(
        None,
        gt=0,
        lt=2**16,
        description="The port to listen on. Default: 8080, if anything above needs one.",
    )

    @property
    def listening_port(self) -> int | None:
        needed = self.webhook_url or self.dashboard_url or self.api_key
        return self.port or (DEFAULT_PORT if needed else None)

    @property
    def dashboard_address(self) -> str:
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        local = f"http://{f'[{host}]' if ':' in host else host}:{self.port or DEFAULT_PORT}"
        return str(self.dashboard_url or local).rstrip("/")

    @field_validator("dashboard_url")
    @classmethod
    def _at_the_root(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and (url.path != "/" or url.query):
            raise ValueError("give an address with no path, like https://bot.example.org")
        return url

    @field_validator("chats", mode="wrap")
    @classmethod
    def _split(cls, value: object, validate: Callable[[object], object]) -> object:
        if isinstance(value, str):
            value = value.lower().replace(",", " ").split()
        return ANY_CHAT if value == ["any"] else validate(value)

    @property
    def budget(self) -> Budget:
        return Budget(self.delete_budget, self.flag_budget)

    @field_validator("*", mode="before")
    @classmethod
    def _trim(cls, value: object) -> object:
        return value.strip() if isinstance(value, str) else value


def load(**flags: Any) -> Settings:
    """Raises InputError, which never quotes a value: it could be the token."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        message = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"{PREFIX}{name.upper()} ({flag(name)}): {message}") from None
    except UnicodeError:
        raise InputError(".env: not UTF-8 text; save the file as UTF-8") from None
    except OSError as error:
        raise InputError(f".env: {error.strerror}") from None


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
