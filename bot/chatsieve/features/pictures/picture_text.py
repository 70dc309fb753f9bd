"""Having the text and QR codes in a picture read on this machine, and judging them."""

import asyncio
from collections import Counter
from functools import partial
from typing import Any

from chatsieve.core import Core
from chatsieve.detect import detection, lookalikes
from chatsieve.detect.detection import ANY_TEXT, Context, Detector, Finding, Judgement
from chatsieve.features.pictures.reading import MOST_BYTES, Unreadable
from chatsieve.incidents import lookups
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import OnAttention, OnJudged, OnPortrait
from chatsieve.incidents.lookups import Lookup, Unanswered
from chatsieve.store import evidence, groups, tasks
from chatsieve.store.evidence import Key
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Action, Hit, Incident, Weight
from chatsieve.telegram import media
from chatsieve.telegram.api import ApiRejected
from chatsieve.telegram.media import Picture
from chatsieve.telegram.post import Json, Sender
from chatsieve_model.records import Message

SOURCE = "pictures"
MOST_WAITING = 50  # In one group. An admin's question may have twice as many ahead of it.
AT_ONCE_FROM_ONE = 10  # An album. Its sender's further pictures let other people's go first.
DOWNLOAD_SECONDS = 30


def _readings(context: Context) -> list[Judgement]:
    """A harmless caption does not soften a picture, nor harmless words in a picture its caption."""
    if not context.media_text or context.is_cleared:
        return []
    judge = partial(detection.judge_text, context.core, context.group, terms=context.terms)
    caption, whole = context.message, judge(context.message.showing(context.media_text))
    if not caption.text.strip():
        return [whole]
    alone = judge(Message("").showing(context.media_text))
    return [alone] if judge(caption).verdict != "ham" else [whole, alone]


def _copied(context: Context) -> Judgement | None:
    """Everybody sends the same stickers, and a member's own picture is no copy."""
    if any(each.is_stock for each in media.pictures_in(context.posts)):
        return None
    for judged in context.once(_readings):
        repeat = judged.result.repeat
        is_copy = repeat and repeat.likeness == "distinctive"
        if repeat and is_copy and not lookalikes.posted_it_first(context, repeat, by_files=True):
            return judged
    return None


def copy_in_picture(context: Context) -> Finding | None:
    judged = _copied(context) if context.media_text else None
    return judged and Finding(result=judged.result, copy_of=judged.copy_of)


def phrase_in_picture(context: Context) -> Finding | None:
    for judged in context.once(_readings) if context.media_text else ():
        for hit in judged.hits:
            if hit.weight == Weight.SPAM and hit.detail:
                return Finding(hit.detail, judged.result)
    return None


def score_of_picture(context: Context) -> Finding | None:
    """Only ever doubtful: a member who shows a screenshot of a scam is no spammer."""
    for judged in context.once(_readings) if context.media_text else ():
        is_doubted = any(hit.weight > Weight.WEAK and not hit.detail for hit in judged.hits)
        if is_doubted and not _copied(context):
            return Finding(result=judged.result)
    return None


def _ask(context: Context, _: Action) -> None:
    if context.posts and context.post.original and not context.standing.trusted:
        core, group, post = context.core, context.group, context.post
        if not groups.is_staff(core.db, group, post.sender.id):
            pictures = media.pictures_in([post])
            _have_read(core, group, pictures, post.sender, MOST_WAITING, message=post.id)


def _ask_for_admin(core: Core, incident: Incident) -> None:
    ask = partial(_have_read, core, groups.ensure(core.db, incident.chat))
    if incident.pasted:
        pictures = media.pictures_in([incident.pasted])
        ask(pictures, incident.sender, 2 * MOST_WAITING, pasted=incident.id)
    for post in incident.posts:
        ask(media.pictures_in([post]), post.sender, 2 * MOST_WAITING, message=post.id)


def _ask_about_portrait(core: Core, group: Group, portrait: Picture, asked: Json) -> None:
    """A crowd's portraits leave room for the pictures in messages."""
    occasion = {name: asked[name] for name in ("date", "reacted") if name in asked}
    _have_read(core, group, [portrait], Sender(**asked["person"]), MOST_WAITING // 5, **occasion)


def _have_read(
    core: Core, group: Group, pictures: list[Picture], sender: Sender, most: int, **about: Any
) -> None:
    """Each message gets a task, for its recheck. A file that is known by then is not read again."""
    for picture in pictures if core.may_ask(group, SOURCE) else ():
        key = Key(group.chat, picture.name, SOURCE)
        if evidence.get(core.db, key, core.now()):
            continue
        waiting = tasks.waiting_in(core.db, SOURCE, group.chat)
        shares = Counter(task.payload["person"]["id"] for task in waiting)
        if len(waiting) >= most:
            ((greediest, share),) = shares.most_common(1)
            if share <= max(shares[sender.id] + 1, AT_ONCE_FROM_ONE):
                return
            theirs = [task for task in waiting if task.payload["person"]["id"] == greediest]
            tasks.remove(core.db, theirs[-1:])
        delay = max(0, shares[sender.id] + 1 - AT_ONCE_FROM_ONE)
        lookups.queue(core, key, sender, file=picture.file_id, delay=delay, **about)


async def _fetch(attempt: Attempt, answer: Json) -> None:
    try:
        async with asyncio.timeout(DOWNLOAD_SECONDS):
            picture = await attempt.api.download(attempt.task.payload["file"], MOST_BYTES)
        answer |= await attempt.core.sources[SOURCE].ask(picture)
    except ApiRejected as error:
        # Telegram also calls an id wrong when it cannot fetch it just now.
        raise Unanswered("refused", str(error), may_pass=True) from None
    except Unreadable as error:
        answer["text"] = ""  # It would only cost the same again.
        raise Unanswered(error.cause, error.cause) from None


ROWS = (
    # With no penalty, since it may be a warning, or misread
    Detector(copy_in_picture, ANY_TEXT, Hit("picture copy", Weight.SPAM, is_from_evidence=True)),
    Detector(
        phrase_in_picture, ANY_TEXT, Hit("picture phrase", Weight.SPAM, is_from_evidence=True)
    ),
    Detector(score_of_picture, ANY_TEXT, Hit("picture score", Weight.DOUBT, is_from_evidence=True)),
    OnJudged(_ask),
    OnAttention(_ask_for_admin),
    OnPortrait(_ask_about_portrait),
    # One picture is fetched while another is read.
    Lookup(
        SOURCE, _fetch, lambda read: read.get("text"), kept_days=2, at_once=2, tries=3
    ).task_kind(),
)
