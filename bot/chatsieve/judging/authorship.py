"""Scammers copy members' listings and photos. Whoever posted one first is no copier."""

from dataclasses import replace

from chatsieve.botapi.post import Post, merged
from chatsieve.core import Core
from chatsieve.judging import rulebook
from chatsieve.judging.findings import Finding
from chatsieve.store import authors, groups, incidents
from chatsieve.store.groups import Group
from chatsieve_model.engine import Fingerprint
from chatsieve_model.records import Message


def keys(message: Message) -> list[int]:
    """One for its words and links, and one for each file."""
    return Fingerprint.of(message).keys(0)


def word_keys(message: Message) -> list[int]:
    return keys(Message(message.text))


def excused(core: Core, group: Group, posts: list[Post], finding: Finding) -> Finding:
    """The finding on a copy of confirmed spam, unless its sender is the one who was copied."""
    if finding.verdict != "spam" or not _posted_it_first(core, group, posts, finding):
        return finding
    message = merged(posts)
    # Without the group's labels, since the one on the copy has tilted them.
    result = core.engine.classify(message, None, group.budget(core.budget))
    if rule := rulebook.of(core.db, group).match(message.text).blocked:
        return Finding("spam", "rule", result, quote=rule.text)
    if result.verdict == "spam":
        return Finding("spam", "score", result)
    return Finding("unsure", "original", result)


def _posted_it_first(core: Core, group: Group, posts: list[Post], finding: Finding) -> bool:
    if not (finding.copy_of and (repeat := finding.result.repeat)):
        return False
    db, sender, message = core.db, posts[0].sender.id, merged(posts)
    if finding.reason == "picture" or finding.in_picture:
        mine = Fingerprint.of(message)
        stolen = mine.files & Fingerprint.of(repeat.original).files or mine.files
        wanted = replace(mine, words=(), links=frozenset(), files=stolen).keys(0)
        needed = max(len(wanted), 1)
    else:
        wanted, needed = word_keys(message) + word_keys(repeat.original), 1
    return not incidents.has_spammed(db, group.chat, sender) and any(
        authors.count(db, each.chat, sender, wanted) >= needed
        for each in (group, *groups.linked(db, group))
    )
