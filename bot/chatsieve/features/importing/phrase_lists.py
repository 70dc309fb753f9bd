"""Phrases that an import brings: tg-spam's, or a list as people keep one."""

import re
from pathlib import Path
from typing import NamedTuple

from chatsieve.core import Core, Refusal
from chatsieve.features import rules
from chatsieve.features.rules import rulebook
from chatsieve.wording.refusals import Refused
from chatsieve_model import InputError, files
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


def as_rules(core: Core, chat: int, phrases: list[Phrase], kind: rulebook.Kind) -> Rules:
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
            if known := {old.key for old in existing.get(key, []) if _stays(old, kind)}:
                found.known.update(known)
            else:
                found.new.setdefault(key, phrase)
    room, added = max(0, rules.MOST_RULES - len(existing)), len(found.new.keys() - existing.keys())
    if added > room:
        raise InputError(
            f"nothing was imported: a group can have {rules.MOST_RULES:,} phrases and domains, "
            f"so this one has room for {room:,}, and the list would add {added:,}. "
            "Shorten the list."
        )
    return found


def _stays(old: rulebook.Rule, kind: rulebook.Kind) -> bool:
    """A list overrules no admin, but may block what was only suspect."""
    return old.kind != "suspect" or kind == "suspect"


def remarks_on(dropped: list[str]) -> list[str]:
    more = len(dropped) - MOST_DROPPED_NAMED
    return dropped[:MOST_DROPPED_NAMED] + ([f"Dropped {more:,} more."] if more > 0 else [])
