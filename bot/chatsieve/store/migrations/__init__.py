"""The bot's tables. A released migration is never edited or renamed: add another."""

from sqlite_utils import Migrations

from chatsieve.store.migrations.authors import note_authors_and_losses
from chatsieve.store.migrations.eighth import index_the_inbox_by_chat
from chatsieve.store.migrations.fifth import add_lookup_switches
from chatsieve.store.migrations.first import create_tables
from chatsieve.store.migrations.fourth import add_holds
from chatsieve.store.migrations.invite_right import add_invite_right
from chatsieve.store.migrations.second import name_fields_and_bots
from chatsieve.store.migrations.seventh import add_languages_and_samples
from chatsieve.store.migrations.sixth import add_links_and_listeners
from chatsieve.store.migrations.third import track_copies_and_failures

MIGRATIONS = Migrations("chatsieve")
for migration in (
    create_tables,
    name_fields_and_bots,
    track_copies_and_failures,
    add_holds,
    add_lookup_switches,
    add_links_and_listeners,
    add_languages_and_samples,
    index_the_inbox_by_chat,
    add_invite_right,
    note_authors_and_losses,
):
    MIGRATIONS()(migration)
