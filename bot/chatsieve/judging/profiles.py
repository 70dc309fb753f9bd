"""Whether a person's name, bio or personal channel is an advert."""

import zlib
from dataclasses import replace

from chatsieve.botapi.post import Sender
from chatsieve.core import Core
from chatsieve.judging import addresses, findings, rulebook
from chatsieve.judging.findings import Finding
from chatsieve.store import evidence
from chatsieve.store.groups import Group
from chatsieve_model.engine import clean, clue_words
from chatsieve_model.records import FILE, Message

# Honest bios read more like adverts than honest messages do, so they get more benefit of the doubt.
LENIENCY = 3
SHORTEST_JUDGED = 8  # In characters
MOST_TOKENS = 60


def advert_in(core: Core, group: Group, person: Sender, bio: str = "") -> Finding | None:
    """From what is at hand: their name, and whatever a lookup has found."""
    found = evidence.get(core.db, evidence.Key.of_person(group.chat, person.id), core.now()) or {}
    texts = [
        text for text in (person.name, bio, *found.get("texts", ())) if len(text) >= SHORTEST_JUDGED
    ]
    if not texts:
        return None
    taught = _as_tokens(texts)
    result = core.engine.classify(taught, group.chat, group.budget(core.budget))
    if result.copy_of == "ham":
        return None
    for text in texts:
        finding = _of_text(core, group, text)
        if finding.verdict != "ham" or (text == person.name and findings.promotes_an_address(text)):
            return Finding(
                "unsure", "profile", finding.result, "profile", text, profile=taught.extra
            )
    if result.verdict != "ham" and len(texts) > (person.name in texts):  # A name has namesakes.
        return Finding(
            "unsure", "profile", result, "profile", "\n".join(texts), profile=taught.extra
        )
    return None


def _of_text(core: Core, group: Group, text: str) -> Finding:
    """A link to one's own site is what a bio is for, so only a rule can hold it against them."""
    if rulebook.of(core.db, group).match(text).blocked:
        return findings.of_message(core, group, Message.of(text))
    budget, text = (
        group.budget(core.budget),
        addresses.removed(clean(text), keep=addresses.TELEGRAM),
    )
    if not any(address.is_invitation for _, _, address in addresses.find(text)):
        budget = replace(budget, flag=min(budget.flag * LENIENCY, budget.delete))
    return findings.of_message(core, group, Message.of(text), budget)


def _as_tokens(texts: list[str]) -> Message:
    """So that a ruling on a profile changes no message's score. The last token knows it again."""
    whole = " ".join(texts)
    words = list(dict.fromkeys(filter(str.isalnum, clue_words(whole))))[:MOST_TOKENS]
    known_again = f"{FILE}profile {zlib.crc32(whole.encode(errors='replace'))}"
    return Message.of("", [*(f"profile:{word}" for word in words), known_again])
