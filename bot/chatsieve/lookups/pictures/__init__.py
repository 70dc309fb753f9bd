"""Reading the text and QR codes in a picture, on this machine.

Only what is named here runs in the bot's process. The folder `worker` runs in a process of its
own, and alone imports the libraries of the `pictures` extra.
"""

from chatsieve.lookups.pictures.installation import hint, is_installed, scripts
from chatsieve.lookups.pictures.limits import MOST_BYTES
from chatsieve.lookups.pictures.reader import Reader
from chatsieve.lookups.pictures.records import Cause, Reading, Unreadable

__all__ = [
    "MOST_BYTES",
    "Cause",
    "Reader",
    "Reading",
    "Unreadable",
    "hint",
    "is_installed",
    "scripts",
]
