"""Why a message was singled out, as it means something to a person."""

from math import isfinite
from typing import NamedTuple

import regex

from chatsieve.core import Core
from chatsieve.incidents import descriptions, recording
from chatsieve.store.groups import HOLD_SHARE, Group
from chatsieve.store.incident_records import Hit, Incident, Weight
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import card_words, clues, command_words
from chatsieve.wording.languages import Line
from chatsieve_model import Clue
from chatsieve_model.records import MIN_EXAMPLES

# They carry weight, but nobody believes "the" as a reason. Any word under three letters goes too.
_COMMON = """
    the and for you your are was were this that these with from have has had not but can will just
    what who how why when all any our its they them there here than then out about into now does
    did been would it's i'm don't что это как так для или все всё его она они оно мне меня вас вам
    нас нам тебе тебя был была было быть есть кто где когда если уже ещё еще там тут при над под
    без чем вот только тоже який що але він вона вони цей las los una del que por para con como
    más pero sus uma não com dos das mas der die und ist ein eine den mit für von ich sie nicht
    auf les des est pour dans une qui pas che per non yang dan ini itu untuk dengan dari bir için
    این که را برای
"""
_STOP_WORDS = frozenset(_COMMON.split())
_SAYS_SOMETHING = regex.compile(
    r"\w{3}|\d|[\p{Extended_Pictographic}\p{Sc}\p{Han}\p{Thai}\p{Hangul}]"
)
LONGEST_QUOTE = 200
LONGEST_MEDIA_TEXT = 350
CLUES_EACH_WAY = 5


def worth_showing(found: list[Clue]) -> list[Clue]:
    """Without stop words and punctuation."""
    return [
        clue
        for clue in found
        if clue.kind != "word"
        or (_SAYS_SOMETHING.search(clue.token) and clue.token.lower() not in _STOP_WORDS)
    ]


def score_line(core: Core, group: Group, value: float) -> str:
    """Beside the group's own cut-offs, without which it says nothing."""
    cutoffs = core.engine.cutoffs(group.chat or None, group.terms(core.budget))
    if not isfinite(cutoffs.delete):
        return ""
    line = card_words.SCORE(score=value, flag=cutoffs.flag, delete=cutoffs.delete)
    if not group.holds:
        return line
    hold = core.engine.cutoffs(group.chat or None, group.terms(core.budget, HOLD_SHARE)).flag
    return f"{line} {card_words.HOLD_LINE(hold=hold)}"


def not_ready(core: Core, chat: int | None) -> str:
    return "" if core.engine.is_ready(chat) else command_words.NOT_READY(count=MIN_EXAMPLES)


def _wording(hit: Hit) -> Line | None:
    if hit.kind == "score":
        return card_words.SCORE_HITS.get(Weight(hit.weight).name.lower())
    return card_words.HITS.get(hit.kind)


def of_hits(hits: list[Hit]) -> list[Text]:
    lines = (
        fill(line, quote=quoted(hit.detail or "…", LONGEST_QUOTE))
        for hit in hits
        if (line := _wording(hit))
    )
    return list({line.text: line for line in lines}.values())


def of_incident(incident: Incident) -> list[Text]:
    return [*_causes(incident, incident.hits), *_looked_up(incident)]


def _causes(incident: Incident, hits: list[Hit]) -> list[Text]:
    relation = card_words.RELATIONS.get(incident.relation)
    return of_hits(hits) + ([fill(relation)] if relation else [])


def _looked_up(incident: Incident) -> list[Text]:
    lines = []
    if text := incident.media_text:
        lines.append(fill(card_words.IN_PICTURE, text=quoted(text, LONGEST_MEDIA_TEXT)))
    for opinion in (each for each in incident.evidence.values() if "is_spam" in each):
        why = quoted(opinion["reason"] or "…", LONGEST_QUOTE)
        lines.append(fill(card_words.OPINIONS[opinion["is_spam"]], reason=why))
    return lines


class Reasons(NamedTuple):
    """Each has its weightiest lines first, since the last may not fit."""

    lead: list[Text | str]  # In words, at the top of a card
    details: list[Text | str]  # Under the message


def for_card(core: Core, group: Group, incident: Incident, *, with_figures: bool) -> Reasons:
    lead: list[Text | str] = []
    hits, score, found = incident.hits, incident.score, incident.clues
    is_a_question = incident.origin in ("why", "pasted") and incident.action == "leave"
    if is_a_question and incident.outcome.ruled_by is None:
        judged = recording.judge_now(core, incident)
        hits, score, found = judged.hits, judged.result.score, judged.result.clues
        lead = [card_words.VERDICTS[judged.verdict](), not_ready(core, group.chat)]
    figures = _figures(core, group, score, found) if with_figures else []
    return Reasons([*lead, *_causes(incident, hits)], [*_looked_up(incident), *figures])


def _figures(core: Core, group: Group, score: float, found: list[Clue]) -> list[Text | str]:
    lines: list[Text | str] = [score_line(core, group, score)] if score or found else []
    for sign, template in ((1, card_words.SPAM_CLUES), (-1, card_words.HAM_CLUES)):
        chosen = (clue for clue in worth_showing(found) if clue.weight * sign > 0)
        worded = (Text(clues.description(clue)) or quoted(clue.token, 24) for clue in chosen)
        distinct = list({each.text: each for each in worded}.values())
        if listed := descriptions.listed(distinct[:CLUES_EACH_WAY]):
            lines.append(fill(template, clues=listed))
    return lines
