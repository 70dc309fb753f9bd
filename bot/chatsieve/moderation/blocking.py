"""Setting a group's blocked and allowed phrases and domains."""

import sys
from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple

from chatsieve.botapi.post import Json
from chatsieve.core import Core, Refusal
from chatsieve.judging import rulebook
from chatsieve.judging.rulebook import Meaning, Rulebook, meaning_of
from chatsieve.moderation.rulings import require_right
from chatsieve.store import groups, history, messages, rules
from chatsieve.store.groups import Admin, Group
from chatsieve.store.rules import Rule
from chatsieve.wording.refusals import Why

LONGEST_RULE = 100
MOST_RULES = 1_000
GOOD_MESSAGES_TRIED = 1_000  # Of the labels, and again of the recent messages
CHARACTERS_TRIED = 25_000  # Of texts, and again of names. Every group waits meanwhile.


class Added(NamedTuple):
    kind: rules.Kind
    meanings: list[Meaning]
    caught: list[str]  # Good messages that these rules would have blocked


def keys_of(core: Core, chat: int) -> dict[str, Rule]:
    return {_key(rule): rule for rule in rules.in_force(core.db, groups.current(core.db, chat))}


def _key(rule: Rule) -> str:
    """By what it means today, which may not be the key that it was stored under."""
    return meaning.key if (meaning := meaning_of(rule.text)) else rule.key


def understand(text: str, existing: Collection[str]) -> Meaning:
    """Raises Refusal if the text cannot be a rule beside the existing keys."""
    if len(text) > LONGEST_RULE:
        raise Refusal(Why.BAD_RULE, count=LONGEST_RULE)
    if not (meaning := meaning_of(text)):
        raise Refusal(Why.EMPTY_RULE)
    if meaning.key not in existing and len(existing) >= MOST_RULES:
        raise Refusal(Why.TOO_MANY_RULES, count=MOST_RULES)
    return meaning


def add(core: Core, group: Group, text: str, kind: rules.Kind, admin: Admin) -> Added:
    """Each rule in the text, in place of any for the same thing. All or none."""
    require_right(admin)
    existing = keys_of(core, group.chat)
    keys, new = set(existing), {}
    for each in rulebook.split(text) or [""]:
        meaning = understand(each, keys)
        keys.add(meaning.key)
        new[meaning] = each
    before = []
    for meaning, each in new.items():
        old = existing.get(meaning.key)
        # A linked group's rule for the same thing would contradict it.
        for rule in _namesakes(core, group, old):
            before.append(_stored(rule))
            rules.put(core.db, rule.chat, rule.key, rule.text, None)
        before.append({"chat": group.chat, "key": meaning.key, "text": each, "kind": None})
        rules.put(core.db, group.chat, meaning.key, each, kind)
    history.add(core.db, group.chat, admin, core.now(), "rule", {"steps": before}, kind)
    caught = good_messages_with(core, group.chat, list(new.values())) if kind == "block" else []
    return Added(kind, list(new), caught)


def remove(core: Core, group: Group, number: int, admin: Admin) -> None:
    require_right(admin)
    chosen = next((each for each in rules.in_force(core.db, group) if each.id == number), None)
    if alike := _namesakes(core, group, chosen):
        change = {"steps": list(map(_stored, alike))}
        history.add(core.db, group.chat, admin, core.now(), "rule", change, "removed")
        for rule in alike:
            rules.put(core.db, rule.chat, rule.key, rule.text, None)


def _namesakes(core: Core, group: Group, rule: Rule | None) -> list[Rule]:
    if not rule:
        return []
    return [each for each in rules.in_force(core.db, group) if _key(each) == _key(rule)]


def _stored(rule: Rule) -> Json:
    return {"chat": rule.chat, "key": rule.key, "text": rule.text, "kind": rule.kind}


def good_messages_with(core: Core, chat: int, texts: list[str]) -> list[str]:
    """Those that the rules would block. One that goes for a name has that name in front."""
    book = Rulebook(
        rule for rule in rules.of(core.db, chat) if rule.kind == "allow" or rule.text in texts
    )
    learnt = core.engine.search(chat, "", "ham", sys.maxsize, GOOD_MESSAGES_TRIED)
    posts = messages.unchallenged(core.db, chat, GOOD_MESSAGES_TRIED)
    good = [lesson.example.message.text for lesson in learnt] + [post.text for post in posts]
    caught = {text: text for text in _affordable(good) if book.match(text).blocked}
    named = [
        (name, post.text)
        for post in posts
        for name in (post.sender.signature, *post.sources.splitlines())
    ]
    names = _affordable([name for name, _ in named])
    blocked = {name for name in names if book.match_names(name).blocked}
    for name, text in named:
        if name in blocked:
            caught.setdefault(text, f"{name}: {text}")
    return list(caught.values())


def _affordable(texts: list[str]) -> list[str]:
    """The shortest go first, so that a few long ones cannot crowd out the rest."""
    distinct = sorted(dict.fromkeys(texts), key=len)
    totals = accumulate(map(len, distinct))
    return [text for text, total in zip(distinct, totals, strict=True) if total <= CHARACTERS_TRIED]
