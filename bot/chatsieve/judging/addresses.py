"""Links and mentions in a text, with the many ways to one Telegram account made one."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from chatsieve_model.engine import UNSPACED

TELEGRAM = "t.me"
_ALIASES = (TELEGRAM, "telegram.me", "telegram.dog")
_LABEL = rf"[\w\---{UNSPACED}]"
ADDRESS = regex.compile(
    rf"""tg://(?:resolve\?(?:\S{{0,200}}&)?domain=(?P<name>\w+)|join\?invite=(?P<invite>[\w-]+))
    |(?<![a-z\d@])@(?P<name>[a-z\d_]{{3,32}})(?![a-z\d_]|\.[a-z]{{2}})
    |(?<!{_LABEL})(?:https?://)?(?P<host>(?:{_LABEL}{{1,63}}+\.){{1,6}}(?=\p{{L}}){_LABEL}{{2,63}}+)
    (?=(?::\d+)?(?P<path>[/?\#]\S{{0,500}})?)""",
    regex.V1 | regex.VERBOSE | regex.IGNORECASE,
)
_TO_ACCOUNT = regex.compile(r"^(?:s/|boost/|@)")


class Address(NamedTuple):
    host: str
    path: str = ""  # Without the slashes at its ends
    is_link: bool = True

    def __str__(self) -> str:
        return f"{self.host}/{self.path}".rstrip("/")

    @property
    def is_account(self) -> bool:
        return self.host == TELEGRAM and self.path.isidentifier()

    @property
    def is_invitation(self) -> bool:
        """To a group, a channel or a bot. A mention of a person, or a link to one post, is none."""
        if self.host != TELEGRAM or "/" in self.path.partition("?")[0]:
            return False
        return bool(self.path) if self.is_link else self.path.endswith("bot")

    @property
    def first_step(self) -> str:
        return regex.split(r"[/?#]", self.path, maxsplit=1)[0]

    def is_under(self, path: str) -> bool:
        rest = self.path.removeprefix(path)
        return not path or (rest != self.path and not regex.match(r"[\w-]", rest))


def find(text: str) -> Iterator[tuple[int, int, Address]]:
    """With where each starts and ends. One inside another's path is found too."""
    for match in ADDRESS.finditer(text):
        yield match.start(), max(match.end(), match.end("path")), _address(match)


def removed(text: str, *, keep: str = "") -> str:
    """The text with blanks for its addresses, except those on the host to `keep`."""
    for start, end, address in find(text):
        if address.host != keep:
            text = text[:start] + " " * (end - start) + text[end:]
    return text


def _address(match: regex.Match[str]) -> Address:
    if not match["host"]:
        path = match["name"] or f"+{match['invite']}"
        return Address(TELEGRAM, path.lower(), is_link=match[0][0] != "@")
    host = match["host"].lower().removeprefix("www.")
    path = (match["path"] or "").lower().lstrip("/").rstrip("/.,;:!?)»\"'")
    name, _, parent = host.partition(".")
    if parent == TELEGRAM:
        return Address(TELEGRAM, f"{name}/{path}".rstrip("/"))
    if host in _ALIASES:
        return Address(TELEGRAM, _TO_ACCOUNT.sub("", path).replace("joinchat/", "+", 1))
    return Address(host, path)
