"""Plain text, which does not say where one message ends and the next begins."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from chatsieve_model.files.fields import Contents, Layout, Unit
from chatsieve_model.records import LABELS, Label

LONGEST_MESSAGE = 4_096  # Telegram's limit
FEW_LINES = 10
SEVERAL_FILES = 3
LINES_PER_BREAK = 3
# A line that runs on into the next, an item of a list, or a bare link or mention
_FRAGMENT = re.compile(r".*[,:，：]|[-–—•*] .*|(?:https?://|t\.me/|@)\S+")
_GAP = re.compile(r"\n\s*\n")
_TG_SPAM_NAME = re.compile(r"(?:spam|ham)-\D*\.txt")


def label_in_name(name: str) -> Label | None:
    name = Path(name).name.lower()
    return next((each for each in LABELS if re.fullmatch(rf"{each}([-_ ].*)?\.txt", name)), None)


def read(contents: Contents, text: str, label: Label, unit: Unit | None) -> None:
    """With no `unit` it reads lines, and leaves their layout for `ambiguous` to judge."""
    if (named := label_in_name(contents.name)) and named != label:
        raise contents.fault(
            None,
            "its name says {named}, but the label given is {label}; give none, or rename the file",
            named=named,
            label=label,
        )
    if unit == "file":
        contents.add(None, text.strip(), label)
        return
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        contents.add(("line", number), line, label)
    if unit is None:
        contents.layout = _layout(contents, text.strip())


def _layout(contents: Contents, text: str) -> Layout:
    lines = len(contents.examples)
    if len(text) > LONGEST_MESSAGE or _TG_SPAM_NAME.fullmatch(Path(contents.name).name.lower()):
        return Layout(lines, is_list=True)
    fragments = sum(bool(_FRAGMENT.fullmatch(line.strip())) for line in text.split("\n"))
    return Layout(lines, gaps=len(_GAP.findall(text)), fragments=fragments)


def ambiguous(files: Sequence[Contents]) -> Contents | None:
    """One of the files that were read as lines, if each is as likely to be one message."""
    layouts = [file.layout for file in files if file.layout]
    split = [(file, file.layout) for file in files if file.layout and file.layout.lines > 1]
    if not split:
        return None
    # Lists are few files of many lines. A folder of messages is many files of few.
    unsure = sum(not layout.is_list for layout in layouts)
    if max(unsure, len(layouts) // 2) >= max(SEVERAL_FILES, median(each.lines for each in layouts)):
        return split[0][0]
    whole = [file for file, layout in split if _is_one_text(layout, alone=len(layouts) == 1)]
    return whole[0] if 2 * len(whole) >= len(split) else None


def _is_one_text(layout: Layout, *, alone: bool) -> bool:
    is_spaced_list = alone and layout.gaps == layout.lines - 1
    breaks = layout.fragments + (0 if is_spaced_list else layout.gaps)
    return breaks * LINES_PER_BREAK >= layout.lines


def might_be_one_message(file: Contents) -> bool:
    """Nothing says so, but it is short enough to be worth a word."""
    return bool(file.layout and not file.layout.is_list and 1 < file.layout.lines <= FEW_LINES)
