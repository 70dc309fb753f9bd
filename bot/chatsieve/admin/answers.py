"""Saying what an admin's action was and what came of it, in the chat and on the dashboard."""

from collections import Counter
from typing import Any

from chatsieve.admin import cards, menu
from chatsieve.botapi.text import Text, fill, quoted
from chatsieve.core import Core
from chatsieve.moderation import quota, undoing
from chatsieve.moderation.blocking import Added
from chatsieve.store import groups, history, incidents, members
from chatsieve.store.groups import Admin, Group
from chatsieve.store.history import Step
from chatsieve.store.incidents import Incident
from chatsieve.wording import card_words, command_words, menu_words, undo_words
from chatsieve_model.records import LABELS

MOST_NAMED = 5
MOST_RULES_LISTED = 20


def freed(count: int) -> str:
    return card_words.FREED(count=count) if count else ""


def ruled(core: Core, chat: int, ruling: str) -> str:
    return not_learnt(core, chat, ruling) or card_words.ANSWERS[ruling]()


def not_learnt(core: Core, chat: int, ruling: str) -> str:
    return str(quota.refusal()) if ruling in LABELS and quota.is_full(core, chat) else ""


def rules_added(added: Added, *, discreet: bool = False) -> Text:
    """What was understood. A blocked phrase is an advert, so a discreet answer only counts them."""
    lines: list[Text | str] = [command_words.RULE_SET[added.kind]()]
    if discreet:
        forms = Counter(meaning.form for meaning in added.meanings)
        lines += [command_words.RULE_COUNTS[form](count=count) for form, count in forms.items()]
    else:
        for form, shown, *_ in added.meanings[:MOST_RULES_LISTED]:
            lines.append(fill(command_words.RULE_FORMS[form], rule=quoted(shown, 100)))
        lines.append(_more(len(added.meanings) - MOST_RULES_LISTED))
    if added.caught:
        sample = quoted(min(added.caught, key=len), 200)
        lines.append(fill(command_words.RULE_CATCHES, count=len(added.caught), sample=sample))
    return Text.join("\n", [*lines, command_words.RULE_UNDO()])


def action(core: Core, entry: history.Entry) -> Text:
    change = entry.change
    if entry.kind == "ruling":
        return _ruling(core, list(map(Step.load, change["steps"])))
    if entry.kind == "trust":
        name = members.get(core.db, entry.chat, change["id"]).name or str(change["id"])
        return fill(undo_words.TRUST, name=quoted(name))
    if entry.kind == "rule":
        texts = list(dict.fromkeys(step["text"] for step in change["steps"]))
        return fill(undo_words.RULE, count=len(texts))
    if entry.kind == "unban":
        return fill(undo_words.UNBAN, id=change["person"]["id"])
    if entry.kind in undo_words.PLAIN:
        return fill(undo_words.PLAIN[entry.kind])
    if entry.kind == "label":
        return fill(undo_words.LABEL, text=quoted(change["message"]["text"]))
    if entry.kind == "sharing":
        return fill(undo_words.SHARING, group=cards.title(groups.current(core.db, change["other"])))
    (setting,) = change
    title, choice = menu_words.TITLES[setting](), choice_in(entry.chat, setting, change[setting])
    return fill(undo_words.SETTING, setting=title, choice=choice)


def choice_in(chat: int, setting: str, value: Any) -> str:
    group = Group(chat, **{setting: value})
    if setting == "log_chat":
        return menu.cards_go_to(group)
    return menu_words.CHOICES[setting][menu.chosen(group, setting)]()


def undo(core: Core, entry: history.Entry, admin: Admin) -> Text:
    """Undo it, and say so."""
    if entry.kind in history.FINAL:
        history.mark_undone(core.db, entry, history.PASSED_OVER)
        return fill(undo_words.FINAL[entry.kind])
    named, undone = action(core, entry), undoing.undo(core, entry, admin)
    if entry.kind == "setting" and "language" in entry.change:
        with core.speaking_to(entry.chat):  # They may have chosen one that they cannot read.
            return fill(undo_words.UNDONE, action=action(core, entry))
    if entry.kind == "unban" and not entry.change["steps"]:
        return fill(undo_words.NOT_OUR_BAN, id=entry.change["person"]["id"])
    if undone.skipped and not undone.restored:
        return fill(undo_words.NOT_UNDONE, action=named)
    parts: list[Text | str] = [fill(undo_words.UNDONE, action=named), freed(undone.freed)]
    for sanction, line in undo_words.AGAIN.items():
        again = [
            each
            for each in undone.restored
            if each.outcome.sanction == sanction
            and (sanction == "ban" or each.outcome.until > core.now())
        ]
        parts.append(fill(line, names=_names(again)) if again else "")
    return Text.join(
        " ", [*parts, undo_words.SKIPPED(count=undone.skipped) if undone.skipped else ""]
    )


def _ruling(core: Core, done: list[Step]) -> Text:
    chosen = [step for step in done if step.after.label or step.after.remove]  # Not freed copies
    found = [incident for step in chosen if (incident := incidents.get(core.db, step.incident))]
    if not found:
        return fill(undo_words.FORGOTTEN)
    before, after = chosen[0].before, chosen[0].after
    name = after.label if after.label != before.label else None
    ruling = {**card_words.BUTTONS, "del": card_words.DELETE}[
        name or ("ban" if after.sweep else "del")
    ]
    return fill(undo_words.RULING, ruling=ruling(), count=len(found), names=_names(found))


def _names(found: list[Incident]) -> Text:
    people = list({each.sender.id: each.sender.name for each in found}.values())
    return Text.join(", ", [*map(quoted, people[:MOST_NAMED]), _more(len(people) - MOST_NAMED)])


def _more(count: int) -> str:
    return command_words.AND_MORE(count=count) if count > 0 else ""
