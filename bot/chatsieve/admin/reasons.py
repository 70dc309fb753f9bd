"""Why a message was singled out, as it means something to a person."""

from math import isfinite

import regex

from chatsieve.core import Core
from chatsieve.incidents import recording
from chatsieve.store.groups import Group
from chatsieve.store.incident_records import Hit, Incident
from chatsieve.telegram.text import Text, fill, quoted
from chatsieve.wording import card_words, clues, command_words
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
    return card_words.SCORE(score=value, flag=cutoffs.flag, delete=cutoffs.delete)


def not_ready() -> str:
    return command_words.NOT_READY(count=MIN_EXAMPLES)


def of_hits(hits: list[Hit]) -> list[Text]:
    """A line for each, but for the score, which has its own."""
    lines = (
        fill(line, quote=quoted(hit.detail or "…", LONGEST_QUOTE))
        for hit in hits
        if (line := card_words.HITS.get(hit.kind))
    )
    return list({line.text: line for line in lines}.values())


def of_incident(incident: Incident, hits: list[Hit]) -> list[Text]:
    """Its hits, and then what lookups have found."""
    lines = of_hits(hits)
    if relation := card_words.RELATIONS.get(incident.relation):
        lines.append(fill(relation))
    if text := incident.media_text:
        lines.append(fill(card_words.IN_PICTURE, text=quoted(text, LONGEST_MEDIA_TEXT)))
    for opinion in (each for each in incident.evidence.values() if "is_spam" in each):
        why = quoted(opinion["reason"] or "…", LONGEST_QUOTE)
        lines.append(fill(card_words.OPINIONS[opinion["is_spam"]], reason=why))
    return lines


def for_card(core: Core, group: Group, incident: Incident) -> list[Text | str]:
    """The weightiest first, since the last may not fit."""
    lines: list[Text | str] = []
    hits, score, found = incident.hits, incident.score, incident.clues
    is_a_question = incident.origin in ("why", "pasted") and incident.action == "leave"
    if is_a_question and incident.outcome.ruled_by is None:
        judged = recording.judge_now(core, incident)
        hits, score, found = judged.hits, judged.result.score, judged.result.clues
        lines.append(card_words.VERDICTS[judged.verdict]())
        lines.append("" if core.engine.is_ready(group.chat) else not_ready())
    lines += of_incident(incident, hits)
    if score or found:
        lines.append(score_line(core, group, score))
    for sign, template in ((1, card_words.SPAM_CLUES), (-1, card_words.HAM_CLUES)):
        chosen = (clue for clue in worth_showing(found) if clue.weight * sign > 0)
        worded = (Text(clues.description(clue)) or quoted(clue.token, 24) for clue in chosen)
        distinct = list({each.text: each for each in worded}.values())
        if listed := Text.join(", ", distinct[:CLUES_EACH_WAY]):
            lines.append(fill(template, clues=listed))
    return lines
