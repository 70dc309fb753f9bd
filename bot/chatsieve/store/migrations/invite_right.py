"""Whether the bot has the right that join requests need."""

from sqlite_utils import Database


def add_invite_right(db: Database) -> None:
    db.execute("ALTER TABLE groups ADD may_invite INTEGER")  # NULL until Telegram has said
