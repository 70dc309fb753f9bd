"""The pages and buttons of linked groups: ticking them, the preview, and Confirm."""

import zlib
from typing import get_args

from chatsieve.core import Core, Refusal
from chatsieve.dialog.request import Button, Page, Request, back_to, ticked
from chatsieve.features.links import bans, linking
from chatsieve.features.links.linking import Plan
from chatsieve.incidents import choices, descriptions
from chatsieve.store import groups, tables
from chatsieve.store.groups import Admin, Depth, Group
from chatsieve.telegram.keyboards import button, link
from chatsieve.telegram.post import Json
from chatsieve.telegram.text import Text, fill
from chatsieve.wording import command_words, link_words, menu_words
from chatsieve.wording.languages import Line
from chatsieve.wording.refusals import Refused

MOST_LISTED = 80  # A button's 64 bytes have room for as many ticks.
MOST_NAMED = 10
ALL = "all"


def depth_named(name: str) -> Depth:
    for depth in get_args(Depth):
        if name in (depth, depth[0]):
            named: Depth = depth
            return named
    raise Refusal(Refused.NO_SUCH_CHOICE)


def summary(core: Core, group: Group) -> Text:
    if not group.depth:
        return Text()
    count = len(groups.linked(core.db, group))
    return fill(link_words.LINKED_WITH[group.depth], group=descriptions.title(group), count=count)


def preview(core: Core, plan: Plan) -> list[Text]:
    """What will follow, a sentence for each thing."""
    lines = [_naming(link_words.WILL_LINK, plan.chosen), fill(link_words.WILL_LEARN)]
    if plan.depth == "lessons":
        lines.append(fill(link_words.WILL_KEEP_APART))
    else:
        lines += [fill(link_words.WILL_SHARE), fill(link_words.WILL_BAN)]
        if count := bans.count_catching_up(core.db, plan.chosen):
            lines.append(fill(link_words.WILL_CATCH_UP, count=count, days=tables.INCIDENT_DAYS))
        cards = choices.cards_go_to(Group(0, log_chat=plan.log_chat))
        lines.append(fill(link_words.WILL_LOG, cards=cards))
    if not all(each.adverts for each in plan.chosen):
        lines.append(_naming(link_words.WILL_SPARE, [each for each in plan.chosen if each.adverts]))
    lines += [
        _naming(link_words.WILL_PART, plan.parting),
        _naming(link_words.WITHOUT_RIGHT[plan.depth], plan.without_right),
        _naming(link_words.TAKEN, plan.taken),
        fill(link_words.WILL_TELL),
    ]
    return list(filter(None, lines))


def _naming(line: Line, found: list[Group]) -> Text:
    titles = map(descriptions.title, found[:MOST_NAMED])
    names = descriptions.listed([*titles, descriptions.more(len(found) - MOST_NAMED)])
    return fill(line, groups=names) if found else Text()


def _sent_to_private(request: Request, group: Group) -> bool:
    """Members must not see which other groups the admin runs."""
    if not request.is_private:
        private = link(command_words.OPEN_PRIVATELY(), request.bot.username, "links", group.chat)
        request.show(command_words.FOR_ADMINS(), [[private], [back_to("main", group)]])
    return not request.is_private


def _page(request: Request, group: Group) -> None:
    if not group.link:
        _picker(request, group)
    elif not _sent_to_private(request, group):
        own = request.administered(groups.linked(request.core.db, group))
        take_out = {group: link_words.TAKE_THIS_OUT()} | {
            each: link_words.TAKE_OUT(group=descriptions.title(each).text)
            for each in own[:MOST_LISTED]
        }
        rows = [
            button(link_words.CHANGE(), "menu", group.chat, "pick"),
            button(link_words.COPY(), "copy", group.chat),
            *(button(label, "unlink", each.chat, group.chat) for each, label in take_out.items()),
            back_to("main", group),
        ]
        request.show(summary(request.core, group), [[each] for each in rows])


class Ticks:
    """The choice so far lives in the buttons: a bit for each group, and the list's checksum."""

    def __init__(self, request: Request, group: Group) -> None:
        self.offered = linking.candidates(request.core, group, request.actor.id)
        self._listed = self.offered[:MOST_LISTED]
        self.linked = [each for each in self.offered if group.link and each.link == group.link]
        self._checksum = f"{zlib.crc32(repr([each.chat for each in self.offered]).encode()):x}"

    def pack(self, chosen: list[Group]) -> str:
        bits = sum(1 << at for at, each in enumerate(self._listed) if each in chosen)
        return f"{ALL if chosen == self.offered else format(bits, 'x')}.{self._checksum}"

    def unpack(self, packed: str) -> list[Group]:
        bits, _, checksum = packed.partition(".")
        if checksum != self._checksum or not (bits == ALL or set(bits) <= set("0123456789abcdef")):
            raise Refusal(Refused.GROUPS_CHANGED)
        if bits == ALL:
            return self.offered
        chosen = [each for at, each in enumerate(self._listed) if int(f"0{bits}", 16) >> at & 1]
        return chosen + [each for each in self.linked if each not in self._listed]


def _picker(request: Request, group: Group, packed: str = "") -> None:
    if _sent_to_private(request, group):
        return
    if not packed:  # Asking Telegram about every group at each tick would be slow.
        request.administered(linking.candidates(request.core, group, request.actor.id))
    ticks = Ticks(request, group)
    if not ticks.offered:
        request.show(link_words.NO_OTHER_GROUP(), [[back_to("main", group)]])
        return
    chosen = ticks.unpack(packed) if packed else ticks.linked

    def tick(label: str, these: list[Group]) -> Json:
        is_on = all(each in chosen for each in these)
        after = set(chosen) - set(these) if is_on else {*chosen, *these}
        in_order = [each for each in ticks.offered if each in after]
        return button(ticked(label, is_on), "tick", group.chat, ticks.pack(in_order))

    rows = [
        *(tick(descriptions.title(each).text, [each]) for each in ticks.offered[:MOST_LISTED]),
        tick(link_words.ALL(), ticks.offered),
        *(
            button(f"{label()} ›", "plan", group.chat, ticks.pack(chosen), depth[0])
            for depth, label in link_words.DEPTHS.items()
        ),
        back_to("links" if group.link else "main", group),
    ]
    request.show(fill(link_words.PICK, group=descriptions.title(group)), [[each] for each in rows])


def _plan(request: Request, group: Group, admin: Admin, packed: str, depth: str) -> Plan:
    request.administered(linking.candidates(request.core, group, admin.id))
    chosen = Ticks(request, group).unpack(packed)
    return linking.plan(request.core, group, chosen, depth_named(depth), admin)


def _preview(request: Request, group: Group, admin: Admin, packed: str, depth: str) -> None:
    if not _sent_to_private(request, group):
        lines = preview(request.core, _plan(request, group, admin, packed, depth))
        back = button(menu_words.BACK(), "tick", group.chat, packed)
        confirm = button(link_words.CONFIRM(), "join", group.chat, packed, depth)
        request.show(Text.join("\n\n", lines), [[back, confirm]])


def _confirm(request: Request, group: Group, admin: Admin, packed: str, depth: str) -> str:
    linking.link(request.core, plan := _plan(request, group, admin, packed, depth), admin)
    request.show_page("links", group.chat)
    return link_words.LINKED(count=len(plan.chosen))


def _copy_settings(request: Request, group: Group, admin: Admin) -> str:
    request.administered(groups.linked(request.core.db, group))
    return link_words.COPIED(count=linking.copy_settings(request.core, group, admin))


def _unlink(request: Request, group: Group, admin: Admin, page_of: str = "") -> str:
    """From the notice to a group's other admins, or from the page of some linked group."""
    shown = request.admin_of(int(page_of))[0] if page_of else None
    linking.unlink(request.core, group, admin)
    if shown:
        request.show_page("links", shown.chat)
    else:
        request.tidy()
    return link_words.UNLINKED(group=descriptions.title(group).text)


ROWS = (
    Page("links", _page),
    Page("pick", _picker),
    Button("tick", lambda request, group, _, packed: _picker(request, group, packed)),
    Button("plan", _preview),
    Button("join", _confirm),
    Button("unlink", _unlink),
    Button("copy", _copy_settings),
)
