"""Detectors that watch how a sender behaves. They rest while a group checks nobody."""

import re
from functools import lru_cache

from chatsieve.detect import addresses, policy, standing, texts
from chatsieve.detect.detection import NEWCOMERS, UNTRUSTED, Context, Detector, Finding
from chatsieve.detect.standing import SUBSTANTIAL_WORDS
from chatsieve.store import incidents, messages
from chatsieve.store.incident_records import Hit, Weight
from chatsieve.store.messages import DAY
from chatsieve.telegram.post import Post
from chatsieve_model.engine import Fingerprint, clean
from chatsieve_model.records import Message

FEW_WORDS = 3
SHORTEST_QUESTION = 2
REPEATS = 3
REPEATS_TO_FLOOD = 8  # From someone who is not held for it
REPEAT_SECONDS = 600
REPEAT_SPAN = 200  # In message ids
LONGEST_GREETING = 7  # In words
LONGEST_HELLO = 12
LONGEST_WISH = 20
FLOOD_MESSAGES = 10
FLOOD_SECONDS = 15
FLOOD_IS_OVER_SECONDS = 300
MOST_RECALLED = 200

_ELSEWHERE = {"kind:story", "kind:external_reply"}
# What people copy from each other on a birthday or a holiday, however long it is
_HELLO = re.compile(
    r"\W*((hi|hello|hey|greetings|good (afternoon|evening|day)|hola|ol[aá]|oi|hallo|halo|ciao"
    r"|bonjour|salut|merhaba|xin chào|(всем |всім )?прив[еі]т\w*|здравствуйте"
    r"|добрый (день|вечер))\b|سلام|السلام|مرحبا|你好|大家好|नमस्ते)",
    re.IGNORECASE,
)
_WISH = re.compile(
    r"\b(happy|merry|congrat|welcome|good (morning|night)|get well|condolence|поздравля|доброе утро"
    r"|с (дн[её]м|новым|наступающ|праздник)|вітаю|з (днем|новим)|feli[zc]|parab[eé]ns|alles gute"
    r"|frohe|selamat|joyeux|auguri|تبریک|مبارک)|快乐|恭喜",
    re.IGNORECASE,
)


def bare_invite(context: Context) -> Finding | None:
    """Little but a pointer elsewhere."""
    post = context.post
    invites = any(address.is_invitation for _, _, address in addresses.find(clean(post.text)))
    points_elsewhere = invites or not _ELSEWHERE.isdisjoint(post.extra)
    if not points_elsewhere or post.sender.is_channel or context.is_cleared:
        return None
    rest = addresses.removed(clean(post.own_text))
    words = Fingerprint.of(Message.of(rest)).size
    return Finding() if words < (SHORTEST_QUESTION if "?" in rest else FEW_WORDS + 1) else None


def new_channel(context: Context) -> Finding | None:
    return Finding() if context.sender.is_channel and not context.is_cleared else None


def _recent_count(context: Context) -> int:
    """The sender's other messages of the last minutes. Most have too few to be worth reading."""
    if context.is_edit or context.group.checks == "never":
        return 0
    return messages.count_since(context.core.db, context.post, context.post.date - REPEAT_SECONDS)


def _own_repeats(context: Context) -> list[Post]:
    if context.once(_recent_count) < REPEATS - 1 or context.is_cleared:
        return []
    db, post = context.core.db, context.post
    recent = messages.of_its_length(db, post, post.date - REPEAT_SECONDS, MOST_RECALLED)
    # Each file of an album may have the same caption, and a batch of forwards the same source.
    near = [each for each in recent if not post.album or each.album != post.album]
    if len(near) < REPEATS - 1 or (mine := Fingerprint.of(post.message)).size < SUBSTANTIAL_WORDS:
        return []
    alike = {
        each.album or each.id: each
        for each in near
        if _fingerprint(each.message).has_words_of(mine)
    }
    return list(alike.values()) if len(alike) >= REPEATS - 1 else []


def own_repeat(context: Context) -> Finding | None:
    """Someone whose message has vanished will send it again, which is no repeat."""
    alike = context.once(_own_repeats)
    if not alike or _is_a_wish(context.post.message):
        return None
    if context.standing.passed and context.result.verdict == "ham":
        return None  # Alone it only calls for the check, which they have answered.
    seen = [post for post in alike if not _has_vanished(context, post)]
    is_held_for_it = context.earlier("repeat", context.core.now() - REPEAT_SECONDS)
    return Finding(alike=alike) if len(seen) >= REPEATS - 1 or is_held_for_it else None


def _has_vanished(context: Context, post: Post) -> bool:
    incident = incidents.about(context.core.db, post)
    return bool(incident and (incident.outcome.remove or incident.is_gone))


def chorus(context: Context) -> list[Post]:
    """What other newcomers have just posted in the same words, if enough of them have."""
    db, post, now = context.core.db, context.post, context.core.now()
    mine = Fingerprint.of(post.message)
    if context.is_cleared or mine.size < SUBSTANTIAL_WORDS:
        return []
    since, is_settled = post.date - REPEAT_SECONDS, standing.knows_everyone(context.group, now)
    alike = [
        each
        for each in messages.around(db, post, since, REPEAT_SPAN, unknown_are_new=is_settled)
        if each.voice != "notice"
        and _fingerprint(each.message).overlaps(mine)
        and standing.of(db, context.group, each.sender, now).newcomer
    ]
    return alike if len({each.sender.id for each in alike}) >= REPEATS - 1 else []


_fingerprint = lru_cache(maxsize=REPEAT_SPAN)(Fingerprint.of)  # In a raid, each is asked for often.


def _is_a_wish(message: Message) -> bool:
    mine = Fingerprint.of(message)
    return mine.size <= LONGEST_WISH and not mine.links and bool(_WISH.search(message.text))


def only_greets(text: str) -> bool:
    message = Message(text)
    is_short = Fingerprint.of(message).size <= LONGEST_HELLO and "?" not in text
    return _is_a_wish(message) or (is_short and bool(_HELLO.match(text)))


def is_greeting(context: Context, mine: Fingerprint) -> bool:
    core, group, message = context.core, context.group, context.post.message
    if _is_a_wish(message):
        return True
    if mine.size > LONGEST_GREETING:
        return False
    repeat = core.engine.repeat(message, message, group.chat, group.terms(core.budget))
    return not (repeat and repeat.likeness == "distinctive")


def flood(context: Context) -> Finding | None:
    """By the messages' own dates. An album is one message, and forwards come in batches."""
    if context.once(_recent_count) < REPEATS_TO_FLOOD - 1:
        return None
    db, post, now = context.core.db, context.post, context.core.now()
    if now - post.date > FLOOD_IS_OVER_SECONDS:
        return None
    since = post.date - FLOOD_SECONDS + 1
    recent = messages.untrusted_since(db, post.chat, post.sender.id, since, MOST_RECALLED)
    burst = {
        "forwards" if "kind:forward_origin" in each.extra else each.album or each.id
        for each in (*recent, post)
        if each.id <= post.id
    }
    if len(burst) < FLOOD_MESSAGES and len(context.once(_own_repeats)) < REPEATS_TO_FLOOD - 1:
        return None
    earlier = context.earlier("flood", now - policy.FLOOD_MUTE_SECONDS)
    return None if any(not each.outcome.remove for each in earlier) else Finding()


def more_spam(context: Context) -> Finding | None:
    """Within a day of spam that nobody has cleared, by the messages' own dates."""
    if not (texts.score(Weight.SPAM, context) or texts.copy("file", context)):
        return None
    core, first = context.core, context.posts[0]
    for earlier in incidents.acted_on(core.db, first.chat, first.sender.id, core.now() - DAY):
        is_uncleared = earlier.outcome.ruled_by is None or earlier.outcome.remove
        is_another = any(
            post.id != first.id and first.date - post.date < DAY for post in earlier.posts[:1]
        )
        if is_uncleared and is_another and policy.weight_of(earlier.hits) == Weight.SPAM:
            return Finding()
    return None


ROWS = (
    Detector(bare_invite, NEWCOMERS, Hit("bare invite", Weight.STRONG)),
    Detector(new_channel, NEWCOMERS, Hit("new channel", Weight.DOUBT, "sender")),
    Detector(own_repeat, UNTRUSTED, Hit("repeat", Weight.DOUBT, at_least="hold")),
    Detector(flood, UNTRUSTED, Hit("flood", Weight.WEAK, "sender", at_least="mute")),
    Detector(
        more_spam, frozenset({"trusted"}), Hit("more spam", Weight.SPAM, "sender", at_least="hold")
    ),
)
