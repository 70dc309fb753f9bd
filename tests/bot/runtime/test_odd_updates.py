"""Whatever Telegram sends, the next message is still filtered."""

import asyncio
import shutil

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chatsieve.runtime import wiring
from chatsieve.runtime.router import ROUTES
from chatsieve.telegram.extract import MEDIA
from tests.examples import ADVERT, QUESTION
from tests.scene import Scene

FIELDS = st.sampled_from(
    [
        *MEDIA,
        *("text", "caption", "entities", "from", "sender_chat", "date", "message_id", "id", "type"),
        *("reply_to_message", "external_reply", "media_group_id", "new_chat_members", "poll"),
        *("file_unique_id", "file_id", "url", "migrate_from_chat_id", "new_chat_member", "data"),
    ]
)
TEXTS = st.text(st.characters(), max_size=20) | st.sampled_from(
    [ADVERT, "\ud800", "chatsieve:rule:1:ham", *(f"/{name} x" for name in wiring.COMMANDS)]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
    max_leaves=5,
)
CHANGES = st.tuples(st.sampled_from(list(ROUTES)), st.dictionaries(FIELDS, VALUES, max_size=3))


async def feed(db, changes):
    async with Scene(db) as scene:
        other = scene.telegram.group("Other", scene.admin)
        ham = await scene.say(scene.member, QUESTION)
        for number, (kind, fields) in enumerate(changes):
            sender = scene.admin if number % 2 else scene.user()
            with scene.telegram.lock:
                sound = other.append({"from": sender, "text": ADVERT})
                scene.telegram.updates.add({kind: sound | fields})
        for group in (scene.group, other):
            assert not group.has(await scene.say(scene.user(), ADVERT, chat=group))
        assert scene.group.has(ham)
        assert scene.rows("SELECT * FROM inbox WHERE state = 'waiting'") == []
        scene.core.events.clear()
        scene.telegram.calls.clear()  # Nonsense may be passed on, and is then refused.


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(CHANGES, min_size=3, max_size=10))
def test_no_update_stops_the_bot(trained_once, db_path, changes):
    asyncio.run(feed(shutil.copy(trained_once, db_path), changes))
