"""How an incident is shown to admins."""

from chatsieve.botapi.keyboards import Rows, button
from chatsieve.botapi.post import Post, Sender
from chatsieve.botapi.text import Text, block, fill, quoted
from chatsieve.core import Core
from chatsieve.judging import pictures, policy
from chatsieve.store import groups, incidents, tasks
from chatsieve.store.groups import Group
from chatsieve.store.incidents import SANCTION_STEPS, Incident, Reason
from chatsieve.wording import card_words, clues, command_words
from chatsieve.wording.line import Line
from chatsieve_model import Clue
from chatsieve_model.records import MIN_EXAMPLES

LONGEST_EXCERPT = 700
LONGEST_QUOTE = 200
LONGEST_PICTURE_TEXT = 350
CLUES_EACH_WAY = 5
DIGEST_LINES = 10


def title(group: Group) -> Text:
    return quoted(group.title or str(group.chat), 40)


def card(core: Core, incident: Incident, limit: int) -> tuple[Text, Rows]:
    """The text, within `limit`, and the buttons."""
    group = groups.ensure(core.db, incident.chat)
    sender = incident.sender
    head = [fill(card_words.HEADLINES[headline(incident)], group=title(group))]
    head.append(_person(card_words.FROM_CHANNEL if sender.is_channel else card_words.FROM, sender))
    if incident.reporter:
        head.append(_person(card_words.REPORTED_BY, incident.reporter))
    top, state = Text.join("\n", head), Text.join("\n", status(core, incident))
    lines = [*evidence(incident), *_reasons(core, group, incident)]
    while (
        reasons := Text.join("\n", lines)
    ) and top.length + state.length + reasons.length > limit - 100:
        lines.pop()
    room = min(LONGEST_EXCERPT, limit - top.length - state.length - reasons.length - 6)
    text = Text.join("\n\n", [top, block(excerpt(incident), room), reasons, state])
    return text, [_buttons(incident)]


def bare(incident: Incident) -> tuple[Text, Rows]:
    """With none of the message in it, for when Telegram refuses the real card."""
    return Text(card_words.BARE()), [_buttons(incident)]


def headline(incident: Incident) -> str:
    if incident.appeal == "open":
        return "appeal"
    if (incident.reason == "report" and not incident.outcome.remove) or (
        incident.reporter and incident.action == "leave"
    ):
        return "report"
    still_stands = any(part.state == "standing" for part in incident.parts)
    return "flag" if incident.action in ("hold", "delete") and still_stands else incident.action


def reason(kind: Reason, quote: str) -> Text:
    line = card_words.REASONS.get(kind)
    return fill(line, quote=quoted(quote or "…", LONGEST_QUOTE)) if line else Text()


def evidence(incident: Incident) -> list[Text]:
    lines = []
    if shown := incident.picture_text:
        lines.append(fill(card_words.IN_PICTURE, text=quoted(shown, LONGEST_PICTURE_TEXT)))
    if opinion := incident.opinion:
        why = quoted(opinion["reason"] or "…", LONGEST_QUOTE)
        lines.append(fill(card_words.OPINIONS[opinion["is_spam"]], reason=why))
    return lines


def excerpt(incident: Incident) -> str:
    return words_of(incident.posts)


def words_of(posts: list[Post]) -> str:
    if text := "\n".join(post.text for post in posts if post.text):
        return text
    if not any(post.extra for post in posts):
        return card_words.NO_MESSAGE()
    kinds = (
        clues.structure(token)
        for post in posts
        for token in post.extra
        if token.startswith("kind:")
    )
    return card_words.NO_WORDS(kinds=", ".join(dict.fromkeys(kinds)))


def _person(template: Line, who: Sender) -> Text:
    name = who._replace(name=who.name[:40]).signature if who.username else who.name
    return fill(template, name=quoted(name), id=who.id)


def _reasons(core: Core, group: Group, incident: Incident) -> list[Text | str]:
    lines: list[Text | str] = []
    score, found = incident.score, incident.clues
    if incident.reason == "why":
        finding = pictures.of_incident(core, group, incident)
        score, found = finding.result.score, finding.result.clues
        lines.append(card_words.VERDICTS[finding.verdict]())
        lines.append(reason(finding.reason, finding.quote))
        if not core.engine.is_ready(group.chat):
            lines.append(not_ready())
    else:
        lines.append(reason(incident.reason, incident.quote))
    lines.append(fill(card_words.SCORE, score=score))
    for sign, template in ((1, card_words.SPAM_CLUES), (-1, card_words.HAM_CLUES)):
        shown = {each.text: each for each in map(_clue, (c for c in found if c.weight * sign > 0))}
        if listed := Text.join(", ", list(shown.values())[:CLUES_EACH_WAY]):
            lines.append(fill(template, clues=listed))
    return lines


def not_ready() -> str:
    return command_words.NOT_READY(count=MIN_EXAMPLES)


def _clue(clue: Clue) -> Text:
    return Text(clues.description(clue)) or quoted(clue.token, 24)


def status(core: Core, incident: Incident) -> list[Text | str]:
    """Who decided what, and as much of what came of it as Telegram has confirmed."""
    outcome, failed = incident.outcome, incident.failures
    pending = {task.kind for task in tasks.of_incident(core.db, incident.id)}
    lines: list[Text | str] = []
    if retries := sum(each.reason == "retry" for each in incidents.children(core.db, incident.id)):
        lines.append(card_words.RETRIED(count=retries))
    if incident.action == "hold" and outcome.ruled_by is None and "delete" not in failed:
        lines.append(_hold_state(incident))
    if outcome.ruled_by is not None:
        ruling = outcome.label or ("ban" if outcome.remove else "freed")
        lines.append(fill(card_words.RULED[ruling], name=quoted(outcome.ruler)))
    if incident.is_gone and incident.parent and outcome.ruled_by is None:
        lines.append(card_words.SWEPT())
    elif incident.is_gone and incident.action not in ("hold", "delete") and incident.post.id > 0:
        lines.append(card_words.REMOVED())
    elif incident.reposts and "repost" not in {*pending, *failed}:
        lines.append(card_words.REPOSTED())
    if (
        outcome.sanction != "none"
        and "sanction" not in pending
        and SANCTION_STEPS.isdisjoint(failed)
    ):
        is_removal = groups.current(core.db, incident.chat).is_basic
        lines.append(card_words.KICKED() if is_removal else _sanction(incident))
    if outcome.label == "ham":
        owed, _ = incidents.owed_sanction(core.db, incident.chat, incident.sender.id, core.now())
        lines.append(card_words.STILL_SANCTIONED() if owed != "none" else "")
    if not pending.isdisjoint({"delete", "unreact", "sanction", "repost"}):
        lines.append(card_words.UNCONFIRMED())
    return lines + failures(incident)


def _hold_state(incident: Incident) -> str:
    if not incident.outcome.remove:
        return card_words.PASSED()
    return card_words.NO_CHECK() if incident.sender.is_channel else card_words.AWAITING_CHECK()


def _sanction(incident: Incident) -> str:
    if (incident.reason, incident.outcome.sanction, incident.outcome.ruled_by) == (
        "flood",
        "mute",
        None,
    ):
        return card_words.FLOOD_MUTE(count=policy.FLOOD_MUTE_SECONDS // 60)
    return card_words.SANCTIONED[incident.outcome.sanction]()


def failures(incident: Incident) -> list[Text | str]:
    def cause(error: str) -> str:
        known = (words() for part, words in card_words.CAUSES.items() if part in error.lower())
        return next(known, error[:80])

    steps = incident.failures.items()
    return [card_words.FAILED[step](cause=cause(error)) for step, error in steps]


def open_rulings(incident: Incident) -> list[str]:
    """Those that would change something, or retry a failed step."""
    outcome = incident.outcome
    made = {outcome.label, outcome.sanction if outcome.ruled_by is not None else None}
    return [
        ruling
        for ruling in card_words.BUTTONS
        if incident.failures or incident.appeal == "open" or ruling not in made
    ]


def _buttons(incident: Incident) -> list[dict[str, object]]:
    return [
        button(card_words.BUTTONS[each](), "rule", incident.id, each)
        for each in open_rulings(incident)
    ]


def digest(group: Group, batch: list[Incident]) -> tuple[Text, Rows]:
    """One message in place of many cards. The likeliest mistakes are a tap away."""
    deleted = sum(incident.is_gone for incident in batch)
    counts = {"count": len(batch), "deleted": deleted, "other": len(batch) - deleted}
    lines: list[Text | str] = [
        fill(card_words.DIGEST, group=title(group), **counts),
        card_words.DIGEST_LEAD(),
    ]
    doubtful = sorted(batch, key=lambda each: (each.is_gone, each.score))[:DIGEST_LINES]
    numbers = []
    for number, incident in enumerate(doubtful, 1):
        mark, words = (
            card_words.DIGEST_MARKS[incident.is_gone],
            quoted(excerpt(incident), 80),
        )
        lines.append(fill(card_words.DIGEST_LINE, number=number, mark=mark, excerpt=words))
        numbers.append(button(str(number), "open", incident.id))
    review = button(card_words.REVIEW_ALL(), "review", group.chat, 0)
    return Text.join("\n", lines), [numbers[:5], numbers[5:], [review]]
