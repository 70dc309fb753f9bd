"""The manual's links and examples. Its lists of commands and settings are tested beside those."""

import json
import re
from pathlib import Path

from tests.command_line import cli

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_somewhere():
    broken = [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - listed == set()


def test_every_page_that_the_code_names_exists():
    patterns = ("bot/**/*.py", "model/**/*.py", "tests/benchmarks/*.py", "deploy/*.example")
    code = "".join(each.read_text("utf-8") for pattern in patterns for each in ROOT.glob(pattern))
    named = set(re.findall(r'(?:docs/|publish\("|PAGE = ")([\w-]+\.md)', code))
    assert named and named <= {page.name for page in PAGES}


def test_the_apis_example_of_spam_is_spam():
    body = re.search(r"-d '(.+)'", (ROOT / "docs/api.md").read_text("utf-8"))[1]
    assert cli("check", "--starter", json.loads(body)["text"]).stdout.startswith("spam")
