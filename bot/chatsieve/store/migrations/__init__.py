"""The bot's tables. A released migration is never edited or renamed: add another."""

from sqlite_utils import Migrations

from chatsieve.store.migrations import format_3, released

MIGRATIONS = Migrations("chatsieve")
for migration in (
    released.create_tables,
    released.name_fields_and_bots,
    released.track_copies_and_failures,
    released.add_holds,
    released.add_lookup_switches,
    released.add_links_and_listeners,
    released.add_languages_and_samples,
    released.index_the_inbox_by_chat,
    format_3.keep_every_hit,
):
    MIGRATIONS()(migration)
