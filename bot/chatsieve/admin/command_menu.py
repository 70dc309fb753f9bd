"""Telegram's menu of commands, for each role and language."""

from itertools import product

from chatsieve.core import Core
from chatsieve.wording import languages
from chatsieve.wording.command_words import COMMANDS

_NOT_FOR_ADMINS_IN_GROUPS = ("report", "dashboard", "cards", "stop")
_IN_PRIVATE = ("review", "stats", "settings", "cards", "dashboard", "undo", "stop", "help")
_MENUS = {
    "all_group_chats": ["report", "help"],
    "all_chat_administrators": [name for name in COMMANDS if name not in _NOT_FOR_ADMINS_IN_GROUPS],
    "all_private_chats": _IN_PRIVATE,
}


def publish_menus(core: Core) -> None:
    for language, (scope, names) in product(languages.NAMES, _MENUS.items()):
        with languages.speaking(language):
            listed = [
                {"command": name, "description": COMMANDS[name]()}
                for name in names
                if name != "dashboard" or core.dashboard
            ]
        # English has no code, so that it serves every language that we do not speak.
        code = {} if language == languages.ENGLISH else {"language_code": language}
        core.call(0, "setMyCommands", commands=listed, scope={"type": scope}, **code)
