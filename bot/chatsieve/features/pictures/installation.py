"""What can be read on this machine, found out without loading any of it."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

MODULES = ("PIL", "cv2", "numpy", "onnxruntime", "rapidocr", "zxingcpp")
# tesserocr's wheel does not know where the system keeps Tesseract's data.
DATA_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
)


def _can_confine() -> bool:
    """The worker decodes strangers' files, so it runs only where it can limit itself."""
    return sys.platform != "win32"


def is_installed() -> bool:
    return _can_confine() and all(find_spec(name) for name in MODULES)


def scripts() -> dict[str, bool]:
    """Each script, and whether it can be read here."""
    works = is_installed()
    return {"Latin": works, "Chinese": works, "Cyrillic": works and russian_data() is not None}


def hint(script: str) -> str:
    """How to add a script that cannot be read."""
    if not _can_confine():
        return "run the bot in Docker or WSL: on Windows the reader would have no limits"
    if script != "Cyrillic" or not is_installed():
        return "in a clone, run: pip install '.[pictures]'"
    if not find_spec("tesserocr"):
        return "install the Python package tesserocr"
    return (
        "install tesseract-ocr-rus and tesseract-ocr-eng, or name their folder in TESSDATA_PREFIX"
    )


def russian_data() -> Path | None:
    """The folder of Tesseract's Russian model, if there is one and Tesseract can be used."""
    if not find_spec("tesserocr"):
        return None
    named = os.environ.get("TESSDATA_PREFIX")
    for folder in map(Path, [named] if named else DATA_FOLDERS):
        if os.access(folder / "rus.traineddata", os.R_OK):
            return folder.absolute()
    return None
