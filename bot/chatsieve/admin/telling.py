"""A score and its clues, as they mean something to a person."""

from math import isfinite

import regex

from chatsieve.core import Core
from chatsieve.store.groups import Group
from chatsieve.wording import card_words
from chatsieve_model import Clue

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


def clues(found: list[Clue]) -> list[Clue]:
    """Without stop words and punctuation."""
    return [
        clue
        for clue in found
        if clue.kind != "word"
        or (_SAYS_SOMETHING.search(clue.token) and clue.token.lower() not in _STOP_WORDS)
    ]


def score(core: Core, group: Group, value: float) -> str:
    """Beside the group's own cut-offs, without which it says nothing."""
    cutoffs = core.engine.cutoffs(group.chat or None, group.budget(core.budget))
    if not isfinite(cutoffs.delete):
        return ""
    return card_words.SCORE(score=value, flag=cutoffs.flag, delete=cutoffs.delete)
