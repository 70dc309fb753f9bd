"""Names by which admins can find people whose messages have expired, or who wrote none."""

from sqlite_utils import Database


def name_arrivals(db: Database) -> None:
    for column in ("name", "username"):
        db.execute(f"ALTER TABLE arrivals ADD {column} TEXT NOT NULL DEFAULT ''")
