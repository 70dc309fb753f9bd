"""Brings the files in translations/ into line with the source: python -m tests.catalogues"""

import tomllib
from functools import cache
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import normalize, read_po, write_po

from chatsieve.wording import languages

ROOT = Path(__file__).parents[1]
TRANSLATED = [code for code in languages.NAMES if code != languages.ENGLISH]
KEYWORDS = {"_": None, "ngettext": (1, 2), "fault": (2,)}


@cache
def extracted():
    """Each text, or pair of singular and plural, and the file that it first stands in."""
    config = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["babel"]
    mapping = [(each["pattern"], each["method"]) for each in config["mappings"]]
    found = {}
    for top in ("bot", "model"):
        for path, _, text, *_ in extract_from_dir(ROOT / top, mapping, keywords=KEYWORDS):
            found.setdefault(text, Path(path).name)
    return found


def read(code):
    with (ROOT / f"translations/{code}.po").open("rb") as file:
        return read_po(file)


def write(code, translations):
    """With every text of the source, and no other."""
    catalog = Catalog(code, project="chatsieve", header_comment="# Model-written.", fuzzy=False)
    for text in extracted():
        catalog.add(text, translations.get(text, "")).flags.clear()
    kept = ("Project-Id-Version", "Language", "Plural-Forms", "Content-Type")
    header = "".join(f"{name}: {value}\n" for name, value in catalog.mime_headers if name in kept)
    with (ROOT / f"translations/{code}.po").open("wb") as file:
        file.write(f'# Model-written.\nmsgid ""\nmsgstr {normalize(header)}\n\n'.encode())
        write_po(file, catalog, width=0, omit_header=True)


if __name__ == "__main__":
    for language in TRANSLATED:
        write(language, {each.id: each.string for each in read(language)})
