"""Writing a benchmark's tables and charts into the docs."""

import os
import platform
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
COLOURS = ["#1f6feb", "#e0823d", "#8b949e", "#c9d1d9"]


def machine():
    return f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def publish(page, name, text):
    """Print the text, and put it between the page's `<!-- name -->` and `<!-- end -->`."""
    print(f"\n{name}\n{text}", flush=True)
    path = DOCS / page
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    updated, found = block.subn(lambda m: f"{m[1]}{text}\n{m[2]}", path.read_text("utf-8"))
    assert found, f"{page} has no place for {name}"
    path.write_text(updated, "utf-8")


def save(figure, name):
    import matplotlib  # Here, so that a quick run needs no extra

    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": name}):
        figure.savefig(DOCS / name, metadata={"Date": None, "Creator": None}, bbox_inches="tight")
