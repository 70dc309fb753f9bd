"""Checking an installation, and saying how to mend each problem."""

import os
import shutil
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import NamedTuple

from chatsieve.features.outside import services
from chatsieve.features.pictures import installation
from chatsieve.incidents.lookups import Unanswered
from chatsieve.runtime.backups import inspected
from chatsieve.runtime.connecting import connected
from chatsieve.settings import PREFIX, Settings, host_of
from chatsieve.store import groups
from chatsieve.store.connection import Store
from chatsieve.store.groups import Group
from chatsieve.telegram import proxies
from chatsieve.telegram.api import Api, ApiRejected, ChatMoved
from chatsieve.telegram.post import Json
from chatsieve.telegram.statuses import has_right, is_present, lacking_rights, webhook_failure
from chatsieve.telegram.transport import BotApi, ProxyFailure, Transport
from chatsieve.wording import command_words
from chatsieve_model import Error

LEAST_FREE_BYTES = 100 * 2**20
LONG_QUEUE = 100

# So that no member's id or words leave the machine
TELEGRAMS_OWN_ID = 777000
GREETING = "Good morning, everyone"
_NAMES = {"cas": "CAS", "lols": "lols", "llm": "Language model"}


class Check(NamedTuple):
    subject: str
    text: str
    ok: bool = False


async def examine(config: Settings) -> AsyncIterator[Check]:
    found = {chat: Group(chat) for chat in config.chats}
    for check in _database(config.db.expanduser(), found):
        yield check
    async for check in examine_lookups(config):
        yield check
    yield (route := await _proxy(config))
    if not route.ok:
        return
    if not config.token:
        yield Check("Token", "there is none. Get one from @BotFather and set CHATSIEVE_TOKEN.")
        return
    try:
        async with connected(config) as application:
            api = BotApi(application.bot)
            yield Check("Token", f"belongs to @{api.me.username}", True)
            yield _webhook(await api.call("getWebhookInfo"), config.webhook_url)
            for group in found.values():
                yield await _rights(api, group)
            if not found:
                yield Check("Groups", "none yet. Add the bot to one, as an admin.", True)
    except (Error, ApiRejected) as error:
        yield Check("Telegram", str(error))


def _database(path: Path, found: dict[int, Group]) -> Iterator[Check]:
    """Also adds the groups that the bot guards to `found`."""
    try:
        Store.check_library()
    except Error as error:
        yield Check("SQLite", str(error))
        return
    if not os.path.lexists(path):
        yield Check("Database", f"none yet at {path}. The first run makes it.", True)
        return
    try:
        with inspected(path) as db:
            for group in groups.everywhere(db) if db["groups"].exists() else []:
                if group.lacking and groups.logging_to(db, group.chat):
                    found.pop(group.chat, None)
                else:
                    found[group.chat] = group
    except Error as error:
        yield Check("Database", str(error))
        return
    yield Check("Database", f"{path} is whole ({path.stat().st_size / 2**20:.1f} MB)", True)
    if os.name == "posix" and path.stat().st_mode & 0o077:
        yield Check("Database", f"other users can read it. Run: chmod 600 {path}")
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        yield Check("Database", "this user cannot write to it or its folder. Change their owner.")
    if (free := shutil.disk_usage(path).free) < LEAST_FREE_BYTES:
        yield Check("Database", f"its disk has only {free // 2**20} MB left. Free some space.")


async def _proxy(config: Settings) -> Check:
    host = host_of(config.api_url)
    try:
        if not (proxy := proxies.choose(config)):
            return Check("Proxy", f"none, so calls go straight to {host}", True)
        async with Transport(proxy) as transport:  # Any answer will do, so it needs no token.
            await transport.do_request(f"{config.api_url.rstrip('/')}/bot0:0/getMe", "GET")
    except Error as error:
        return Check("Proxy", str(error))
    except ProxyFailure as error:
        advice = f"Check its address and password, and that it runs and can reach {host}."
        return Check("Proxy", f"{str(error).rstrip('. ')}. {advice}")
    return Check("Proxy", f"{proxy} reaches {host}", True)


def _webhook(info: Json, wanted: str) -> Check:
    waiting = info["pending_update_count"]
    if info["url"] and info["url"] != wanted:
        # The address is not shown: many programs put the token in it.
        text = "one that is not in these settings gets the updates. Stop the program that set it,"
        return Check("Webhook", f"{text} then start `chatsieve run`, which replaces it.")
    if wanted and not info["url"]:
        return Check("Webhook", "not set. Start `chatsieve run`, which sets it.")
    if failure := webhook_failure(info):
        advice = "Check that the bot runs, and the proxy and its certificate."
        return Check("Webhook", f"Telegram cannot reach it ({failure}). {advice}")
    if waiting >= LONG_QUEUE:
        return Check("Updates", f"{waiting:,} are waiting at Telegram. Start `chatsieve run`.")
    return Check("Webhook", "set" if wanted else "none, as polling needs", True)


async def _rights(api: Api, group: Group) -> Check:
    chat, subject = group.chat, f"Group {group.chat} {group.title}".strip()
    try:
        member = await api.call("getChatMember", chat_id=chat, user_id=api.me.id)
    except ChatMoved as moved:
        return await _rights(api, group._replace(chat=moved.new_chat_id))
    except ApiRejected:
        member = {"status": "left"}
    if not is_present(member):
        advice = f"Add it as an admin, or run: chatsieve forget --chat {chat}"
        return Check(subject, f"the bot is not in it. {advice}")
    group = group._replace(
        lacking=" ".join(lacking_rights(member)), may_invite=has_right(member, "can_invite_users")
    )
    if lacking := group.rights_to_ask_for:
        rights = command_words.rights(lacking)
        advice = "Grant that in the group's settings, under Administrators."
        return Check(subject, f"the bot lacks {rights}. {advice}")
    return Check(subject, "the bot may delete and ban", True)


async def examine_lookups(config: Settings) -> AsyncIterator[Check]:
    yield Check("Pictures", _scripts(), True)
    sources = services.sources(config)
    for source, name in _NAMES.items():
        if source in sources:
            host, ask, _ = sources[source]
            try:
                await ask(GREETING if source == "llm" else TELEGRAMS_OWN_ID)
                yield Check(name, f"{host} answers", True)
            except Unanswered as error:
                advice = f"Check {PREFIX}{source.upper()}_URL. The bot works on without it."
                yield Check(name, f"{host} failed ({error.cause}): {error}. {advice}")
    if (config.llm_model or config.llm_key) and not config.llm_url:
        yield Check(_NAMES["llm"], f"it is off until {PREFIX}LLM_URL is set too.")


def _scripts() -> str:
    if not installation.is_installed():
        return f"not read. To read them, {installation.hint('Latin')}"
    scripts = installation.scripts()
    missing = (
        f"For {name}, {installation.hint(name)}" for name, works in scripts.items() if not works
    )
    return ". ".join([f"reads {', '.join(filter(scripts.__getitem__, scripts))}", *missing])
