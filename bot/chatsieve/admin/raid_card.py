"""The one card for a raid."""

from chatsieve.admin import cards
from chatsieve.botapi.keyboards import Rows, button
from chatsieve.botapi.text import Text, fill
from chatsieve.core import Core, Refusal
from chatsieve.moderation import raid_rulings
from chatsieve.store import groups, raid_log
from chatsieve.store.groups import Admin, Group
from chatsieve.store.raid_log import Raid
from chatsieve.wording import card_words
from chatsieve.wording.refusals import Why


def card(core: Core, raid: Raid, said: str = "") -> tuple[Text, Rows]:
    is_on = raid.is_on(core.now())
    line = card_words.RAID if is_on else card_words.RAID_OVER
    text = fill(line, group=cards.title(groups.current(core.db, raid.chat)))
    row = [
        button(card_words.RAID_BUTTONS[each](), "raid", raid.chat, raid.id, each)
        for each in open_choices(core, raid)
    ]
    return Text.join("\n\n", [text, card_words.RAIDERS(), said]), [row]


def open_choices(core: Core, raid: Raid) -> list[str]:
    return ["stop", "ban"] if raid.is_on(core.now()) else ["ban"]


def act(core: Core, group: Group, number: int, choice: str, admin: Admin) -> tuple[Raid, str]:
    """Returns the raid as it then is, and what to tell the admin."""
    raid = raid_log.get(core.db, number)
    if not raid or raid.chat != group.chat:
        raise Refusal(Why.TOO_OLD)
    if choice == "ban":
        return raid, card_words.BANNING(count=raid_rulings.ban_all(core, raid, admin))
    return raid_rulings.stop(core, raid, admin), card_words.RAID_STOPPED()
