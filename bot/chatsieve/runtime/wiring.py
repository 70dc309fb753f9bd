"""The one list of everything that the bot does, and the optional lookups that it can make."""

from functools import partial

from chatsieve.admin import announcing, buttons, commands, markets, menu, pasted, people, reviewing
from chatsieve.core import Core, Source
from chatsieve.detect import behaviour, deception, texts
from chatsieve.dialog.targets import ChatCommand
from chatsieve.features import (
    appeals,
    checks,
    digests,
    importing,
    links,
    outside,
    profiles,
    raids,
    reports,
    rules,
)
from chatsieve.features.pictures import installation, picture_text
from chatsieve.features.pictures.reader import Reader
from chatsieve.incidents import (
    attempts,
    backlog,
    deleting,
    follow_up,
    freeing,
    learning,
    membership,
    newcomers,
    outcomes,
    rulings,
    sanctions,
    undoing,
)
from chatsieve.runtime import admission
from chatsieve.settings import Settings
from chatsieve.store import tables
from chatsieve.telegram.post import Json

ROWS: tuple[object, ...] = (
    *tables.ROWS,
    *texts.ROWS,
    *behaviour.ROWS,
    *deception.ROWS,
    *attempts.ROWS,
    *backlog.ROWS,
    *follow_up.ROWS,
    *outcomes.ROWS,
    *freeing.ROWS,
    *rulings.ROWS,
    *deleting.ROWS,
    *sanctions.ROWS,
    *membership.ROWS,
    *learning.ROWS,
    *newcomers.ROWS,
    *undoing.ROWS,
    # The features
    *rules.ROWS,
    *picture_text.ROWS,
    *profiles.ROWS,
    *outside.ROWS,
    *links.ROWS,
    *raids.ROWS,
    *appeals.ROWS,
    *checks.ROWS,  # After appeals, so that the quicker way is offered last
    *reports.ROWS,
    *digests.ROWS,
    *importing.ROWS,
    # What they share in chat
    *announcing.ROWS,
    *commands.ROWS,
    *buttons.ROWS,
    *markets.ROWS,
    *menu.ROWS,
    *reviewing.ROWS,
    *pasted.ROWS,
    *people.ROWS,
    *admission.ROWS,
)
COMMANDS = frozenset(row.name for row in ROWS if isinstance(row, ChatCommand))

open_core = partial(Core, rows=ROWS)


class Sources:
    """With no settings, as under `attach`, nothing is sent anywhere."""

    def __init__(self, config: Settings | None = None) -> None:
        self.reader = Reader()
        self.offered = (
            {picture_text.SOURCE: Source("", self.read)} if installation.is_installed() else {}
        )
        if config:
            from chatsieve.features.outside import services  # Its HTTP client is slow to load.

            self.offered |= services.sources(config)

    async def read(self, picture: bytes) -> Json:
        """Its words, and then the links in its QR codes. Raises Unreadable."""
        reading = await self.reader.read(picture)
        return {"text": "\n".join(filter(None, (reading.text, *reading.links)))}
