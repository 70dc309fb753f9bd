"""A group with an admin and a member, and the real bot in it."""

import re

from chatsieve.runtime.wiring import Sources, open_core
from chatsieve.settings import Settings
from chatsieve.wording import menu_words
from chatsieve_model.records import Example, Message
from tests.examples import LABELLED
from tests.simulator.conformance import check
from tests.simulator.faults import LocalRequest, Telegram
from tests.simulator.messaging import buttons
from tests.simulator.rig import Clock, Rig

DAY = 86_400
START = 1_800_000_000
DEFAULT_CHATS = Settings().chats


def train(path):
    core = open_core(path, starter=False)
    core.engine.learn_all(None, [Example(Message(t), label) for label, t in LABELLED], "")
    core.engine.calibrate()
    core.db.close()
    return path


def photo(name="u1"):
    return [{"file_id": f"f-{name}", "file_unique_id": name, "width": 90, "height": 90}]


def words(message):
    return message.get("text") or message.get("caption") or ""


def labels_on(message):
    return [button["text"] for button in buttons(message)]


def start_command(message, label=""):
    """What Telegram sends when someone follows a link on that message."""
    url = next(b["url"] for b in buttons(message) if "url" in b and label in b["text"])
    return "/start " + url.partition("=")[2]


def choice_on(question, *, rightly=True):
    total = str(sum(map(int, re.search(r"(\d) \w+ (\d)\?", words(question)).groups())))
    return next(label for label in labels_on(question) if (label == total) == rightly)


def pinged(message):
    return [int(entity["url"].partition("=")[2]) for entity in message["entities"]]


class Scene(Rig):
    """A new group of a bot with no settings. Its admin has started it, so cards go to `private`."""

    def __init__(self, db, telegram=None, *, starter=False, chats=DEFAULT_CHATS, **options):
        clock = telegram.clock if telegram else Clock(START)
        request = LocalRequest(telegram or Telegram(clock))
        if "sources" not in options:  # Whether or not the extra is installed
            options["sources"] = Sources()
            options["sources"].offered = {}
        super().__init__(db, clock, starter=starter, chats=chats, request=request, **options)

    async def __aenter__(self):
        await super().__aenter__()
        self.admin, self.member = self.telegram.user("Admin"), self.telegram.user("Member")
        self.group = self.telegram.group("Group", self.admin)
        self.private = self.telegram.private(self.admin)
        await self.say(self.admin, "/start", chat=self.private)
        return self

    async def __aexit__(self, failure, *_):
        await super().__aexit__()
        if not failure:
            assert not self.core.events["set_aside"]
            check(self.telegram.calls)

    def user(self, name="Stranger", **fields):
        return self.telegram.user(name, **fields)

    async def say(self, sender, text=None, *, chat=None, **fields):
        message = (chat or self.group).post(sender, text, **fields)
        await self.settle()
        return message

    async def command(self, text, reply_to=None, by=None):
        chat = self.telegram.chats[reply_to["chat"]["id"]] if reply_to else self.group
        return await self.say(by or self.admin, text, chat=chat, reply_to=reply_to)

    async def press(self, message, label, by=None):
        """Returns the bot's answer."""
        query = self.telegram.press(by or self.admin, message, label)
        await self.settle()
        return self.telegram.answers[query].get("text", "")

    async def settings(self, group=None, by=None):
        """The group's menu, in the admin's private chat."""
        await self.settle()  # So that the menu is the last thing said
        chat = (group or self.group).id
        return await self.open_bot(by or self.admin, f"/start chatsieve_page_main_{chat}")

    async def choose(self, *labels, group=None):
        """Press each in the menu. A choice is found under its setting's line."""
        menu = await self.settings(group)
        for label in labels:
            for setting, offered in menu_words.CHOICES.items():
                if any(each.singular.startswith(label) for each in offered.values()):
                    await self.press(menu, f"chatsieve:menu:{(group or self.group).id}:{setting}")
            await self.press(menu, label)
        await self.press(menu, labels_on(menu)[-1])

    async def link(self, *ticks, depth="bans", group=None, by=None, confirm=True):
        """From the group's page of links. Returns the last pop-up."""
        await self.settle()
        by = by or self.admin
        page = await self.open_bot(by, f"/start chatsieve_links_{(group or self.group).id}")
        change = [label for label in labels_on(page) if label.startswith("Change")]
        for label in (*change, *(ticks or ["All my groups"]), depth, *["Confirm"] * confirm):
            if said := await self.press(self.telegram.private(by).from_bot[-1], label, by):
                return said
        return ""

    async def grant(self, *rights):
        self.group.promote(self.telegram.bot, rights)
        await self.wait(120)

    def file(self, data):
        """A PhotoSize that the bot can download."""
        name = f"file{self.telegram.next_id()}"
        self.telegram.files.contents[name] = data
        return {"file_id": name, "file_unique_id": name, "width": 90, "height": 90}

    async def newcomer(self, name="Newcomer", **profile):
        user = self.user(name)
        self.telegram.profiles[user["id"]] = profile
        self.group.join(user)
        await self.settle()
        return user

    async def regular(self):
        user = self.user("Regular")
        await self.command("/trust", await self.say(user, "hello"))
        await self.wait(600)
        return user

    async def open_bot(self, user, text="/start"):
        """Returns the bot's last message to them."""
        chat = self.telegram.private(user)
        await self.say(user, text, chat=chat)
        return chat.from_bot[-1]

    async def answer(self, user, *, rightly=True):
        """Press a button of their check, and return the message as it then is."""
        chat = self.telegram.private(user)
        question = chat.from_bot[-1]
        await self.press(question, choice_on(question, rightly=rightly), user)
        return chat.standing[question["message_id"]]

    async def tap(self, user, *, rightly=True):
        """Answer the check on the group's notice. Returns the pop-up."""
        notice = self.callouts[-1]
        return await self.press(notice, choice_on(notice, rightly=rightly), user)

    def reposts(self, text):
        return [message for message in self.group.from_bot if text in words(message)]

    @property
    def callouts(self):
        return self.reposts("took your message down")

    async def wait(self, seconds):
        self.clock.now += seconds
        await self.settle()

    @property
    def cards(self):
        return [message for message in self.private.from_bot if "(id " in words(message)]

    @property
    def said(self):
        """The bot's last words in the group."""
        return words(self.group.from_bot[-1])

    async def stats(self):
        await self.command("/stats")
        return words(self.private.from_bot[-1])

    def rows(self, query, *values):
        return self.core.db.conn.execute(query, values).fetchall()

    def labels(self, source="admin"):
        return self.rows("SELECT label, text FROM labels WHERE source = ? ORDER BY id", source)


def all_said(chat):
    return [words(each) for each in chat.from_bot]
