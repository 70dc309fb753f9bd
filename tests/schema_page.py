"""Writes docs/schema.md from a new database: python -m tests.schema_page"""

from pathlib import Path

from chatsieve.runtime.wiring import open_core
from chatsieve.store.tables import Table

PAGE = Path(__file__).parents[1] / "docs" / "schema.md"
HEAD = """# The schema

A new database's tables, with their keys in bold. `python -m tests.schema_page` writes this page.
[Running it](operating.md#what-is-stored) says what is kept, and for how long.
"""


def text():
    core = open_core(":memory:", starter=False)
    with core.db as db:
        ours = {table.name for table in core.rows(Table)}
        rows = {"The bot's": [], "The model's": []}
        for table in sorted(db.tables, key=lambda each: each.name):
            if not table.name.startswith(("sqlite_", "_")):
                columns = (f"**{at.name}**" if at.is_pk else at.name for at in table.columns)
                owner = "The bot's" if table.name in ours else "The model's"
                rows[owner].append(f"| `{table.name}` | {', '.join(columns)} |\n")
    sections = (
        f"\n## {owner}\n\n| Table | Columns |\n|---|---|\n{''.join(lines)}"
        for owner, lines in rows.items()
    )
    return HEAD + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
