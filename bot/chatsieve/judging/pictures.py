"""What a message is, given the text that was read in its pictures."""

from chatsieve.botapi.pictures import pictures_in
from chatsieve.botapi.post import Post, merged
from chatsieve.core import Core
from chatsieve.judging import findings
from chatsieve.judging.findings import Finding
from chatsieve.store import evidence
from chatsieve.store.groups import Group
from chatsieve.store.incidents import Incident
from chatsieve_model import Budget
from chatsieve_model.records import Message

_VERDICTS = ("ham", "unsure", "spam")


def of_posts(
    core: Core, group: Group, posts: list[Post], plain: Finding, *, may_hold: bool = False
) -> Finding:
    """By those of their pictures that have been read."""
    if not (pictures := pictures_in(posts)):
        return plain
    keys = (evidence.Key.of_picture(group.chat, each) for each in pictures)
    found = (evidence.get(core.db, key, core.now()) for key in keys)
    shown = "\n".join(each["text"] for each in found if each and each["text"])
    budget = group.hold_budget(core.budget) if may_hold else None
    return _judge(core, group, merged(posts), shown, plain, budget, is_stock=pictures[0].is_stock)


def of_incident(core: Core, group: Group, incident: Incident) -> Finding:
    """On its message as it reads today, whoever sent it."""
    return of_message(core, group, merged(incident.posts), incident.picture_text)


def of_message(core: Core, group: Group, caption: Message, shown: str) -> Finding:
    return _judge(core, group, caption, shown, findings.of_message(core, group, caption))


def _judge(
    core: Core,
    group: Group,
    caption: Message,
    shown: str,
    plain: Finding,
    budget: Budget | None = None,
    *,
    is_stock: bool = False,
) -> Finding:
    """`plain` is the finding on the caption alone. Harmless words in a picture do not soften it."""
    if not shown or plain.verdict == "spam":
        return plain
    whole = findings.of_message(core, group, caption.showing(shown), budget)
    if whole.verdict == "ham" and whole.result.copy_of == "ham":
        return whole if plain.reason == "score" else plain
    found = [plain, _capped(whole, is_stock)]
    if caption.text.strip():  # Nor does a harmless caption soften the picture.
        alone = findings.of_message(core, group, Message("").showing(shown), budget)
        found.append(_capped(alone, is_stock))
    worst = max(found, key=lambda each: _VERDICTS.index(each.verdict))
    return whole if worst.verdict == "ham" else worst


def _capped(finding: Finding, is_stock: bool) -> Finding:
    """A member who shows a screenshot of a scam is no spammer."""
    finding = finding._replace(in_picture=True)
    if finding.verdict == "ham" or finding.reason == "rule":
        return finding
    if finding.reason == "copy" and not is_stock:
        return finding
    return finding._replace(verdict="unsure", reason="shown", copy_of=None)
