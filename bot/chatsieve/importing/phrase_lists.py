"""Phrases that an import brings."""

from collections import Counter

from chatsieve.core import Core, Refusal
from chatsieve.moderation import choices
from chatsieve.store import rules


def new_rules(core: Core, chat: int, phrases: list[str], skipped: Counter[str]) -> dict[str, str]:
    known = {rule.key for rule in rules.of(core.db, chat)}
    new: dict[str, str] = {}
    for phrase in phrases:
        try:
            if (key := choices.key_for_rule(phrase, known)) not in known:
                known.add(key)
                new[key] = phrase.strip()
        except Refusal:
            skipped["phrases that are empty, too long or too many"] += 1
    return new
