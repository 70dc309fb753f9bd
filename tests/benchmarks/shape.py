"""The size of the source, and how far each feature is spread: python -m tests.benchmarks.shape

A file names a feature if an identifier or a string in its code does. Migrations are left out.
"""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
FEATURES = {
    "appeals": r"appeal",
    "checks": r"\bchecks\b|callout|questions\b",
    "digests": r"digest(s|ed)\b",
    "importing": r"importing|additions",
    "links": r"features import .*links|linking|link_menus|mirror",
    "outside": r"\b(cas|lols|llm)(\b|_)|\boutside\.",
    "pictures": r"picture",
    "profiles": r"profile",
    "raids": r"raid",
    "reports": r"reporter|\breports\b",
    "rules": r"\brules\b|rulebook",
}
BY_KIND = re.compile(r"hit\.kind (==|!=|in |not in )")


def code_of(path):
    """Without comments and docstrings."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree).lower()


if __name__ == "__main__":
    files = [path for top in ("bot", "model") for path in sorted((ROOT / top).rglob("*.py"))]
    lines = [line for path in files for line in path.read_text(encoding="utf-8").splitlines()]
    print(f"Source: {len(lines):,} lines in {len(files)} files")
    print(f"Lines that branch on a hit's kind: {sum(bool(BY_KIND.search(at)) for at in lines)}")
    bot = ROOT / "bot" / "chatsieve"
    code = {str(path.relative_to(bot)): code_of(path) for path in bot.rglob("*.py")}
    for feature, pattern in FEATURES.items():
        exempt = (f"features/{feature}", "wording", "store/migrations", "sandbox")
        naming = [
            name
            for name, text in sorted(code.items())
            if not name.startswith(exempt) and re.search(pattern, text)
        ]
        print(f"{feature}: {len(naming)}  {' '.join(naming)}")
