"""For an import: what today's model makes of each message of a history, and who earns trust."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from chatsieve.core import Core
from chatsieve.detect import detection, policy
from chatsieve.detect.detection import Context, Judgement
from chatsieve.detect.standing import Standing
from chatsieve.features.importing import desktop
from chatsieve.incidents import trust
from chatsieve.store import groups, members
from chatsieve.store.incident_records import Action
from chatsieve.store.messages import DAY
from chatsieve.telegram.post import Post


class Judged(NamedTuple):
    post: Post
    judgement: Judgement
    action: Action


class Screening:
    """Members earn trust as it goes, so give it a scratch copy. The model learns nothing."""

    def __init__(self, scratch: Core, exported_as: int, chat: int) -> None:
        self.skipped: Counter[str] = Counter()
        self.core = scratch
        self.group = groups.current(scratch.db, chat)._replace(enforce=True, checks="never")
        self._exported_as = exported_as

    def judge(self, exported: Iterable[Any]) -> Iterator[Judged]:
        for post in desktop.posts(exported, self._exported_as, self.group.chat, self.skipped):
            if reason := desktop.why_unjudged(post):
                self.skipped[reason] += 1
            else:
                yield self._judge(post)

    def _judge(self, post: Post) -> Judged:
        core, group, sender = self.core, self.group, post.sender.id
        judged = detection.judge(Context.of_posts(core, group, [post], Standing(), is_edit=False))
        member = members.get(core.db, group.chat, sender)
        # Trust that is earned here starts a day later, as it would have.
        trusted = member.trusted and not post.date < member.trusted_since <= post.date + DAY
        staff = groups.is_staff(core.db, group, sender)
        action = policy.decide(
            post, judged.hits, Standing(staff=staff, trusted=trusted), group
        ).action
        if action == "leave" and judged.verdict != "spam" and not staff:
            trust.credit(core, post, member)
        return Judged(post, judged, action)
