"""The simulated Telegram around a released database: saving it, and the bot's return to it."""

import json
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

from tests.examples import query
from tests.scene import Scene, words
from tests.simulator.faults import Telegram
from tests.simulator.rig import Clock, Rig

FORMATS = sorted(Path(__file__).parent.glob("format-*.sqlite"))


def saved(telegram):
    chats = telegram.chats.values()
    return {
        "now": telegram.clock(),
        "chats": [[at.info, list(at.roster.values()), list(at.standing.values())] for at in chats],
        "applicants": {at.id: sorted(at.applicants) for at in chats if at.applicants},
        "profiles": {user: profile for user, profile in telegram.profiles.items() if profile},
        "last_id": telegram.next_id(),
    }


def restored(released, pause):
    """Telegram as it was when the file was written, once its pause is over."""
    world = json.loads(released.with_suffix(".json").read_text())
    telegram = Telegram(Clock(world["now"] + pause))
    for info, roster, messages in world["chats"]:
        chat = telegram.new_chat(info)
        for member in roster:
            if member["status"] == "administrator":  # The Bot API has gained a right since.
                member.setdefault("can_send_welcome_messages", False)
        chat.roster = {member["user"]["id"]: member for member in roster}
        chat.applicants.update(world.get("applicants", {}).get(str(chat.id), ()))
        telegram.users |= {member["user"]["id"]: member["user"] for member in roster}
        if info["type"] == "private":  # Someone who only asked to join is on no roster.
            user = {"id": chat.id, "is_bot": False, "first_name": info["first_name"]}
            telegram.users.setdefault(chat.id, user)
        for message in messages:
            chat.store(message)
        chat._last_id += 100  # Past those of deleted messages
    telegram.profiles |= {int(user): profile for user, profile in world.get("profiles", {}).items()}
    while telegram.next_id() <= world.get("last_id", max(telegram.users)):
        pass
    return telegram


@asynccontextmanager
async def reopened(released, db_path, pause, *edits):
    """Today's bot on a copy of the file, once it has done the work that was left.

    `edits` are statements that give the copy, in its old format, what the file happens to lack.
    """
    shutil.copy(released, db_path)
    for statement in edits:
        query(db_path, statement)
    scene = Scene(db_path, restored(released, pause))
    scene.named = {chat.info.get("title"): chat for chat in scene.telegram.chats.values()}
    scene.admin, scene.member = person(scene, "Admin"), person(scene, "Member")
    scene.group, scene.private = scene.named["Group"], scene.telegram.private(scene.admin)
    await Rig.__aenter__(scene)
    scene.runtime.inbox.wake()
    await scene.settle()
    yield scene
    await scene.__aexit__(None)


def person(scene, name):
    return next(user for user in scene.telegram.users.values() if user["first_name"] == name)


def card_with(scene, text):
    return next(card for card in scene.cards if text in words(card))
