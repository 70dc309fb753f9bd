"""Whether a newcomer's profile is an advert, when they write, react or ask to join."""

import asyncio
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Any

from chatsieve.core import Core
from chatsieve.detect import addresses, detection, standing
from chatsieve.detect.detection import Context, Detector, Finding, Judgement
from chatsieve.incidents import follow_up, lookups, outcomes, recording
from chatsieve.incidents.attempts import Attempt
from chatsieve.incidents.events import KnowsStaff, OnJudged, OnPortrait, OnRecheck, OnUpdate
from chatsieve.incidents.lookups import Lookup
from chatsieve.store import evidence, groups, members, messages, tasks
from chatsieve.store.evidence import Key
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Action, Hit, Incident, Outcome, Weight
from chatsieve.telegram.api import Api, ApiRejected
from chatsieve.telegram.extract import extract
from chatsieve.telegram.media import Picture
from chatsieve.telegram.post import Json, Sender, identify
from chatsieve.telegram.statuses import is_present
from chatsieve_model.engine import clean, clue_words
from chatsieve_model.records import FILE, Message

# Honest bios read more like adverts than honest messages do, so they get more benefit of the doubt.
LENIENCY = 3
SHORTEST_JUDGED = 8  # In characters
MOST_TOKENS = 60

POSTS = 3
LONGEST_TEXT = 1_000
SOURCE = "profile"
FETCH_SECONDS = 10
TRIES = 8
FRESH_SECONDS = 3600  # How long an answer about a newcomer serves
WORDS_OF_AN_ADVERT = 3  # In a username
_REACTIONS = Hit("reactions", Weight.STRONG, "sender", is_from_evidence=True)


def advert(context: Context) -> Finding | None:
    """From what is at hand: their name, and whatever a lookup has found."""
    core, group, name = context.core, context.group, context.sender.name
    found = _looked_up(context)
    texts = [text for text in (name, context.bio, *found) if len(text) >= SHORTEST_JUDGED]
    if not texts:
        return None
    lesson = _as_tokens(texts)
    result = core.engine.classify(lesson, group.chat, group.terms(core.budget))
    if result.copy_of == "ham":
        return None
    for text in texts:
        judged = _judge(core, group, text)
        if text == name:  # A blocked phrase in it has a milder hit of its own.
            is_advert = judged.result.verdict != "ham" or addresses.promotes_an_address(text)
        else:
            is_advert = judged.verdict != "ham"
        if is_advert:
            return Finding(text, judged.result, lesson)
    is_more_than_a_name = texts != [name]  # A name has namesakes.
    if result.verdict != "ham" and is_more_than_a_name:
        return Finding("\n".join(texts), result, lesson)
    return None


def _looked_up(context: Context) -> list[str]:
    core, found = context.core, context.evidence(evidence.person_subject(context.sender.id), SOURCE)
    texts: list[str] = found.get("texts", [])
    if not (found.get("portrait") and context.group.pictures):
        return texts
    read = evidence.about(core.db, context.group.chat, [found["portrait"]["name"]], core.now())
    return texts + _trimmed([each.get("text", "") for each in read.values()])


def _judge(core: Core, group: Group, text: str) -> Judgement:
    """A link to one's own site is what a bio is for, so only a rule can hold it against them."""
    terms, rest = group.terms(core.budget), addresses.removed(clean(text), keep=addresses.TELEGRAM)
    if rest != text:
        whole = detection.judge_text(core, group, Message.of(text))
        if any(hit.weight == Weight.SPAM and hit.detail for hit in whole.hits):
            return whole
    if not any(address.is_invitation for _, _, address in addresses.find(rest)):
        flag = min(terms.budget.flag * LENIENCY, terms.budget.delete)
        terms = terms._replace(budget=replace(terms.budget, flag=flag))
    return detection.judge_text(core, group, Message.of(rest), terms)


def _as_tokens(texts: list[str]) -> Message:
    """So that a ruling on a profile changes no message's score. The last token knows it again."""
    whole = " ".join(texts)
    words = list(dict.fromkeys(filter(str.isalnum, clue_words(whole))))[:MOST_TOKENS]
    known_again = f"{FILE}profile {zlib.crc32(whole.encode(errors='replace'))}"
    return Message.of("", [*(f"profile:{word}" for word in words), known_again])


def _look_up(core: Core, group: Group, person: Sender, *, is_new: bool, **details: Any) -> None:
    """A spammer keeps a profile clean until it has been read, so a newcomer's is read again."""
    if groups.is_staff(core.db, group, person.id):
        return
    key, now = Key(group.chat, evidence.person_subject(person.id), SOURCE), core.now()
    if not (is_new and (known := evidence.get(core.db, key, now))):
        lookups.ask_once(core, key, person, is_new=is_new, **details)
        return
    writes_first = details.get("wrote") and not known.get("wrote")
    if writes_first or now - known.get("asked", 0) > FRESH_SECONDS:
        meanwhile = known | {"asked": now, "wrote": writes_first or known.get("wrote")}
        lookups.ask_again(core, key, person, meanwhile, is_new=True, **details)


def _ask(context: Context, action: Action) -> None:
    """About a newcomer, and about whoever may be one if that could matter."""
    core, group, who = context.core, context.group, context.standing
    if not (who.newcomer or who.may_be_outsider):
        return
    if who.newcomer or action != "leave" or _is_a_comment(context):
        date = context.post.date if context.posts else core.now()
        wrote = bool(context.posts)
        _look_up(core, group, context.sender, is_new=who.newcomer, wrote=wrote, date=date)


def _is_a_comment(context: Context) -> bool:
    """Only under a channel's posts can outsiders write."""
    return "reply_parameters" in messages.beside(context.core.db, context.post)


async def _fetch(attempt: Attempt, found: Json) -> None:
    """Whether they are no member and, unless they are an old one, what their profile says."""
    core, api, task = attempt.core, attempt.api, attempt.task
    person, is_new = task.payload["person"]["id"], task.payload["is_new"]
    found |= {"asked": task.time, "wrote": task.payload.get("wrote") or found.get("wrote", False)}
    async with asyncio.timeout(FETCH_SECONDS):
        found["is_outsider"] = not is_new and not is_present(
            await api.call("getChatMember", chat_id=task.chat, user_id=person)
        )
        if found["is_outsider"] and tasks.exists(core.db, task):
            members.note(core.db, task.chat, person, core.now(), is_outsider=True)
        if is_new or found["is_outsider"]:
            with suppress(ApiRejected):  # Privacy settings hide a profile.
                await _read(api, person, found)
    if not groups.current(core.db, task.chat).pictures:
        found.pop("portrait", None)


async def _read(api: Api, person: int, found: Json) -> None:
    full = await api.call("getChat", chat_id=person)
    channel, photo = full.get("personal_chat", {}), full.get("photo")
    found["texts"] = _trimmed([*_shown_on(full), channel.get("title", "")])
    found["has_photo"] = photo is not None
    found["portrait"] = photo and {
        "file_id": photo["big_file_id"],
        "name": FILE + photo["big_file_unique_id"],
    }
    if not channel:
        return
    with suppress(ApiRejected):
        found["texts"] += _trimmed(_shown_on(await api.call("getChat", chat_id=channel["id"])))
    posts = await api.call("getUserPersonalChatMessages", user_id=person, limit=POSTS)
    found["texts"] += _trimmed([extract({"sender_chat": channel} | post).text for post in posts])


def _shown_on(profile: Json) -> list[str]:
    """A user's or a channel's."""
    intro, music = profile.get("business_intro", {}), profile.get("first_profile_audio", {})
    usernames = profile.get("active_usernames") or [profile.get("username", "")]
    spelt_out = [name.split("_") for name in usernames]
    return [
        profile.get("bio") or profile.get("description", ""),
        f"{intro.get('title', '')} {intro.get('message', '')}",
        f"{music.get('performer', '')} {music.get('title') or music.get('file_name', '')}",
        profile.get("business_location", {}).get("address", ""),
        *(" ".join(words) for words in spelt_out if len(words) >= WORDS_OF_AN_ADVERT),
    ]


def _trimmed(texts: list[str]) -> list[str]:
    return [text[:LONGEST_TEXT] for text in texts if text.strip()]


def _on_reaction(core: Core, group: Group, change: Json, knows_staff: KnowsStaff) -> None:
    is_added = change.get("new_reaction")  # python-telegram-bot leaves out an empty list.
    if group.checks != "never" and is_added:
        who = identify(change.get("actor_chat") or change["user"])
        _screen_reactions(core, group, who, knows_staff)


def _on_recheck(core: Core, group: Group, asked: Json, knows_staff: KnowsStaff) -> None:
    if (about := asked.get("about", {})).get("source") == SOURCE:
        found = evidence.get(core.db, Key(group.chat, **about), core.now()) or {}
        for event in core.rows(OnPortrait) if found.get("portrait") else ():
            event.run(core, group, Picture(**found["portrait"]), asked)
    if asked.get("reacted"):
        _screen_reactions(core, group, Sender(**asked["person"]), knows_staff)


def _screen_reactions(core: Core, group: Group, person: Sender, knows_staff: KnowsStaff) -> None:
    who = standing.of(core.db, group, person, core.now())
    if not (who.newcomer or who.may_be_outsider):
        return
    finding = advert(context := Context.of_person(core, group, person))
    if not (finding and finding.result and who.newcomer):
        if finding or who.newcomer or group.linked_channel:
            _look_up(core, group, person, is_new=who.newcomer, reacted=True)
        return
    removes = knows_staff(person) and bool(group.enforce)
    if groups.is_staff(core.db, group, person.id):
        return
    incident = next(iter(context.earlier(_REACTIONS.kind)), None)
    if incident and incident.outcome.remove:  # One card is enough.
        incident.reactions = "visible"
        follow_up.start(core, incident)
    elif not incident or (removes and incident.outcome.ruled_by is None):
        incident = incident or Incident(group.chat, core.now(), person, "bot", reactions="visible")
        incident.action = "delete" if removes else "watch"
        hit = _REACTIONS._replace(detail=finding.detail)
        recording.describe(incident, Judgement([hit], finding.result, finding.lesson))
        outcomes.move_to(core, incident, Outcome(remove=removes))


_LOOKUP = Lookup(
    SOURCE,
    _fetch,
    lambda found: found.get("is_outsider") or found.get("texts") or "has_photo" in found,
    kept_days=1,
    at_once=4,
    tries=TRIES,
    is_optional=False,
)
ROWS = (
    Detector(
        advert,
        frozenset({"newcomer", "applicant"}),
        Hit("advert profile", Weight.STRONG, "sender", is_from_evidence=True),
    ),
    OnJudged(_ask),
    _LOOKUP.task_kind(),
    OnUpdate("message_reaction", _on_reaction),
    OnRecheck(_on_recheck),
)
