"""Phrases that an import brings: tg-spam's, or a list as people keep one."""

import re
from pathlib import Path
from typing import NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.features import rules
from chatsieve.features.rules import rulebook
from chatsieve.wording.refusals import Refused
from chatsieve_model import InputError, files
from chatsieve_model.engine import clean, word_skeleton
from chatsieve_model.files import Contents, explaining

MOST_DROPPED_NAMED = 10
_EXPORT = re.compile(
    rb"""\W*<[!?h]
    |[^\w\[]*\{.*"(?:(?:chats|messages|contacts|personal_information)"\s*:
    |type"\s*:\s*"(?:private|public)_)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_SAMPLES = re.compile(r"ham([-_ ].*)?|spam[-_ ](samples|dynamic).*", re.IGNORECASE)
_EXCEPTIONS = re.compile(r"(exclude|allow|white[-_ ]?list).*", re.IGNORECASE)
# Ways to say "in private". The stock lists of other filters have them, and members say them too.
_IN_PRIVATE = word_skeleton("лс личку личке личные личных приват dm dms pm inbox").split()
MOST_WORDS_OF_A_CALL = 3

Phrase = tuple[str, str]  # Its place in the file, and its text


class Rules(NamedTuple):
    new: dict[str, str]  # The text of each rule that the group lacks, by its key
    known: set[str]  # The keys under which it has the others
    dropped: list[str]  # Why the rest are no rules


def is_list(path: Path) -> bool:
    """Whether it is anything but a chat export, under whatever name."""
    if path.is_dir() or path.name == "result.json":
        return False
    with explaining(path), path.open("rb") as file:
        return not _EXPORT.match(file.read(4096).replace(b"\0", b""))


def read(path: Path, encoding: str | None) -> tuple[list[Phrase], Contents]:
    if _EXCEPTIONS.fullmatch(path.stem):
        raise InputError(f"{path}: by its name, phrases to allow. To block them, rename the file.")
    if _SAMPLES.fullmatch(path.stem):
        raise InputError(
            f"{path}: by its name, whole messages, which are for `train`. "
            "If it is a list of phrases to block, rename it."
        )
    entries, contents = files.read_list(path, encoding)
    if 2 * sum(len(text) > rules.LONGEST_RULE for _, text in entries) > len(entries):
        raise InputError(
            f"{path}: most lines have over {rules.LONGEST_RULE} characters. "
            "Give one phrase a line. Whole messages are for `train`."
        )
    return entries, contents


def as_rules(core: Core, chat: int, phrases: list[Phrase]) -> Rules:
    """Raises InputError unless the group has room for them all."""
    existing, found = rulebook.by_meaning(core.db, chat), Rules({}, set(), [])
    for place, entry in phrases:
        for phrase in rulebook.split(" ".join(entry.split())):
            try:
                if phrase.startswith("="):
                    raise Refusal(Refused.WHOLE_MESSAGE_RULE)
                key = rules.understand(phrase).key
            except Refusal as refusal:
                found.dropped.append(f"Dropped {place}, {phrase[:40]!r}: {refusal}")
                continue
            if key in existing:
                found.known.update(old.key for old in existing[key])
            else:
                found.new.setdefault(key, phrase)
    if len(found.new) > (room := max(0, rules.MOST_RULES - len(existing))):
        raise InputError(
            f"nothing was imported: a group can have {rules.MOST_RULES:,} phrases and domains, "
            f"so this one has room for {room:,}, and the list would add {len(found.new):,}. "
            "Shorten the list."
        )
    return found


def kind_of(phrase: str) -> rulebook.Kind:
    """A bare call to write in private is only suspect."""
    words = re.findall(r"[\w.@/]+", word_skeleton(clean(phrase).lower()))
    is_a_call = len(words) <= MOST_WORDS_OF_A_CALL and any(word in _IN_PRIVATE for word in words)
    return "suspect" if is_a_call else "block"


def remarks_on(dropped: list[str]) -> list[str]:
    more = len(dropped) - MOST_DROPPED_NAMED
    return dropped[:MOST_DROPPED_NAMED] + ([f"Dropped {more:,} more."] if more > 0 else [])
