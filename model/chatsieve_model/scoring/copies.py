"""Copies of labelled messages, and whether two members could have written one by chance."""

from collections.abc import Callable
from itertools import compress, pairwise
from typing import get_args

import regex

from chatsieve_model.records import PICTURE_TEXT, Label, Likeness, Message
from chatsieve_model.scoring.tuned import Tuned
from chatsieve_model.store import fingerprints, lookup
from chatsieve_model.store.database import Database
from chatsieve_model.text.fingerprint import MIN_WORDS, Fingerprint
from chatsieve_model.text.tokens import Reading

# What looks like a way to reach an advertiser, and is not
_DAY, _YEAR = r"(?:3[01]|[0-2]?\d)", r"(?:19|20)\d\d"
_MONTH = rf"(?:\.{_DAY}\.|/{_DAY}/|-{_DAY}-)"  # Or the day, where the month comes first
_DATE = rf"(?:{_DAY}-)?{_DAY}{_MONTH}(?:{_YEAR}|\d\d)|{_YEAR}{_MONTH}{_DAY}"
_TIME = r"[0-2]?\d[.:][0-5]\d(?::[0-5]\d)?"
_MILLIONS = r"\d{1,3}[ .,]?\d\d0(?:[ .,]?000){1,2}"
_FIGURE = rf"(?>(?:{_DATE}|{_MILLIONS}|{_TIME}|{_YEAR})(?!\d))"
_GAP = r"[\s()./:–—-]"
# As long as a phone number, and no part of one
_FIGURES = (
    rf"(?=(?:\d{_GAP}{{0,3}}){{7}})(?<![\w@/+]|\d{_GAP}{{1,3}})"
    rf"{_FIGURE}(?:[\s(/–—-]{{1,3}}{_FIGURE})*+(?![\s().-]{{0,2}}\d)"
)
_BOT_OF_COMMAND = r"(?=@)(?<=(?<!\S)/\w{1,32})@\w+bot\b"
_CALL = r"(?<![\w/])@(?:admins?|administrators?|mods?|moderators?|админы?|all|everyone)\b"
EVERYDAY = regex.compile(f"{_FIGURES}|{_BOT_OF_COMMAND}|{_CALL}", regex.IGNORECASE)

MENTION = regex.compile(r"(?<![\w/])@\w{4,}|tg://user\?id=\d+")
NAME_WORDS = 2

# A list, since no score tells "Thanks @ann" from "Try @ann". In the starter set's languages.
_COURTESY = regex.compile(
    r"""\b(?:thanks?(?:\ you)?(?:\ a\ lot|\ so\ much|\ very\ much|\ again)?|many\ thanks|thx|ty
    |cheers|hi|hello|hey|welcome(?:\ back)?|good\ (?:morning|evening|night|luck|job)|well\ done
    |congrat\w+|happy\ birthday|sorry|ok|okay|agreed
    |(?:большое\ )?спасибо(?:\ большое)?|спс|благодарю|привет|здравствуйте|добро\ пожаловать
    |доброе\ утро|добрый\ (?:день|вечер)|поздравляю|с\ дн[её]м\ рождения|дякую|привіт|вітаю
    |(?:muchas\ )?gracias|hola|obrigad[oa]|olá|danke|hallo|terima\ kasih|makasih|halo
    |ممنون|مرسی|سلام|谢谢|你好)\b""",
    regex.VERBOSE | regex.IGNORECASE,
)

# Gives 1 for a text that would be flagged, and owes nothing to the label on the spam in question.
Suspicion = Callable[[Message], float]

# Phone and card numbers, wallets and other ids, and e-mail addresses
_CONTACT = regex.compile(
    r"(?:\d[\s().-]{0,2}){7}|(?<!\w)(?=[a-zA-Z]*\d)\d*[a-zA-Z]\w{11}|\w@[\w-]{1,63}\.\w"
)
_ORNAMENT = regex.compile(r"[\p{Extended_Pictographic}\p{P}]")

# Three things add up to make words distinctive: see docs/model.md.
DISTINCTIVE = 0.7
PER_UNFAMILIAR_SHARE = 2.0
PER_EXTRA_WORD = 0.04
USUAL_WORDS = 10
SHORT_ADVERT_WORDS = 3  # Fewer must be the more suspicious.

# Three things add up to make a language known: see docs/model.md.
KNOWN = 0.7
PER_SUSPICION = 0.15
PER_SUSPICION_IF_FLAGGED = 0.4
KNOWN_DESPITE_LETTERS = 0.8

_WORDS = ("word:", "root:", "character:")
# No language of the starter set has these. Folded, they give its words by chance.
_FOREIGN_LETTER = regex.compile(
    r"[åæøðþąćčďęěłńňőřśšťůűźżžșțţəђјљњћџўқғңөұүәһٹڈڑںہے\p{Hiragana}]", regex.IGNORECASE
)


def is_a_courtesy(text: str) -> bool:
    """Whether it only greets or thanks those whom it mentions."""
    rest, courtesies = _COURTESY.subn(" ", MENTION.sub(" ", text))
    # Someone with no username is mentioned by their name.
    return courtesies > 0 and len(regex.findall(r"\w+", rest)) <= NAME_WORDS * text.count("tg://")


def precedent(
    db: Database, scopes: list[int], message: Message, mine: Fingerprint
) -> tuple[Label | None, Message] | None:
    """The labelled message that this one repeats.

    Spam that is too short to decide for its copies comes without its label.
    """
    too_short = None
    for scope in scopes:
        for label, original, parts in fingerprints.candidates(db, scope, mine, message):
            if label == "ham" and len(parts) > 1:
                # Clearing a screenshot of a scam does not clear the scam.
                parts = parts[:2] if PICTURE_TEXT in message.text else parts[1:2]
            for theirs in (each for each in parts if mine.repeats(each, label)):
                is_enough = theirs.links or mine.files & theirs.files or mine.overlaps(theirs)
                if label == "ham" or is_enough:
                    return label, original
                too_short = too_short or original
    return (None, too_short) if too_short else None


def likeness(
    message: Message, original: Message, tuned: Tuned, suspicion: Suspicion
) -> Likeness | None:
    """How a message repeats spam, or the part of it that it is most like."""
    found = {_likeness(message, part, tuned, suspicion) for part in original.parts}
    return next((each for each in get_args(Likeness) if each in found), None)


def _likeness(
    message: Message, original: Message, tuned: Tuned, suspicion: Suspicion
) -> Likeness | None:
    mine, theirs = Fingerprint.of(message), Fingerprint.of(original)
    if mine.overlaps(theirs) or mine.has_words_of(theirs):
        telling = [_telling_part(each, tuned, suspicion) for each in (message, original)]
        if _share_a_contact(*telling) or _has_odd_words(telling[0], tuned, suspicion):
            return "distinctive"
    elif not mine.files & theirs.files:
        return None
    return "file" if mine.files & theirs.files else "commonplace"


def _telling_part(message: Message, tuned: Tuned, suspicion: Suspicion) -> Message:
    """Without the figures and mentions that any member might write."""
    text = EVERYDAY.sub(" ", message.text)
    is_courteous = is_a_courtesy(text)

    def is_a_member(mention: str) -> bool:
        if is_courteous and not mention.lower().endswith("bot"):
            name = _words_alone(mention if mention.startswith("@") else "")
            if suspicion(name) < DISTINCTIVE:
                return True
        return tuned.is_familiar(mention)

    return message._replace(text=MENTION.sub(lambda at: " " if is_a_member(at[0]) else at[0], text))


def has_a_contact(message: Message) -> bool:
    plain = message._replace(text=EVERYDAY.sub(" ", message.text))
    return _share_a_contact(plain, plain)


def _share_a_contact(first: Message, second: Message) -> bool:
    return bool(Fingerprint.of(first).links & Fingerprint.of(second).links) or all(
        _CONTACT.search(each.text) for each in (first, second)
    )


def _has_odd_words(message: Message, tuned: Tuned, suspicion: Suspicion) -> bool:
    if not is_known(message, tuned, suspicion(message)):
        return False
    size = Fingerprint.of(message).size
    if size < MIN_WORDS - 0.5:
        # Among so few, a name or an emoji would decide. So the words must read as an advert.
        share = min(1, int(size) / SHORT_ADVERT_WORDS)
        return size >= 2 and share * suspicion(_words_alone(message.text)) >= DISTINCTIVE
    oddity = (
        max(0.0, suspicion(message))
        + PER_UNFAMILIAR_SHARE * tuned.unfamiliar_share(message)
        + PER_EXTRA_WORD * max(0.0, size - USUAL_WORDS)
    )
    return oddity >= DISTINCTIVE


def _words_alone(text: str) -> Message:
    return Message(_ORNAMENT.sub(" ", text))


def is_known(message: Message, tuned: Tuned, suspicion: float) -> bool:
    """Spam labels teach no language: after a few, all of its words would read as spam."""
    reading = Reading(message)
    words = [piece for piece in reading.pieces if piece.tokens[0].startswith(_WORDS)]
    pairs = [f"pair:{first.stem} {second.stem}" for first, second in pairwise(words)]
    # The starter set serves as a dictionary even where it does not score.
    known = set(compress(reading.tokens, lookup.shipped_counts("tuned").counts(reading.tokens)))
    if tuned.has_plentiful_ham:
        known |= tuned.in_ham(reading.tokens)

    # By their letters, since short words are shared by many languages.
    letters = sum(len(word.word) for word in words)
    known_letters = sum(
        len(word.word)
        for word in words
        if any(token in known for token in word.tokens if token.startswith(_WORDS))
    )
    word_share = known_letters / (letters or 1)
    pair_share = sum(pair in known for pair in pairs) / (len(pairs) or 1)
    is_flagged = suspicion >= 1
    if _FOREIGN_LETTER.search(message.text) and not is_flagged:
        return word_share >= KNOWN_DESPITE_LETTERS
    weight = PER_SUSPICION_IF_FLAGGED if is_flagged else PER_SUSPICION
    return word_share + pair_share + weight * max(0.0, suspicion) >= KNOWN
