"""How an incident is shown to admins."""

from chatsieve.admin import telling
from chatsieve.botapi.keyboards import Rows, button
from chatsieve.botapi.post import Json, Post, Sender
from chatsieve.botapi.text import Text, block, fill, linked, quoted
from chatsieve.core import Core
from chatsieve.judging import pictures, policy
from chatsieve.moderation.reposts import media_of
from chatsieve.store import groups, incidents, review, tasks
from chatsieve.store.groups import Group
from chatsieve.store.incidents import SANCTION_STEPS, Incident, Outcome, Reason
from chatsieve.wording import card_words, clues, command_words
from chatsieve.wording.line import Line
from chatsieve_model.records import MIN_EXAMPLES

LONGEST_EXCERPT = 700
LONGEST_QUOTE = 200
LONGEST_PICTURE_TEXT = 350
CLUES_EACH_WAY = 5


def title(group: Group) -> Text:
    return quoted(group.title or str(group.chat), 40)


def card(
    core: Core, incident: Incident, limit: int, around: Json | None = None
) -> tuple[Text, Rows]:
    """The text, within `limit`, and the buttons. `around` makes it a page of /review."""
    group = groups.ensure(core.db, incident.chat)
    head: list[Text | str] = [fill(card_words.HEADLINES[headline(incident)], group=title(group))]
    if incident.reason != "pasted":
        head += [_from(incident.sender), _about_sender(incident)]
    if incident.reporter:
        head.append(_person(card_words.REPORTED_BY, incident.reporter))
    place = ""
    if around:
        place = card_words.PLACE(**around, waiting=review.count_waiting(core.db, group.chat))
    top, state = Text.join("\n", [place, *head]), Text.join("\n", status(core, incident))
    room = limit - top.length - state.length
    lines = [*evidence(incident), *_reasons(core, group, incident)]
    while (reasons := Text.join("\n", lines)) and reasons.length > room - 100:
        lines.pop()
    room = min(LONGEST_EXCERPT, room - reasons.length - 6)
    text = Text.join("\n\n", [top, block(excerpt(incident), room), reasons, state])
    return text, [_buttons(incident), *_more_buttons(core, incident, around)]


def _from(sender: Sender) -> Text:
    return _person(card_words.FROM_CHANNEL if sender.is_channel else card_words.FROM, sender)


def _about_sender(incident: Incident) -> Text:
    parts: list[Text | str] = []
    if author := incident.author:
        parts.append(card_words.STANDINGS[author["standing"]](count=author["messages"]))
    if any(post.edited for post in incident.posts):
        parts.append(card_words.EDITED())
    links = {
        card_words.TO_PROFILE(): incident.sender.link,
        card_words.TO_MESSAGE(): link_to(incident),
    }
    return Text.join(" · ", [*parts, *(linked(label, url) for label, url in links.items() if url)])


def link_to(incident: Incident) -> str:
    """To the message, its repost, or the place where it was. A basic group has no links."""
    message = incident.reposts[0] if incident.reposts else incident.post.id
    if message <= 0 or Group(incident.chat).is_basic:
        return ""
    return f"https://t.me/c/{-incident.chat - 10**12}/{message}"


def _more_buttons(core: Core, incident: Incident, around: Json | None) -> Rows:
    if around:
        turns = [
            button(label(), "turn", around[side])
            for side, label in card_words.TURNS.items()
            if around[side]
        ]
        has_media = any(map(media_of, incident.posts))
        return [turns, [button(card_words.SHOW_MEDIA(), "open", incident.id)] if has_media else []]
    if incident.reason == "pasted" and incident.outcome.ruled_by is None:
        others = (groups.current(core.db, chat) for chat in incident.post.original["others"])
        return [
            [
                button(
                    card_words.JUDGE_FOR(group=title(each).text),
                    "elsewhere",
                    incident.id,
                    each.chat,
                )
            ]
            for each in others
        ]
    return []


def bare(incident: Incident) -> tuple[Text, Rows]:
    """With none of the message in it, for when Telegram refuses the real card."""
    return Text(card_words.BARE()), [_buttons(incident)]


def headline(incident: Incident) -> str:
    if incident.appeal == "open":
        return "appeal"
    if incident.reason == "pasted":
        return "pasted"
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
    if incident.reason in ("why", "pasted"):
        finding = pictures.of_incident(core, group, incident)
        score, found = finding.result.score, finding.result.clues
        lines.append(card_words.VERDICTS[finding.verdict]())
        lines.append(reason(finding.reason, finding.quote))
        if not core.engine.is_ready(group.chat):
            lines.append(not_ready())
    else:
        lines.append(reason(incident.reason, incident.quote))
    if score or found:
        lines.append(telling.score(core, group, score))
    for sign, template in ((1, card_words.SPAM_CLUES), (-1, card_words.HAM_CLUES)):
        chosen = (clue for clue in telling.clues(found) if clue.weight * sign > 0)
        shown = {
            each.text: each
            for each in (Text(clues.description(c)) or quoted(c.token, 24) for c in chosen)
        }
        if listed := Text.join(", ", list(shown.values())[:CLUES_EACH_WAY]):
            lines.append(fill(template, clues=listed))
    return lines


def not_ready() -> str:
    return command_words.NOT_READY(count=MIN_EXAMPLES)


def status(core: Core, incident: Incident) -> list[Text | str]:
    """Who decided what, and as much of what came of it as Telegram has confirmed."""
    outcome, failed = incident.outcome, incident.failures
    pending = {task.kind for task in tasks.of_incident(core.db, incident.id)}
    lines: list[Text | str] = []
    if retries := sum(each.reason == "retry" for each in incidents.children(core.db, incident.id)):
        lines.append(card_words.RETRIED(count=retries))
    if incident.is_outdated:
        lines.append(card_words.EDITED_SINCE())
    is_held = incident.action == "hold" and "delete" not in failed and not incident.is_lost
    if is_held and outcome.ruled_by is None:
        lines.append(_hold_state(incident))
    if outcome.ruled_by is not None:
        lines.append(fill(card_words.RULED[_ruling(outcome)], name=quoted(outcome.ruler)))
    if incident.is_lost:
        lines.append(card_words.LOST())
    elif incident.is_gone and incident.parent and outcome.ruled_by is None:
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
        lines.append(_sanction(core, incident))
    lines += _extent(core, incident)
    if outcome.label == "ham":
        owed, _ = incidents.owed_sanction(core.db, incident.chat, incident.sender.id, core.now())
        lines.append(card_words.STILL_SANCTIONED() if owed != "none" else "")
    if not pending.isdisjoint({"delete", "unreact", "sanction", "repost"}):
        lines.append(card_words.UNCONFIRMED())
    return lines + failures(core, incident)


def _ruling(outcome: Outcome) -> str:
    if outcome.label or not outcome.remove:
        return outcome.label or "freed"
    return "ban" if outcome.sanction == "ban" else "unban" if outcome.sweep else "del"


def _hold_state(incident: Incident) -> str:
    if not incident.outcome.remove:
        return card_words.PASSED()
    return card_words.NO_CHECK() if incident.sender.is_channel else card_words.AWAITING_CHECK()


def _sanction(core: Core, incident: Incident) -> str:
    if groups.current(core.db, incident.chat).is_basic:
        return card_words.KICKED()
    if (incident.reason, incident.outcome.sanction, incident.outcome.ruled_by) == (
        "flood",
        "mute",
        None,
    ):
        return card_words.FLOOD_MUTE(count=policy.FLOOD_MUTE_SECONDS // 60)
    return card_words.SANCTIONED[incident.outcome.sanction]()


def cause(error: str) -> str:
    known = (words() for part, words in card_words.CAUSES.items() if part in error.lower())
    return next(known, error[:80])


def failures(core: Core, incident: Incident) -> list[Text | str]:
    def why(step: str, error: str) -> str:
        if step == "delete" and "can't be deleted" in error.lower():
            if not incident.post.is_deletable(core.now()):
                return card_words.TOO_OLD_TO_DELETE()
            if "delete" not in groups.current(core.db, incident.chat).lacking:
                return card_words.UNDELETABLE()
        return cause(error)

    return [
        card_words.FAILED[step](cause=why(step, error)) for step, error in incident.failures.items()
    ]


def _extent(core: Core, incident: Incident) -> list[str]:
    """How far a ruling has reached beyond its own message."""
    along, _ = incidents.count_along(core.db, incident.id)
    own = len(incident.parts) if incident.is_gone and incident.post.id > 0 else 0
    mirrors = [
        each for each in incidents.mirrors(core.db, incident.id) if each.outcome.sanction != "none"
    ]
    failed = sum(bool(each.failures) for each in mirrors)
    done = [
        each.outcome.sanction
        for each in mirrors
        if not (each.failures or tasks.is_pending(core.db, each.id, "sanction"))
    ]
    same = done.count(incident.outcome.sanction)
    return [
        card_words.REMOVED_IN_ALL(count=own + along) if along else "",
        card_words.ALSO_LINKED(count=same) if same else "",
        card_words.MUTED_LINKED(count=len(done) - same) if len(done) > same else "",
        card_words.FAILED_LINKED(count=failed) if failed else "",
    ]


def result(core: Core, incident: Incident) -> Text:
    """For an admin in the group: what failed, and what they cannot see for themselves."""
    lines = [*failures(core, incident), *_extent(core, incident)]
    if incident.post.id <= 0 and incident.outcome.sanction == "ban" and not incident.failures:
        lines.insert(0, _sanction(core, incident))
    return Text.join("\n", lines)


def open_rulings(incident: Incident) -> list[str]:
    """Those that would change something, or retry a failed step."""
    outcome = incident.outcome
    made = {outcome.label, outcome.sanction if outcome.ruled_by is not None else None}
    may_repeat = incident.failures or incident.appeal == "open"
    possible = [each for each in card_words.BUTTONS if each != "ban" or incident.reason != "pasted"]
    return [ruling for ruling in possible if may_repeat or ruling not in made]


def _buttons(incident: Incident) -> list[dict[str, object]]:
    return [
        button(card_words.BUTTONS[each](), "rule", incident.id, each)
        for each in open_rulings(incident)
    ]
