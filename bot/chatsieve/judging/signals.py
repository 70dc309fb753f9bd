"""Reasons for doubt besides the score. None of them bans or teaches."""

import re
from collections.abc import Iterable

from chatsieve.botapi.post import Post
from chatsieve.core import Core
from chatsieve.judging import addresses, policy, profiles, standing
from chatsieve.judging.findings import Finding
from chatsieve.judging.standing import Standing
from chatsieve.store import evidence, groups, incidents, messages, raid_log
from chatsieve.store.evidence import Key
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Reason
from chatsieve_model.engine import Fingerprint, clean
from chatsieve_model.records import Message

FEW_WORDS = 3
SHORTEST_QUESTION = 2
REPEATS = 3
REPEATS_TO_FLOOD = 8  # From someone who is not held for it
REPEAT_SECONDS = 600
SPREAD_SECONDS = 3600
REPEAT_SPAN = 200  # In message ids
SUBSTANTIAL_WORDS = 5
LONGEST_GREETING = 7  # In words
LONGEST_WISH = 20
FLOOD_MESSAGES = 10
FLOOD_SECONDS = 15
FLOOD_IS_OVER_SECONDS = 300
MOST_RECALLED = 200

_ELSEWHERE = {"kind:story", "kind:external_reply"}
# What people copy from each other on a birthday or a holiday, however long it is
_WISH = re.compile(
    r"\b(happy|merry|congrat|welcome|good (morning|night)|get well|condolence|поздравля|доброе утро"
    r"|с (дн[её]м|новым|наступающ|праздник)|вітаю|з (днем|новим)|feli[zc]|parab[eé]ns|alles gute"
    r"|frohe|selamat|joyeux|auguri|تبریک|مبارک)|快乐|恭喜",
    re.IGNORECASE,
)


def apply(
    core: Core, group: Group, posts: list[Post], finding: Finding, who: Standing, *, edited: bool
) -> Finding:
    """The finding on an untrusted sender's message, given who they are and how they behave."""
    post = posts[-1]
    if finding.verdict == "spam" or post.voice == "notice":
        return finding
    is_cleared = finding.result.copy_of == "ham"

    def doubt(reason: Reason, alike: Iterable[Post] = ()) -> Finding:
        return Finding("unsure", reason, finding.result, alike=tuple(alike))

    own = [] if edited else _recent(core, post)
    if not is_cleared and (alike := _own_repeats(post, own)):
        if not (who.passed or _is_a_wish(post.message)):
            return doubt("repeat", alike)
        if len(alike) >= REPEATS_TO_FLOOD - 1 and _may_mute(core, post):
            return doubt("flood")
    if not who.newcomer:
        return doubt("flood") if _is_flood(core, post, own) else finding
    raid = None if edited else raid_log.current(core.db, group.chat, core.now())
    in_raid = raid and post.date >= raid.start
    if not (is_cleared or in_raid) and (alike := _others_repeats(core, group, post)):
        return doubt("repeat", alike)
    if not is_cleared and (alike := _in_linked_groups(core, group, post)):
        return doubt("spread", alike)
    if finding.verdict != "ham":
        return finding
    if advert := profiles.advert_in(core, group, post.sender):
        return advert
    if not is_cleared and (source := _doubted_outside(core, group, post)):
        return doubt(source)
    if not is_cleared and _is_bare(post):
        return doubt("channel" if post.sender.is_channel else "bare")
    if group.holds and not post.is_bare_command:
        if in_raid:
            return doubt("raid")
        if _is_checked(group, post, edited=edited):
            return doubt("setting")
    return doubt("flood") if _is_flood(core, post, own) else finding


def _doubted_outside(core: Core, group: Group, post: Post) -> Reason | None:
    def says(key: Key, what: str) -> bool:
        found = core.may_ask(group, key.source) and evidence.get(core.db, key, core.now())
        return bool(found and found[what])

    for name in ("cas", "lols"):
        if says(Key.of_person(group.chat, post.sender.id, name), "is_listed"):
            return name
    return "llm" if says(Key.of_opinion(post), "is_spam") else None


def _is_bare(post: Post) -> bool:
    if post.sender.is_channel:
        return True
    invites = any(address.is_invitation for _, _, address in addresses.find(clean(post.text)))
    if not invites and _ELSEWHERE.isdisjoint(post.extra):
        return False
    rest = addresses.removed(clean(post.own_text))
    words = Fingerprint.of(Message.of(rest)).size
    return words < (SHORTEST_QUESTION if "?" in rest else FEW_WORDS + 1)


def _is_checked(group: Group, post: Post, *, edited: bool) -> bool:
    if group.checks == "doubt":
        return False
    has_more = any(token.startswith("kind:") for token in post.extra) or bool(
        Fingerprint.of(post.message).links
    )
    return has_more or (group.checks == "always" and not edited)


def _recent(core: Core, post: Post) -> list[Post]:
    """The sender's other messages of the last minutes, if they could make a repeat or a flood."""
    since = post.date - REPEAT_SECONDS
    if messages.count_since(core.db, post, since) < REPEATS - 1:
        return []
    found = messages.untrusted_since(core.db, post.chat, post.sender.id, since, MOST_RECALLED)
    return [each for each in found if each.id < post.id]


def _own_repeats(post: Post, own: list[Post]) -> list[Post]:
    # Each file of an album may have the same caption, and a batch of forwards the same source.
    size, album = len(post.text), post.album or None
    near = [
        each for each in own if abs(len(each.text) - size) <= size // 10 and each.album != album
    ]
    if len(near) < REPEATS - 1 or (mine := Fingerprint.of(post.message)).size < SUBSTANTIAL_WORDS:
        return []
    alike = {
        each.album or each.id: each
        for each in near
        if Fingerprint.of(each.message).has_words_of(mine)
    }
    return list(alike.values()) if len(alike) >= REPEATS - 1 else []


def _others_repeats(core: Core, group: Group, post: Post) -> list[Post]:
    message, db, now = post.message, core.db, core.now()
    if (mine := Fingerprint.of(message)).size < SUBSTANTIAL_WORDS:
        return []
    alike = [
        each
        for each in messages.around(db, post, post.date - REPEAT_SECONDS, REPEAT_SPAN)
        if each.voice != "notice"
        and Fingerprint.of(each.message).overlaps(mine)
        and standing.with_evidence(
            db, group, each.sender, standing.of(db, group, each.sender, now), now
        ).newcomer
    ]
    if len({each.sender.id for each in alike}) < REPEATS - 1:
        return []
    return [] if _is_greeting(core, group, message, mine) else alike


def _in_linked_groups(core: Core, group: Group, post: Post) -> list[Post]:
    if not group.linked_by:
        return []
    db, message, mine = core.db, post.message, Fingerprint.of(post.message)
    if mine.size < SUBSTANTIAL_WORDS and not mine.links:
        return []
    since = post.date - SPREAD_SECONDS
    alike = [
        each
        for other in groups.linked(db, group)
        for each in messages.untrusted_since(db, other.chat, post.sender.id, since, MOST_RECALLED)
        if (theirs := Fingerprint.of(each.message)).overlaps(mine) or theirs.has_words_of(mine)
    ]
    return [] if alike and _is_greeting(core, group, message, mine) else alike


def _is_a_wish(message: Message) -> bool:
    mine = Fingerprint.of(message)
    return mine.size <= LONGEST_WISH and not mine.links and bool(_WISH.search(message.text))


def _is_greeting(core: Core, group: Group, message: Message, mine: Fingerprint) -> bool:
    if _is_a_wish(message):
        return True
    repeat = core.engine.repeat(message, message, group.chat, group.budget(core.budget))
    return mine.size <= LONGEST_GREETING and not (repeat and repeat.likeness == "distinctive")


def _is_flood(core: Core, post: Post, own: list[Post]) -> bool:
    """By the messages' own dates. An album is one message, and forwards come in batches."""
    if len(own) < FLOOD_MESSAGES - 1:
        return False
    burst = {
        "forwards" if "kind:forward_origin" in each.extra else each.album or each.id
        for each in (*own, post)
        if post.date - each.date < FLOOD_SECONDS
    }
    return len(burst) >= FLOOD_MESSAGES and _may_mute(core, post)


def _may_mute(core: Core, post: Post) -> bool:
    if core.now() - post.date > FLOOD_IS_OVER_SECONDS:
        return False
    last = incidents.latest_for(core.db, post.chat, post.sender.id, "flood")
    return not last or core.now() - last.time > policy.FLOOD_MUTE_SECONDS
