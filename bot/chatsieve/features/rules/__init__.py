"""A group's blocked and allowed phrases and domains: setting them, and finding them."""

import sys
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

import regex

from chatsieve.core import Core, Refusal
from chatsieve.dialog import targets
from chatsieve.dialog.request import Button, Page, Request
from chatsieve.dialog.targets import ChatCommand, Command
from chatsieve.features.rules import rulebook
from chatsieve.features.rules.rulebook import Meaning, Rule, Rulebook, meaning_of
from chatsieve.incidents import descriptions
from chatsieve.incidents.rulings import require_right
from chatsieve.incidents.undoing import HistoryKind, Undo
from chatsieve.store import groups, history, messages
from chatsieve.store.groups import Admin, Group
from chatsieve.store.history import Entry
from chatsieve.telegram.keyboards import button
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import Text, fill, one_line, quoted
from chatsieve.wording import card_words, command_words, history_words, link_words
from chatsieve.wording.refusals import Refused
from chatsieve_model.engine import UNSPACED
from chatsieve_model.files import parts_of, unnumbered

LONGEST_RULE = 100
MOST_RULES = 1_000
GOOD_MESSAGES_TRIED = 1_000  # Of the labels, and again of the recent messages
CHARACTERS_TRIED = 25_000  # Of texts, and again of names. Every group waits meanwhile.
MOST_RULES_LISTED = 20
RULES_PER_PAGE = 20
MOST_RULES_NAMED = 10


class Added(NamedTuple):
    kind: rulebook.Kind
    meanings: list[Meaning]
    caught: list[str]  # Good messages that these rules would have blocked


def understand(text: str) -> Meaning:
    """Raises Refusal if the text cannot be a rule."""
    if len(text) > LONGEST_RULE:
        raise Refusal(Refused.BAD_RULE, count=LONGEST_RULE)
    if not (meaning := meaning_of(text)):
        raise Refusal(Refused.EMPTY_RULE)
    return meaning


def _entries(line: str) -> list[str]:
    """Raises Refusal where it could be a list or a phrase: "Hi, dear" must not block "hi"."""
    parts = parts_of(line)
    are_words = len(" ".join(parts).split()) == len(parts) and not regex.search(UNSPACED, line)
    if len(parts) == 1 or (len(parts) > 2 and are_words):
        return parts
    raise Refusal(Refused.LIST_OR_PHRASE)


def add(core: Core, group: Group, text: str, kind: rulebook.Kind, admin: Admin) -> Added:
    """Each rule in the text, in place of any of its own for the same thing. All or none."""
    require_right(admin)
    lines = unnumbered([line.strip() for line in text.splitlines() if line.strip()])
    entries = [each for line in lines for part in rulebook.split(line) for each in _entries(part)]
    new = {understand(each): each for each in entries or [""]}
    existing = rulebook.by_meaning(core.db, group.chat)
    fresh = {meaning.key for meaning in new} - existing.keys()
    if fresh and len(existing) + len(fresh) > MOST_RULES:
        raise Refusal(Refused.TOO_MANY_RULES, count=MOST_RULES)
    before = []
    for meaning, each in new.items():
        before += _take_out(core, existing.get(meaning.key, []))
        before.append({"chat": group.chat, "key": meaning.key, "text": each, "kind": None})
        rulebook.put(core.db, group.chat, meaning.key, each, kind)
    history.add(core.db, group.chat, admin, core.now(), "rule", {"steps": before}, kind)
    caught = good_messages_with(core, group.chat, list(new.values())) if kind == "block" else []
    return Added(kind, list(new), caught)


def remove(core: Core, group: Group, number: int, admin: Admin) -> None:
    """Only one of the group's own, and with it any that mean the same."""
    require_right(admin)
    if any(each.id == number and each.chat != group.chat for each in listed(core, group)):
        raise Refusal(Refused.ANOTHER_GROUPS_RULE)
    for alike in rulebook.by_meaning(core.db, group.chat).values():
        if any(each.id == number for each in alike):
            change = {"steps": _take_out(core, alike)}
            history.add(core.db, group.chat, admin, core.now(), "rule", change, "removed")


def _take_out(core: Core, old: list[Rule]) -> list[Json]:
    """Returns the steps that put them back."""
    for rule in old:
        rulebook.put(core.db, rule.chat, rule.key, rule.text, None)
    return [{"chat": r.chat, "key": r.key, "text": r.text, "kind": r.kind} for r in old]


def good_messages_with(core: Core, chat: int, texts: list[str]) -> list[str]:
    """Those that the rules would block. One that goes for a name has that name in front."""
    own = rulebook.own_rules(core.db, chat)
    book = Rulebook([rule for rule in own if rule.kind == "allow" or rule.text in texts])
    learnt = core.engine.latest(chat, "ham", sys.maxsize, GOOD_MESSAGES_TRIED)
    posts = messages.unchallenged(core.db, chat, GOOD_MESSAGES_TRIED)
    good = [lesson.example.message.text for lesson in learnt] + [post.text for post in posts]
    caught = {text: text for text in _affordable(good) if book.match(text).blocked}
    named = [
        (name, post.text)
        for post in posts
        for name in (post.sender.signature, *post.sources.splitlines())
    ]
    names = _affordable([name for name, _ in named])
    blocked = {name for name in names if book.match_names(name).blocked}
    for name, text in named:
        if name in blocked:
            caught.setdefault(text, f"{name}: {text}")
    return list(caught.values())


def _affordable(texts: list[str]) -> list[str]:
    """The shortest go first, so that a few long ones cannot crowd out the rest."""
    distinct = sorted(dict.fromkeys(texts), key=len)
    totals = accumulate(map(len, distinct))
    return [text for text, total in zip(distinct, totals, strict=True) if total <= CHARACTERS_TRIED]


def rules_added(added: Added, *, discreet: bool = False) -> Text:
    """What was understood. A blocked phrase is an advert, so a discreet answer only counts them."""
    lines: list[Text | str] = [command_words.RULE_SET[added.kind]()]
    if discreet:
        forms = Counter(meaning.form for meaning in added.meanings)
        lines += [command_words.RULE_COUNTS[form](count=count) for form, count in forms.items()]
    else:
        for form, shown, *_ in added.meanings[:MOST_RULES_LISTED]:
            lines.append(fill(command_words.RULE_FORMS[form], rule=quoted(shown, 100)))
        lines.append(descriptions.more(len(added.meanings) - MOST_RULES_LISTED))
    if added.caught:
        sample = quoted(min(added.caught, key=len), 200)
        lines.append(fill(command_words.RULE_CATCHES, count=len(added.caught), sample=sample))
    return Text.join("\n", [*lines, command_words.RULE_UNDO()])


def listed(core: Core, group: Group) -> list[Rule]:
    """Its own and then its family's, the newest first."""
    found = rulebook.in_force(core.db, group)
    return sorted(found, key=lambda rule: (rule.chat != group.chat, -rule.id))


def _rule_button(core: Core, group: Group, rule: Rule) -> Json:
    """Another group's leads to that group's list, if the presser is its admin."""
    if rule.chat == group.chat:
        label = command_words.RULE_BUTTONS[rule.kind](text=one_line(rule.text, 50))
        return button(label, "unrule", group.chat, rule.id)
    label = command_words.RULE_BUTTONS[rule.kind](text=one_line(rule.text, 25))
    title = descriptions.title(groups.current(core.db, rule.chat)).text
    return button(link_words.RULE_FROM(rule=label, group=title), "phrases", rule.chat, 0)


def _page(request: Request, group: Group, skip: str = "0") -> None:
    found, start = listed(request.core, group), int(skip)
    end = start + RULES_PER_PAGE
    rows = [[_rule_button(request.core, group, rule)] for rule in found[start:end]]
    if len(found) > end:
        rows.append([button(card_words.OLDER(), "phrases", group.chat, end)])
    line = command_words.RULES if found else command_words.NO_RULES
    request.show(fill(line, group=descriptions.title(group)), rows)


def _obey(request: Request, command: Command) -> None:
    group, admin = targets.one_group(request, command)
    if not command.argument:
        request.show_page("phrases", group.chat)
        return
    kind: rulebook.Kind = "block" if command.name == "block" else "allow"
    added = add(request.core, group, command.argument, kind, admin)
    if (private := request.out_of_sight(group)) and private != request.chat:
        request.say(rules_added(added, discreet=True))
    with request.core.speaking_to(private or request.chat):
        request.say(rules_added(added), chat=private)
    request.tidy()


def _press_remove(request: Request, group: Group, admin: Admin, number: str) -> None:
    remove(request.core, group, int(number), admin)
    request.show_page("phrases", group.chat)


def _texts_in(entry: Entry) -> list[str]:
    return list(dict.fromkeys(step["text"] for step in entry.change["steps"]))


def _counted(_: Core, entry: Entry) -> Text:
    return fill(history_words.RULE, count=len(_texts_in(entry)))


def _named(_: Core, entry: Entry) -> Text:
    texts = _texts_in(entry)
    rest = "…" if texts[MOST_RULES_NAMED:] else ""
    return descriptions.listed([*map(quoted, texts[:MOST_RULES_NAMED]), rest])


def _put_back(undo: Undo) -> None:
    for rule in reversed(undo.entry.change["steps"]):
        if (chat := groups.current(undo.core.db, rule["chat"]).chat) in undo.reached:
            rulebook.put(undo.core.db, chat, rule["key"], rule["text"], rule["kind"])


ROWS = (
    *rulebook.ROWS,
    ChatCommand("block", _obey),
    ChatCommand("allow", _obey),
    Page("phrases", _page),
    Button(
        "phrases", lambda request, group, _, skip: request.show_page("phrases", group.chat, skip)
    ),
    Button("unrule", _press_remove),
    HistoryKind("rule", _put_back, _counted, subject=_named),
)
