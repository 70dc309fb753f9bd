"""For scenes with strangers' groups, which the bot serves only if its operator says so."""

import pytest

from chatsieve import settings

open_to_anyone = pytest.mark.parametrize(
    "scene", [{"chats": settings.ANY_CHAT}], indirect=True, ids=["any"]
)
