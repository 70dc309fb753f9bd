"""Uploaded files that wait, in memory, for their admin to confirm them."""

import asyncio
import secrets
from dataclasses import dataclass, field

from chatsieve.importing.previews import Preview
from chatsieve.web.recent import Recent
from chatsieve_model.files import Hints, Unit

MOST_WAITING = 6
MOST_OF_ONE_USER = 2  # So that one admin cannot push out the others'
WAIT_SECONDS = 30 * 60


@dataclass
class Upload:
    user: int
    chat: int | None
    name: str
    data: bytes  # Not its messages, which take many times the room
    hints: Hints
    key: str = field(default_factory=secrets.token_urlsafe)
    previews: dict[Unit | None, Preview] = field(default_factory=dict)  # Made, but not yet shown
    learning: asyncio.Task[str] | None = None  # Once it is confirmed. Gives the summary.


class WaitingUploads:
    def __init__(self) -> None:
        self._uploads: dict[str, Upload] = {}  # The oldest first
        self.learnt: Recent[bool] = Recent(WAIT_SECONDS)  # For whoever goes Back to a preview
        self.reading = asyncio.Lock()  # Only one is parsed for a preview at a time.

    def add(self, upload: Upload) -> None:
        own = [key for key, each in self._uploads.items() if each.user == upload.user]
        if len(own) >= MOST_OF_ONE_USER:
            self.drop(own[0])
        if len(self._uploads) >= MOST_WAITING:
            self.drop(next(iter(self._uploads)))
        self._uploads[upload.key] = upload
        asyncio.get_running_loop().call_later(WAIT_SECONDS, self.drop, upload.key)

    def find(self, key: str, user: int, chat: int | None) -> Upload | None:
        upload = self._uploads.get(key)
        return upload if upload and (upload.user, upload.chat) == (user, chat) else None

    def drop(self, key: str) -> None:
        self._uploads.pop(key, None)
