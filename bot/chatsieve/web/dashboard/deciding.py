"""Review's buttons. Each leads back to the same cards, at the same place."""

from collections import defaultdict

from starlette.responses import Response

from chatsieve.admin import answers, raid_card
from chatsieve.botapi.text import Text
from chatsieve.core import Refusal
from chatsieve.moderation import rulings
from chatsieve.moderation.rulings import Ruling
from chatsieve.store import incidents, raid_log
from chatsieve.store.incidents import Incident
from chatsieve.web.dashboard import undo_button
from chatsieve.web.dashboard.memory import Note, Place, Tone
from chatsieve.web.dashboard.review_cards import version
from chatsieve.web.dashboard.visit import Visit, as_number
from chatsieve.wording import card_words, page_words
from chatsieve.wording.refusals import Why


async def act(visit: Visit) -> Response:
    if "raid" in visit.form:
        return _about_raid(visit)
    seen = {as_number(name[4:]): visit.text(name) for name in visit.form if name[:4] == "seen"}
    ticked = list(dict.fromkeys(map(as_number, visit.form.getlist("incident"))))
    name, _, only = visit.text("ruling").partition(":")
    chosen = [as_number(only)] if only else ticked
    card = visit.number("card") if "undo" in visit.form else next(iter(chosen or seen), 0)
    before = undo_button.latest(visit)
    try:
        if "undo" in visit.form:
            note, chosen = Note(undo_button.take_back(visit)), []
        else:
            note = _rule(visit, chosen, rulings.named(name), is_bulk=not only)
    except Refusal as refusal:
        note = Note(str(refusal), "error")
    if note.tone == "done" and not only and set(chosen) >= seen.keys():
        return visit.done(note.text)  # The whole page is decided, so on to the next.
    spent = chosen if note.tone != "error" else []
    place = Place(
        tuple(seen),
        # A tick on a card that has since been decided would pass for a wish to overrule that.
        frozenset(each for each in ticked if each not in spent and _is_as_seen(visit, each)),
        card,
        name if only else "",
        frozenset(undo_button.latest(visit).keys() - before if chosen else ()),
    )
    return visit.done(note.text, tone=note.tone, place=place)


def _about_raid(visit: Visit) -> Response:
    choice, _, number = visit.text("raid").partition(":")
    with visit.db.writing():
        raid = raid_log.get(visit.db, as_number(number))
        if not (raid and (group := visit.groups.get(raid.chat))):
            raise Refusal(Why.TOO_OLD)
        _, said = raid_card.act(visit.core, group, raid.id, choice, visit.admin_of(raid.chat))
    return visit.done(said)


def _rule(visit: Visit, numbers: list[int], ruling: Ruling, *, is_bulk: bool) -> Note:
    if not numbers:
        raise Refusal(Why.NOTHING_TICKED)
    by_group, refusals = defaultdict(list), []
    decided, freed, not_learnt = 0, 0, ""
    with visit.db.writing():
        for number in numbers:
            try:
                incident = _as_seen(visit, number, ruling, is_bulk=is_bulk)
                by_group[incident.chat].append(incident)
            except Refusal as refusal:
                refusals.append(refusal)
        for chat, chosen in by_group.items():
            not_learnt = not_learnt or answers.not_learnt(visit.core, chat, ruling)
            ruled = rulings.rule_all(visit.core, chosen, ruling, visit.admin_of(chat))
            decided, freed = decided + ruled.decided, freed + ruled.freed
            refusals += ruled.refusals
    visit.site.recalibrate()
    said = card_words.ANSWERS[ruling]() if decided and not not_learnt else ""
    if len(numbers) > 1:
        title = card_words.BUTTONS[ruling]()
        said = page_words.DECIDED(ruling=title, done=decided, count=len(numbers))
    tone: Tone = "done" if not refusals else "warning" if decided else "error"
    reasons = dict.fromkeys(map(str, refusals))
    return Note(Text.join(" ", [said, not_learnt, answers.freed(freed), *reasons]).text, tone)


def _is_as_seen(visit: Visit, number: int) -> bool:
    incident = incidents.get(visit.db, number)
    return incident is not None and version(incident) == visit.text(f"seen{number}")


def _as_seen(visit: Visit, number: int, ruling: Ruling, *, is_bulk: bool) -> Incident:
    """Raises Refusal if it was decided otherwise after the page was made."""
    incident = incidents.get(visit.db, number)
    if not incident or incident.chat not in visit.groups:
        raise Refusal(Why.TOO_OLD)
    outcome, seen = incident.outcome, visit.text(f"seen{number}")
    is_news = seen != version(incident) if seen or is_bulk else False
    agrees = outcome.label == ruling or (ruling == "ban" and outcome.remove)
    if is_news and outcome.ruled_by is not None and not agrees:
        raise Refusal(Why.DECIDED_MEANWHILE, name=incident.sender.name, admin=outcome.ruler)
    return incident
