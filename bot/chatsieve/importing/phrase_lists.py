"""Phrases that an import brings: tg-spam's, or a file of one a line."""

import re
from pathlib import Path

from chatsieve.core import Core, Refusal
from chatsieve.moderation import blocking
from chatsieve.wording.refusals import Why
from chatsieve_model import InputError, files
from chatsieve_model.files import Contents, explaining

_QUOTED_LIST = re.compile(r'(?:\s*"[^"]*"\s*,?)+')
_NOT_PHRASES = re.compile(r"(spam|ham|exclude)([-_ ].*)?", re.IGNORECASE)

Phrase = tuple[str, str]  # Its place in the file, and its text


def is_list(path: Path) -> bool:
    """Whether it is plain text, and no chat export under another name."""
    if path.suffix.lower() != ".txt":
        return False
    with explaining(path), path.open("rb") as file:
        return not re.match(rb'\W*\{\W*"(name|about)"', file.read(100))


def read(path: Path) -> tuple[list[Phrase], Contents]:
    if _NOT_PHRASES.fullmatch(path.stem):
        raise InputError(
            f"{path}: by its name, not a list of phrases to block. Samples are for `train`."
        )
    text, contents = files.read_text(path)
    found = [
        (f"line {number}", phrase.strip())
        for number, line in enumerate(text.splitlines(), 1)
        for phrase in (
            re.findall(r'"([^"]*)"', line)
            if _QUOTED_LIST.fullmatch(line.strip()[:1000])
            else [line]
        )
        if phrase.strip()
    ]
    if not found:
        raise InputError(f"{path}: there are no phrases in it")
    return found, contents


def new_rules(core: Core, chat: int, phrases: list[Phrase]) -> tuple[dict[str, str], list[str]]:
    """The text of each rule that the group lacks, by its key, and why the rest are dropped."""
    known = set(blocking.keys_of(core, chat))
    new, dropped = {}, []
    for place, phrase in phrases:
        try:
            if phrase.startswith("="):
                raise Refusal(Why.WHOLE_MESSAGE_RULE)
            if (key := blocking.understand(phrase, known).key) not in known:
                known.add(key)
                new[key] = phrase.strip()
        except Refusal as refusal:
            dropped.append(f"Dropped {place}, {phrase[:40]!r}: {refusal}")
    return new, dropped
