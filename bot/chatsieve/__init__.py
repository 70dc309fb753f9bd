"""A spam filter for Telegram groups. `attach` is the whole public interface."""

from typing import TYPE_CHECKING

from chatsieve import logs

if TYPE_CHECKING:
    from chatsieve.plugin import attach

__all__ = ["attach"]

logs.hide_until_known()  # The one thing that importing does: by `attach` it would be too late.


def __getattr__(name: str) -> object:
    # Commands that never reach Telegram should not wait for its library to load.
    if name == "attach":
        from chatsieve.plugin import attach

        return attach
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
