"""What admins are told about a person and can do to them, on their page and in /why."""

from collections.abc import Sequence
from typing import NamedTuple

from chatsieve.admin import reasons
from chatsieve.core import Core, Refusal
from chatsieve.detect import standing
from chatsieve.dialog.request import Button, Request
from chatsieve.incidents import choices, descriptions, rulings, trust
from chatsieve.store import groups, history, incidents, members, sanction_log, search
from chatsieve.store.connection import Store
from chatsieve.store.groups import Admin, Group
from chatsieve.store.incident_records import Hit, Incident, Weight
from chatsieve.store.sanction_log import Record
from chatsieve.telegram.keyboards import button
from chatsieve.telegram.post import NOBODY, PLACEHOLDERS, Json, Sender
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import card_words, history_words, page_words, person_words
from chatsieve.wording.person_words import moment
from chatsieve.wording.refusals import Refused

GROUPS_TOLD = 4  # In chat
SANCTIONS_TOLD = 2


def role(db: Store, group: Group, who: Sender, now: float) -> str:
    if groups.is_staff(db, group, who.id):
        return "admin"
    if own := members.get(db, group.chat, who.id).trust:
        return own
    # Someone is new whether or not the group checks them.
    found = standing.of(db, group._replace(checks="doubt"), who, now)
    return "linked" if found.trusted else "newcomer" if found.newcomer else "member"


def trusting(db: Store, group: Group, who: Sender) -> list[Group]:
    """The others of its family that trust them."""
    family = groups.relatives(db, group)
    return [each for each in family if members.get(db, each.chat, who.id).trusted]


def standing_in(core: Core, group: Group, who: Sender, visible: Sequence[Group]) -> Text:
    """And why. It names no group but those that are `visible`."""
    db, member = core.db, members.get(core.db, group.chat, who.id)
    name = role(db, group, who, core.now())
    lines: list[Text | str] = [person_words.STANDINGS[name]()]
    if name == "admin":
        return Text.join(" ", lines)
    if name == "linked":
        seen = {each.chat for each in visible}
        if other := next((each for each in trusting(db, group, who) if each.chat in seen), None):
            lines = [fill(person_words.TRUSTED_IN, groups=descriptions.title(other))]
    elif name == "member" and not member.is_settled:
        lines = [person_words.PRESUMED()]
    elif name == "member" and member.credits:
        lines.append(
            person_words.PROGRESS(
                credits=min(member.credits, trust.CREDITS_FOR_TRUST),
                all_credits=trust.CREDITS_FOR_TRUST,
                days=min(member.days, trust.DAYS_FOR_TRUST),
                all_days=trust.DAYS_FOR_TRUST,
            )
        )
    elif name in ("given", "denied") and (entry := history.on_trust(db, group.chat, who.id)):
        lines.append(fill(person_words.DECIDED, name=quoted(entry.name), time=moment(entry.time)))
    if member.joined:
        lines.append(person_words.JOINED(time=moment(member.joined)))
    if member.passed:
        lines.append(person_words.PASSED())
    if strikes := incidents.count_strikes(db, group.chat, who.id, core.now()):
        lines.append(person_words.STRIKES(count=strikes))
    return Text.join(" ", lines)


def in_force(db: Store, chat: int, person: int, now: float) -> Record | None:
    """The ban or restriction that stands, as far as the bot has heard."""
    records = (each for each in sanction_log.of_person(db, chat, person) if each.is_confirmed)
    last, member = next(records, None), members.get(db, chat, person)
    if not last or last.measure in ("lift", "kick") or 0 < last.until < now:
        return None
    if last.cause in ("hand", "other bot", "host"):
        return None if last.measure == "ban" and member.joined > last.time else last
    return last if member.sanction != "none" else None


class Account(NamedTuple):
    """A record in words."""

    record: Record
    tone: str
    headline: str
    what: str  # The headline, with its end
    by: Sender  # With no id, if that is not a person
    why: Text
    answer: str


def account_of(db: Store, record: Record) -> Account:
    if record.is_confirmed:
        tone, words = "lifted" if record.measure == "lift" else "made", person_words.MADE
    elif record.answer == "refused":
        tone, words = "refused", person_words.REFUSED
    elif record.answer == "waiting":
        tone, words = "waiting", person_words.WAITING
    else:
        tone, words = "untried", person_words.UNTRIED
    what = headline = words[record.measure]()
    if tone == "made" and record.until:
        what = person_words.UNTIL(what=headline, time=moment(record.until))
    answer = person_words.ANSWERS[record.answer](cause=descriptions.cause(record.error))
    return Account(record, tone, headline, what, _by(record), _why(db, record), answer)


def _by(record: Record) -> Sender:
    return NOBODY if record.cause == "unknown" else actor(record.admin, record.admin_name)


def actor(admin: int | None, name: str) -> Sender:
    """An anonymous admin has the id of their group, or one that Telegram gives them all."""
    if admin in PLACEHOLDERS:
        return Sender(0, person_words.ANONYMOUS())
    return Sender(max(admin or 0, 0), name or history_words.THE_BOT())


def _why(db: Store, record: Record) -> Text:
    """While its incident is kept, the hits have their details."""
    kinds, incident = record.hits.splitlines(), incidents.get(db, record.incident)
    detailed = {hit.kind: hit for hit in incident.hits} if incident else {}
    hits = [detailed.get(kind) or Hit(kind, Weight.NONE) for kind in kinds]
    return Text.join(" ", [person_words.CAUSES[record.cause](), *reasons.of_hits(hits)])


def known_in(db: Store, among: Sequence[Group], person: int) -> dict[Group, Sender]:
    """Those of the groups that have heard of them, each with the name that it has heard."""
    found = {}
    for group in among:
        if heard := search.find_person(db, [group.chat], person):
            found[group] = heard
        elif records := sanction_log.of_person(db, group.chat, person, 1):
            found[group] = records[0].who
        elif members.get(db, group.chat, person).trust:
            found[group] = Sender(person, "")
    return found


def open_choices(core: Core, group: Group, who: Sender, status: str = "") -> list[str]:
    """`status` is Telegram's word, if it could be asked."""
    db, now = core.db, core.now()
    if who.is_placeholder or groups.is_staff(db, group, who.id):
        return []
    stands = in_force(db, group.chat, who.id, now)
    is_banned = status == "kicked" if status else bool(stands and stands.measure == "ban")
    is_owed = incidents.owed_sanction(db, group.chat, who.id, now)[0] != "none"
    return [
        "untrust" if members.trusts(db, group, who.id) else "trust",
        *([] if is_banned else ["ban"]),
        *(["unban"] if is_banned or is_owed else []),
    ]


def act(
    core: Core, group: Group, who: Sender, choice: str, admin: Admin, answer_in: Json | None = None
) -> str:
    """As the command of that name does. Returns what to tell the admin."""
    if choice in ("trust", "untrust"):
        choices.set_trust(core, group, who, choice == "trust", admin)
        said = page_words.TRUSTED if choice == "trust" else page_words.UNTRUSTED
        return said(name=who.name or who.id)
    who = who._replace(name=who.name or str(who.id))
    if choice == "ban":
        rulings.rule(core, Incident(group.chat, core.now(), who, "command"), "ban", admin)
        return card_words.ANSWERS["ban"]()
    if choice == "unban":
        rulings.unban(core, group, who, admin, answer_in)
        return person_words.UNBANNING()
    raise Refusal(Refused.NO_SUCH_CHOICE)


def visible_to(request: Request, own: list[Group]) -> list[Group]:
    """With their linked groups that the actor administers too."""
    linked = (each for group in own for each in groups.linked(request.core.db, group))
    return list({each.chat: each for each in (*own, *request.administered(list(linked)))}.values())


def explain(request: Request, visible: list[Group], who: Sender) -> None:
    """Their page in short, out of the members' sight."""
    core, first = request.core, visible[0]
    if not (chat := request.out_of_sight(first)):
        request.offer_link(f"person_{who.id}", first.chat)
        return
    if chat < 0:  # Whoever reads a log chat may not be an admin of the rest.
        visible = [each for each in visible if each.log_chat == chat]
    known = known_in(core.db, visible, who.id)
    who = next((each for each in known.values() if each.name), who)

    def is_aside(group: Group) -> tuple[bool, bool]:  # Most have only followed another's ban.
        return group.chat != request.chat, not incidents.singled_out(core.db, group.chat, who.id)

    told = sorted(known, key=is_aside)[:GROUPS_TOLD] or [first]
    with core.speaking_to(chat):
        name = quoted(who._replace(name=who.name[:40]).signature or person_words.NO_NAME(), 80)
        parts: list[Text | str] = [
            fill(person_words.WHO, name=name, id=who.id),
            *(_in_short(core, group, who, visible) for group in told),
            descriptions.more(len(known) - len(told)),
        ]
        rows = [_buttons(core, group, who, names_group=len(visible) > 1) for group in told]
        request.say(Text.join("\n\n", parts), rows, chat=chat)


def _in_short(core: Core, group: Group, who: Sender, visible: Sequence[Group]) -> Text:
    db = core.db
    lines: list[Text | str] = [
        fill(person_words.IN_GROUP, group=descriptions.title(group)),
        standing_in(core, group, who, visible),
    ]
    for record in sanction_log.of_person(db, group.chat, who.id, SANCTIONS_TOLD):
        told, time = account_of(db, record), moment(record.time)
        lines.append(
            fill(person_words.SANCTION, what=told.what, who=quoted(told.by.name), time=time)
        )
        lines.append(f"{person_words.CAUSES[record.cause]()} {told.answer}")
    if found := incidents.singled_out(db, group.chat, who.id):
        latest = incidents.get(db, found[0])
        text = quoted(descriptions.excerpt(latest) if latest else "…", 80)
        lines.append(fill(person_words.INCIDENTS, count=len(found), text=text))
    return Text.join("\n", lines)


def _buttons(core: Core, group: Group, who: Sender, *, names_group: bool) -> list[Json]:
    row = []
    for choice in open_choices(core, group, who):
        label = person_words.BUTTONS[choice]()
        if names_group:
            label = person_words.BUTTON_IN(choice=label, group=descriptions.title(group).text)
        row.append(button(label, "person", group.chat, who.id, choice))
    return row


def _press(request: Request, group: Group, admin: Admin, person: str, choice: str) -> str:
    core, number = request.core, int(person)
    who = known_in(core.db, [group], number).get(group, Sender(number, ""))
    return act(core, group, who, choice, admin, {"chat": request.chat, "params": request.thread})


ROWS = (Button("person", _press),)
