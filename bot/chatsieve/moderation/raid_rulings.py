"""What an admin can do about a raid."""

from chatsieve.botapi.post import Sender
from chatsieve.core import Core, Refusal
from chatsieve.moderation import outcomes, raids, rulings
from chatsieve.moderation.rulings import require_right
from chatsieve.store import groups, history, messages, raid_log
from chatsieve.store.groups import Admin
from chatsieve.store.raid_log import Raid
from chatsieve.wording.refusals import Why


def stop(core: Core, raid: Raid, admin: Admin) -> Raid:
    require_right(admin)
    if raid.is_on(core.now()):
        raid = raid_log.save(core.db, raid._replace(stopped=core.now()))
        history.add(core.db, raid.chat, admin, core.now(), "raid", {"raid": raid.id})
    return raid


def resume(core: Core, number: int) -> None:
    if raid := raid_log.get(core.db, number):
        raid_log.save(core.db, raid._replace(stopped=0))


def ban_all(core: Core, raid: Raid, admin: Admin) -> int:
    """As one action, which teaches nothing. Returns how many it bans."""
    require_right(admin, to_ban=True)
    if "restrict" in groups.current(core.db, raid.chat).lacking:
        raise Refusal(Why.BOT_CANNOT_BAN)
    chosen = [
        incident or outcomes.about_person(core, raid.chat, _named(core, raid, person), "raid")
        for person, incident in raids.raiders(core, raid).items()
    ]
    return rulings.rule_all(core, chosen, "ban", admin).decided


def _named(core: Core, raid: Raid, person: int) -> Sender:
    notices = messages.sent_by(core.db, raid.chat, person)
    return notices[0].sender if notices else Sender(person, str(person))
