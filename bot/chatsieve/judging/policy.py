"""What to do about a message, as a pure function."""

from typing import NamedTuple

from chatsieve.botapi.post import Post, Sender
from chatsieve.judging.findings import Finding
from chatsieve.judging.standing import Standing
from chatsieve.store.groups import SANCTIONS, Group, Sanction
from chatsieve.store.incidents import Action
from chatsieve.store.messages import DAY

MUTE_SECONDS = DAY


class Decision(NamedTuple):
    action: Action
    strike: bool = False
    sanction: Sanction = "none"


def decide(
    post: Post, finding: Finding, standing: Standing, group: Group, *, deletable: bool = True
) -> Decision:
    decision = _enforced(post, finding, standing)
    if not deletable:  # An edit of an old message, which may be no more than a reaction to it
        return Decision("flag" if decision.action == "delete" else "leave")
    if decision.action == "delete" and not group.enforce:
        return Decision("watch")
    return decision._replace(sanction=capped(decision.sanction, group, post.sender))


def _enforced(post: Post, finding: Finding, standing: Standing) -> Decision:
    if standing.staff or finding.verdict == "ham":
        return Decision("leave")
    if standing.trusted:
        if finding.reason in ("copy", "rule", "named"):
            return Decision("delete")
        return Decision("flag" if finding.verdict == "spam" else "leave")
    if post.voice == "notice":  # Nobody misses one, and a name is too little to punish.
        return Decision("delete")
    if finding.verdict == "unsure":
        return Decision("flag")
    if finding.reason == "copy":
        return Decision("delete", True, "ban")
    if finding.reason in ("picture", "named"):  # Neither need be any fault of what they wrote.
        return Decision("delete")
    # No ban here: a score can be wrong twice about one honest member.
    return Decision("delete", True, "mute" if standing.has_strike else "none")


def capped(sanction: Sanction, group: Group, sender: Sender) -> Sanction:
    """No more than the group allows, or than Telegram can do to this sender."""
    sanction = min(sanction, group.sanction, key=SANCTIONS.index)
    if sender.is_placeholder or (sanction == "mute" and (sender.is_channel or group.is_basic)):
        return "none"
    return sanction
