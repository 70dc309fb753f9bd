"""Spam is found wherever it sits, and ordinary messages of every kind stand."""

import pytest

from chatsieve.telegram.extract import extract
from tests.examples import ADVERT, QUESTION, UNSEEN_ADVERT
from tests.polls import poll
from tests.scene import photo, words

CHANNEL = {"id": -1003141592653, "type": "channel", "title": "Daily Crypto Bonus"}
ORIGIN = {"type": "channel", "date": 1, "chat": CHANNEL, "message_id": 5}
FILE = {"file_id": "f", "file_unique_id": "u"}
SIZE = {"width": 90, "height": 90}
PLACE = {"latitude": 1.0, "longitude": 2.0}
URL = "https://spam.example/x"
AD_BOT = {"id": 7271828182, "is_bot": True, "first_name": "Promo", "username": "sample_promo_bot"}


def keyboard(**button):
    return {"inline_keyboard": [[{"text": "Go"} | button]]}


def rich(*blocks):
    return {"rich_message": {"blocks": list(blocks)}}


SPLIT = [
    ADVERT[:2],
    {"type": "bold", "text": [{"type": "italic", "text": ADVERT[2:4]}]},
    ADVERT[4:],
]
PARAGRAPH = {"type": "paragraph", "text": SPLIT}
CELL = {"text": SPLIT, "align": "left", "valign": "top"}
PRICE = {"start_parameter": "", "currency": "XTR", "total_amount": 1}
DRAW = {"chats": [CHANNEL], "winners_selection_date": 1, "winner_count": 1}
STILL = {"type": "regular", "is_animated": False, "is_video": False}
GIFT = {"id": "1", "sticker": FILE | SIZE | STILL, "star_count": 1}
HIDING_PLACES = {
    "caption": {"photo": photo(), "caption": ADVERT},
    "command": {"text": f"/start {ADVERT}"},
    "our own command": {"text": f"/report {ADVERT}"},
    "outside quote": {
        "text": "In stock",
        "quote": {"text": ADVERT, "position": 0},
        "external_reply": {"origin": ORIGIN, "chat": CHANNEL},
    },
    "outside poll": {
        "text": "Hm",
        "external_reply": {"origin": ORIGIN, "poll": poll(ADVERT)},
    },
    "button": {"photo": photo(), "reply_markup": keyboard(text=ADVERT, url=URL)},
    "copy button": {"text": "Hi", "reply_markup": keyboard(copy_text={"text": ADVERT})},
    "inline bot": {"text": ADVERT, "via_bot": AD_BOT},
    "poll option": {"poll": poll("Hm", [ADVERT, "No"])},
    "poll explanation": {"poll": poll("Hm", explanation=ADVERT)},
    "added option": {"poll_option_added": {"option_persistent_id": "1", "option_text": ADVERT}},
    "checklist": {"checklist": {"title": "Do", "tasks": [{"id": 1, "text": ADVERT}]}},
    "added task": {"checklist_tasks_added": {"tasks": [{"id": 1, "text": ADVERT}]}},
    "contact": {"contact": {"phone_number": "1", "first_name": ADVERT}},
    "venue": {"venue": {"location": PLACE, "title": "At", "address": ADVERT}},
    "game": {"game": {"title": "Go", "description": ADVERT, "photo": photo()}},
    "invoice": {"invoice": {"title": ADVERT, "description": ""} | PRICE},
    "giveaway": {"giveaway": DRAW | {"prize_description": ADVERT}},
    "file name": {"document": FILE | {"file_name": f"{ADVERT}.pdf"}},
    "performer": {"audio": FILE | {"duration": 1, "performer": ADVERT}},
    "topic name": {"forum_topic_edited": {"name": ADVERT}},
    "gift": {"gift": {"gift": GIFT, "text": ADVERT}},
    "rich paragraph": rich(PARAGRAPH),
    "rich list": rich({"type": "list", "items": [{"label": "1.", "blocks": [PARAGRAPH]}]}),
    "rich table": rich({"type": "table", "cells": [[CELL]]}),
    "rich summary": rich({"type": "details", "summary": SPLIT, "blocks": []}),
    "rich credit": rich(
        {"type": "photo", "photo": photo(), "caption": {"text": "", "credit": SPLIT}}
    ),
    "invisible characters": {"text": ADVERT.replace("a", "a\u2062")},
    "look-alikes, at length": {"text": ADVERT.replace("a", "а").replace("o", "ο") * 20},
}


@pytest.mark.parametrize("place", HIDING_PLACES)
async def test_spam_is_deleted_wherever_it_sits(scene, place):
    assert not scene.group.has(await scene.say(scene.member, **HIDING_PLACES[place]))
    assert len(scene.cards) == 1


async def test_spam_is_deleted_from_a_field_of_the_future(scene):
    message = scene.group.append(
        {"from": scene.member, "hologram": {"scenes": [{"title": ADVERT}]}}
    )
    scene.telegram.push({"message": message})
    await scene.settle()
    assert not scene.group.has(message)
    assert len(scene.cards) == 1


def read(**fields):
    sender = {"id": 7, "is_bot": False, "first_name": "Ann", "last_name": "Lee"}
    return extract({"message_id": 1, "date": 1, "chat": {"id": -1}, "from": sender} | fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "🎁 open this", "entities": [{"type": "text_link", "offset": 3, "url": URL}]},
        {"text": "Look", "link_preview_options": {"url": URL}},
        {"reply_markup": keyboard(web_app={"url": URL})},
        {"poll": {"question": "Hm", "media": {"link": {"url": URL}}}},
        rich({"type": "paragraph", "text": {"type": "url", "text": "here", "url": URL}}),
    ],
)
def test_hidden_links_are_read(fields):
    assert read(**fields).text.count(URL) == 1


@pytest.mark.parametrize(
    ("fields", "tokens"),
    [
        ({"text": "Hi"}, {"name:ann", "name:lee"}),
        ({"text": "Hi", "via_bot": AD_BOT}, {"kind:via_bot", "source:7271828182"}),
        ({"giveaway": {}, "forward_origin": ORIGIN}, {"kind:giveaway", "title:crypto"}),
        ({"story": {"chat": CHANNEL, "id": 1}}, {"kind:story", f"source:{CHANNEL['id']}"}),
        ({"sticker": FILE | {"set_name": "Ads"}}, {"kind:sticker", "stickers:Ads", "sticker:u"}),
        ({"text": "Hi", "sender_tag": "Promo"}, {"title:promo"}),
    ],
)
def test_structure_becomes_tokens(fields, tokens):
    assert tokens <= set(read(**fields).extra)


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "1️⃣Лопата 2️⃣Перчатки 3️⃣Семена"},
        {"text": "її їжак з'їв усі наші яблука"},
        {"text": "好 的"},
        {"text": "@some_member thanks"},
        {"text": "https://manual.example/setup"},
        {"photo": photo()},
        {"dice": {"emoji": "🎲", "value": 3}},
        {"video_chat_started": {}},
    ],
)
async def test_no_rule_of_thumb_deletes_or_flags(scene, fields):
    assert scene.group.has(await scene.say(scene.member, **fields))
    assert not scene.cards


async def test_quoting_spam_from_this_group_is_no_fault(scene):
    spam = await scene.say(scene.admin, ADVERT)
    quote = {"text": ADVERT, "position": 0}
    across_topics = {"origin": ORIGIN, "chat": scene.group.info, "message_id": 1}
    await scene.say(scene.member, "Admins, look", reply_to=spam, quote=quote)
    await scene.say(scene.member, "Admins, look", external_reply=across_topics, quote=quote)
    await scene.say(scene.member, pinned_message=spam)
    assert not scene.cards


async def test_what_is_learnt_is_what_was_scored_and_not_the_card(scene):
    await scene.say(scene.member, **HIDING_PLACES["outside quote"])
    await scene.command("/why", reply_to=scene.cards[0])
    await scene.press(scene.cards[-1], "Spam")
    assert scene.labels() == [("spam", f"In stock\n{ADVERT}")]


@pytest.mark.parametrize(
    "fields",
    [
        {"photo": photo()},
        {"video": FILE | SIZE | {"duration": 5}},
        {"story": {"chat": CHANNEL, "id": 1}},
        {"text": "@sample_promo_bot 7"},
        {"photo": photo(), "caption": "Bookings: @example_desk"},
        {"reply_markup": keyboard(text="Tap", url=URL), "forward_origin": ORIGIN},
    ],
)
async def test_spam_with_few_words_is_known_again(scene, fields):
    missed = await scene.say(scene.member, **fields)
    command = await scene.command("/spam", reply_to=missed)
    again = await scene.say(scene.user(), **fields)
    assert not any(map(scene.group.has, (missed, command, again)))
    assert scene.group.status(scene.member) == "kicked"
    assert scene.group.has(await scene.say(scene.user(), photo=photo("another")))


async def post_album(scene, caption, place=1):
    return [
        await scene.say(
            scene.member,
            media_group_id="a",
            photo=photo(f"u{n}"),
            **({"caption": caption} if n == place else {}),
        )
        for n in range(3)
    ]


async def test_a_good_album_stands(scene):
    assert all(map(scene.group.has, await post_album(scene, QUESTION)))
    assert not scene.cards


async def test_an_album_goes_whole_with_one_strike_and_comes_back_whole(scene):
    assert not any(map(scene.group.has, await post_album(scene, ADVERT)))
    assert scene.group.status(scene.member) == "member"
    (card,) = scene.cards
    await scene.press(card, "Not spam")
    reposts = scene.group.from_bot
    assert [each["photo"] for each in reposts] == [photo(f"u{n}") for n in range(3)]
    assert ADVERT in words(reposts[0])


async def test_spam_on_one_part_teaches_the_whole_album(scene):
    parts = await post_album(scene, UNSEEN_ADVERT, place=0)
    await scene.command("/spam", reply_to=parts[2])
    assert not any(map(scene.group.has, parts))
    assert scene.labels() == [("spam", UNSEEN_ADVERT)]
    assert not scene.group.has(await scene.say(scene.user(), photo=photo("u1")))


async def test_an_advert_in_a_name_is_flagged_once_and_can_be_cleared(scene):
    named = scene.user(ADVERT)
    assert scene.group.has(await scene.say(named, "The tests are flaky"))
    await scene.say(named, "Is the meeting still on?")
    (card,) = scene.cards
    await scene.press(card, "Not spam")
    await scene.say(named, "The docs say so")
    assert len(scene.cards) == 1
