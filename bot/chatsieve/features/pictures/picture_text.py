"""Having the text and QR codes in a picture read on this machine, and judging them."""

import asyncio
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
from chatsieve.store import evidence, groups, incidents, tasks
from chatsieve.store.evidence import Key
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Action, Hit, Incident, Weight
from chatsieve.telegram import media
from chatsieve.telegram.api import ApiRejected
from chatsieve.telegram.media import Picture
from chatsieve.telegram.post import Json, Sender
from chatsieve_model.records import Message

SOURCE = "pictures"
# These two have lanes of their own, which take turns with the first at the reader.
FOR_AN_ADMIN = "pictures for an admin"
FURTHER = "further pictures"  # Portraits, and a sender's pictures beyond an album
ALBUM = 10
# In each of a group's lanes. With few, a script could hide an advert behind blanks. With no end to
# them, looking over the queue would slow every group.
MOST_WAITING = 5_000
LATEST_COUNTED = 100  # So that a picture costs the same to queue in a raid of any size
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


def _ask(context: Context, action: Action) -> None:
    if not (context.posts and context.post.original) or context.standing.trusted:
        return
    core, group, post = context.core, context.group, context.post
    if groups.is_staff(core.db, group, post.sender.id):
        return
    for picture in media.pictures_in([post]) if core.may_ask(group, SOURCE) else ():
        theirs = tasks.count_about(core.db, SOURCE, group.chat, post.sender.id, LATEST_COUNTED)
        lane = SOURCE if theirs < ALBUM else FURTHER
        # One that is held already may be about to come back, which it must not do unread.
        is_held = action == "hold" and incidents.about(core.db, post) is not None
        _have_read(core, group, picture, post.sender, lane, always=is_held, message=post.id)


def _ask_for_admin(core: Core, incident: Incident) -> None:
    ask = partial(_have_read, core, groups.ensure(core.db, incident.chat))
    for picture in media.pictures_in([incident.pasted] if incident.pasted else []):
        ask(picture, incident.sender, FOR_AN_ADMIN, pasted=incident.id)
    for post in incident.posts:
        for picture in media.pictures_in([post]):
            ask(picture, post.sender, FOR_AN_ADMIN, message=post.id)


def _ask_about_portrait(core: Core, group: Group, portrait: Picture, asked: Json) -> None:
    occasion = {name: asked[name] for name in ("date", "reacted") if name in asked}
    _have_read(core, group, portrait, Sender(**asked["person"]), FURTHER, **occasion)


def _have_read(
    core: Core,
    group: Group,
    picture: Picture,
    sender: Sender,
    lane: str,
    *,
    always: bool = False,
    **about: Any,
) -> None:
    """Each message gets a task, for its recheck. A file that is known by then is not read again."""
    key = Key(group.chat, picture.name, SOURCE)
    if not core.may_ask(group, SOURCE) or evidence.get(core.db, key, core.now()):
        return
    if always or tasks.count_in(core.db, lane, group.chat) < MOST_WAITING:
        about |= {"file": picture.file_id, "thumbnail": picture.thumbnail_id}
        lookups.queue(core, key, sender, lane, **about)


async def _read(attempt: Attempt, file_id: str, thumbnail_id: str | None = None) -> Json:
    """A file may be made too large or slow for the reader, while members see its thumbnail."""
    async with asyncio.timeout(DOWNLOAD_SECONDS):
        picture = await attempt.api.download(file_id, MOST_BYTES)
    try:
        return await attempt.core.sources[SOURCE].ask(picture)
    except Unreadable:
        if not thumbnail_id:
            raise
        return await _read(attempt, thumbnail_id)


async def _fetch(attempt: Attempt, answer: Json) -> None:
    asked = attempt.task.payload
    try:
        answer |= await _read(attempt, asked["file"], asked.get("thumbnail"))
    except ApiRejected as error:
        # Telegram also calls an id wrong when it cannot fetch it just now.
        raise Unanswered("refused", str(error), may_pass=True) from None
    except Unreadable as error:
        answer["text"] = ""  # It would only cost the same again.
        raise Unanswered(error.cause, error.cause) from None


# One picture is fetched while another is read.
_LOOKUP = Lookup(SOURCE, _fetch, lambda read: read.get("text"), kept_days=2, at_once=2, tries=3)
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
    *map(_LOOKUP.task_kind, (SOURCE, FOR_AN_ADMIN, FURTHER)),
)
