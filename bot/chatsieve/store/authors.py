"""From a label back to the rulings that gave it."""

from chatsieve.store import incidents
from chatsieve.store.connection import Store
from chatsieve.store.incidents import Incident
from chatsieve_model.records import Message


def condemned_for(db: Store, chat: int, senders: set[int], message: Message) -> list[Incident]:
    """The incidents in which an admin ruled that one of them sent this spam."""
    query = "SELECT id FROM incidents WHERE sender = ? AND +chat = ? AND label = 'spam'"
    numbers = [number for sender in senders for (number,) in db.conn.execute(query, (sender, chat))]
    found = (incidents.get(db, number) for number in sorted(numbers))
    return [each for each in found if each and each.message.digest == message.digest]
