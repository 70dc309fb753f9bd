"""An entry of the history, as a sentence."""

import json

from chatsieve.admin import answers, cards
from chatsieve.botapi.text import Text, fill, quoted
from chatsieve.core import Core
from chatsieve.store import groups, history, incidents, members
from chatsieve.wording import history_words, menu_words

MOST_RULES_NAMED = 10


def who(core: Core, entry: history.Entry) -> str:
    if entry.name or not entry.admin:
        return entry.name or history_words.THE_BOT()
    admin = groups.admin(core.db, entry.chat, entry.admin)  # Older releases kept no name.
    return admin.name if admin else str(entry.admin)


def what(core: Core, entry: history.Entry) -> Text:
    change, result = entry.change, entry.result
    if entry.kind == "setting" and result:
        (setting,) = change
        old, new = (
            answers.choice_in(entry.chat, setting, each)
            for each in (change[setting], json.loads(result))
        )
        return fill(history_words.SETTING, setting=menu_words.TITLES[setting](), old=old, new=new)
    if line := history_words.LINES.get((entry.kind, result)):
        return fill(line, what=_subject(core, entry))
    return answers.action(core, entry)


def _subject(core: Core, entry: history.Entry) -> Text:
    change = entry.change
    match entry.kind:
        case "rule":
            texts = list(dict.fromkeys(step["text"] for step in change["steps"]))
            return Text.join(
                ", ",
                [*map(quoted, texts[:MOST_RULES_NAMED]), "…" if texts[MOST_RULES_NAMED:] else ""],
            )
        case "trust":
            return quoted(members.get(core.db, entry.chat, change["id"]).name or str(change["id"]))
        case "unban":
            return quoted(change["person"]["name"])
        case "mirror":
            incident = incidents.get(core.db, change["incident"])
            return quoted(incident.sender.name if incident else "…")
        case "sharing":
            return cards.title(groups.current(core.db, change["other"]))
        case "upload":
            return quoted(change["file"])
    return Text()
