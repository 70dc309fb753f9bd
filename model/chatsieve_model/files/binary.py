"""Refusing files that are not text, which some code page would decode all the same."""

import re

from chatsieve_model.errors import FileError
from chatsieve_model.files.fields import Contents

SAMPLE_CHARACTERS = 100_000
# Random bytes decode to over twice this share. A message may hold a stray one or two.
MOST_UNPRINTABLE_SHARE = 0.04
STRAY_CHARACTERS = 2
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ue000-\uf8ff]")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)


def refuse_known_formats(contents: Contents, data: bytes) -> None:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise contents.fault(None, "a spreadsheet or an archive; save it as CSV, or unpack it")
    if _PICTURE.match(data):
        raise contents.fault(None, "a picture, not text; put the messages in a CSV or text file")
    if data.startswith((b"%PDF-", b"%!PS", b"{\\rtf")):
        raise contents.fault(None, "a PDF or other formatted document; save it as plain text")
    if data.startswith(b"SQLite format 3\0"):
        raise contents.fault(None, "a database, not text; `chatsieve train` reads tg-spam's")


def refuse_unprintable(contents: Contents, text: str) -> None:
    sample = text[:SAMPLE_CHARACTERS]
    if len(_UNPRINTABLE.findall(sample)) > STRAY_CHARACTERS + MOST_UNPRINTABLE_SHARE * len(sample):
        raise not_text(contents)


def not_text(contents: Contents) -> FileError:
    return contents.fault(
        None, "a binary file, not text; if it is text, name its encoding with --encoding"
    )
