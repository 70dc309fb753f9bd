"""Where in a group the bot must write, to be seen by the author of a post."""

from chatsieve.botapi.post import Json, Post
from chatsieve.store import groups, messages
from chatsieve.store.connection import Store


def beside(db: Store, post: Post) -> Json:
    """The parameters for its topic, or for the comments under its channel post."""
    if post.topic:
        return {"message_thread_id": post.topic}
    opener = post.original.get("thread")
    # Any chain of replies is a thread too, but answering a member's opener would quote it.
    if (
        opener
        and groups.current(db, post.chat).linked_channel
        and not messages.find(db, post.chat, opener)
    ):
        return {"reply_parameters": {"message_id": opener, "allow_sending_without_reply": True}}
    return {}
