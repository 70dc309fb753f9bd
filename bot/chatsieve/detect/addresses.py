"""Links and mentions in a text, with the many ways to one Telegram account made one."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from chatsieve_model.engine import UNSPACED, clean

TELEGRAM = "t.me"
INVITE = "+"  # How the path of each starts
_ALIASES = (TELEGRAM, "telegram.me", "telegram.dog")
_LABEL = rf"[\w\---{UNSPACED}]"
ADDRESS = regex.compile(
    rf"""tg://(?:resolve\?(?:\S{{0,200}}&)?domain=(?P<name>\w+)|join\?invite=(?P<invite>[\w-]+))
    |(?<![a-z\d@])@(?=(?P<name>[a-z\d_]{{3,32}})(?![a-z\d_]))
    |(?<!{_LABEL})(?:https?://)?(?P<host>(?:{_LABEL}{{1,63}}+\.){{1,6}}(?=\p{{L}}){_LABEL}{{2,63}}+)
    (?=(?::\d+)?(?P<path>[/?\#][\w!\#$%&'()+,./:;=?@~\-]{{0,500}})?)""",
    regex.V1 | regex.VERBOSE | regex.IGNORECASE,
)
_STEP = regex.compile(rf"(?:\.?{_LABEL}|[%+@~])*", regex.V1)
_TO_ACCOUNT = regex.compile(r"^(?:s/|boost/|@)")
_JOIN_CHAT = regex.compile(r"^joinchat(?:/|\b)")
# Telegram's names and invites end at the first character that they cannot hold.
_TELEGRAM_PATH = regex.compile(r"(?:\+[a-z\d_-]*|[a-z\d_]+)(?:[/?#].*)?")
# To a folder of chats, a business chat, or a bot's app
_LONGER_INVITATION = regex.compile(r"(?:addlist|m)/|\w+bot/[a-z]")
_SITE = regex.compile(
    r"^www\.|/\w|\w{3}\.(?:com|net|org|info|biz|io|ru|рф|xyz|top|app|site|online|shop|store|club"
    r"|vip|bet|casino|cash|example)$",
    regex.IGNORECASE,
)
_INITIAL = regex.compile(r"(?:\p{L}{1,2}|mrs|miss|prof|eng)\.", regex.IGNORECASE)
_TECHNOLOGY = regex.compile(
    r"(?:(?:asp|ado|vb|ml|dot)\.net|socket\.io|\w+\.js)(?![\w-]|\.\w)", regex.IGNORECASE
)
_CONTRACTION = regex.compile(r"(?<=\w['’])\p{Ll}{1,2}\.\p{Lu}\w*+(?!/)")  # As in "didn't.Me"
_TWO_SENTENCES = regex.compile(
    r"(?:\p{L}[\p{Ll}\p{M}-]*|\p{Lu}+|\d+)\.\p{Lu}[\p{Ll}\p{M}-]++(?![\w/]|[.?#:]\w)"
)
# Its capital starts no sentence, or it is too long for an answer such as "No" or "Thanks".
_NAME_AT_THE_END = regex.compile(r"(?m)(?=\p{Lu})(?:(?<=[\w:] +)\w+|\w{7,})\.\w+[^\w!?]*$")
_ZONE_THAT_IS_NO_WORD = regex.compile(
    r"\.(?:com|net|org|biz|io|ru|рф|xyz|icu|ly|[b-df-hj-np-tv-xz]+)$", regex.IGNORECASE
)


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
        if self.host != TELEGRAM:
            return False
        if "/" in self.path.partition("?")[0]:
            return _LONGER_INVITATION.match(self.path) is not None
        return bool(self.path) if self.is_link else self.path.endswith("bot")

    @property
    def first_step(self) -> str:
        return _step(self.path)

    def is_under(self, path: str) -> bool:
        rest = self.path.removeprefix(path)
        return not path or (rest != self.path and not _step(rest))


def find(text: str) -> Iterator[tuple[int, int, Address]]:
    """With where each starts and ends. One inside another's path is found too."""
    for match in ADDRESS.finditer(text):
        start, end = match.start(), max(match.end(), match.end("name"), match.end("path"))
        if not (_TECHNOLOGY.match(text, start) or _CONTRACTION.match(text, start)):
            yield start, end, _address(match)


def may_be_two_sentences(text: str, start: int, end: int) -> bool:
    """As "the desk.Top shelf" may. `find` keeps it, for a rule that names that very site."""
    if _ZONE_THAT_IS_NO_WORD.search(text, start, end) or _NAME_AT_THE_END.match(text, start):
        return False
    return _TWO_SENTENCES.match(text, start) is not None


def _lacks_a_space(text: str, start: int, end: int) -> bool:
    return not text[start].isupper() and may_be_two_sentences(text, start, end)


def removed(text: str, *, keep: str = "") -> str:
    """The text with blanks for its addresses, except those on the host to `keep`."""
    for start, end, address in find(text):
        if address.host != keep and not _lacks_a_space(text, start, end):
            text = text[:start] + " " * (end - start) + text[end:]
    return text


def is_surely_a_site(written: str) -> bool:
    """Rather than words with a dot between them."""
    return _SITE.search(written) is not None


def may_be_a_person(written: str) -> bool:
    """As "Mary.Lee" and "J.smith" may."""
    return written.istitle() or _INITIAL.match(written) is not None


def _step(path: str) -> str:
    return match[0] if (match := _STEP.match(path)) else ""


def _address(match: regex.Match[str]) -> Address:
    if not match["host"]:
        path = match["name"] or INVITE + match["invite"]
        return _on_telegram(path.lower())._replace(is_link=match[0] != "@")
    host = match["host"].lower().strip("-_").removeprefix("www.")
    path = (match["path"] or "").lower().lstrip("/").rstrip("/.,;:!?)'")
    name, _, parent = host.partition(".")
    if parent == TELEGRAM:
        return _on_telegram(f"{name}/{path}".rstrip("/"))
    if host in _ALIASES:
        return _on_telegram(_JOIN_CHAT.sub(INVITE, _TO_ACCOUNT.sub("", path)))
    return Address(host, path)


def _on_telegram(path: str) -> Address:
    return Address(TELEGRAM, match[0] if (match := _TELEGRAM_PATH.match(path)) else path)


def promotes_an_address(name: str) -> bool:
    """As "Free coins at shop.example" does, and "ann.lee" and "Dr.Ann Lee" do not."""
    name = clean(name)
    for start, end, address in find(name):
        written, follows_words = name[start:end], any(map(str.isalpha, name[:start]))
        if _lacks_a_space(name, start, end) and not is_surely_a_site(written):
            continue
        if address.is_invitation:
            return True
        if address.is_link and (
            address.host == TELEGRAM
            or is_surely_a_site(written)
            or (follows_words and not may_be_a_person(written))
            or (written.islower() and sum(word.isalnum() for word in name.split()) > 1)
        ):
            return True
    return False
