"""Putting a group's history through the extractor, the model and the policy."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from chatsieve.core import Core
from chatsieve.detect import detection, policy
from chatsieve.detect.detection import Context, Judgement
from chatsieve.detect.standing import Standing
from chatsieve.features.importing.desktop import converted
from chatsieve.incidents import trust
from chatsieve.store import groups, members
from chatsieve.store.incident_records import Action
from chatsieve.store.messages import DAY
from chatsieve.telegram.extract import extract
from chatsieve.telegram.post import Post


class Judged(NamedTuple):
    post: Post
    judgement: Judgement
    action: Action
    vouched: bool  # Its sender was an admin, or trusted by then


class Replay:
    """Members earn trust as it goes, so give it a scratch copy. The model learns nothing."""

    def __init__(self, scratch: Core, exported_as: int, chat: int) -> None:
        self.skipped: Counter[str] = Counter()
        self.core = scratch
        self.group = groups.current(scratch.db, chat)._replace(enforce=True, checks="never")
        self._exported_as = exported_as

    def judge(self, exported: Iterable[Any]) -> Iterator[Judged]:
        return map(self._judge, filter(None, map(self._post, exported)))

    def _post(self, exported: Any) -> Post | None:
        try:
            message = converted(exported, self.group.chat)
            post = extract(message) if message else None
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            self.skipped["that cannot be read"] += 1
            return None
        if not post:
            self.skipped["service messages"] += 1
        elif post.voice == "official":
            self.skipped["from the linked channel"] += 1
        elif not (post.text or post.extra):
            self.skipped["with no content"] += 1
        else:
            return post
        return None

    def _judge(self, post: Post) -> Judged:
        core, group, sender = self.core, self.group, post.sender.id
        judged = detection.judge(Context.of_posts(core, group, [post], Standing(), is_edit=False))
        member = members.get(core.db, group.chat, sender)
        # Trust that is earned here starts a day later, as it would have.
        trusted = member.trusted and not post.date < member.trusted_since <= post.date + DAY
        staff = sender == self._exported_as or groups.is_staff(core.db, group, sender)
        action = policy.decide(
            post, judged.hits, Standing(staff=staff, trusted=trusted), group
        ).action
        if action == "leave" and judged.verdict != "spam" and not staff:
            trust.credit(core, post, member)
        return Judged(post, judged, action, staff or trusted)
