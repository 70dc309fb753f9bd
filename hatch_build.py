"""Compiles the translations whenever a wheel is built, for an editable install too."""

from pathlib import Path
from typing import Any

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Catalogues(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for source in Path(self.root, "translations").glob("*.po"):
            target = Path(self.root, "bot/chatsieve/wording/locale", source.stem, "LC_MESSAGES")
            target.mkdir(parents=True, exist_ok=True)
            with source.open("rb") as text, (target / "chatsieve.mo").open("wb") as compiled:
                write_mo(compiled, read_po(text))
