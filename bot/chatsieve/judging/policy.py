"""What to do about a message, as a pure function."""

from typing import NamedTuple

from chatsieve.botapi.post import Post, Sender
from chatsieve.judging.findings import Finding
from chatsieve.judging.standing import Standing
from chatsieve.store.groups import SANCTIONS, Group, Sanction
from chatsieve.store.incidents import Action
from chatsieve.store.messages import DAY

MUTE_SECONDS = DAY
FLOOD_MUTE_SECONDS = 600


class Decision(NamedTuple):
    action: Action
    strike: bool = False
    sanction: Sanction = "none"
    seconds: float = MUTE_SECONDS
    suspend: bool = False  # The account may be stolen.

    @property
    def removes(self) -> bool:
        return self.action in ("hold", "delete")


def decide(
    post: Post, finding: Finding, standing: Standing, group: Group, *, deletable: bool = True
) -> Decision:
    decision = _enforced(post, finding, standing, group)
    if not deletable:  # An edit of an old message, which may be no more than a reaction to it
        return Decision("flag" if decision.action == "delete" else "leave")
    if not group.enforce and decision.action != "leave":
        return Decision("watch" if decision.action == "delete" else "flag")
    decision = decision._replace(sanction=capped(decision.sanction, group, post.sender))
    return (
        Decision("flag") if (decision.action, decision.sanction) == ("mute", "none") else decision
    )


def _enforced(post: Post, finding: Finding, standing: Standing, group: Group) -> Decision:
    if standing.staff or finding.verdict == "ham":
        return Decision("leave")
    if standing.trusted:
        is_spam = finding.verdict == "spam" and finding.reason in ("score", "copy")
        if is_spam and standing.has_recent_spam and group.checks != "never":
            return Decision("delete", sanction="mute", suspend=True)
        if finding.reason in ("copy", "rule"):
            return Decision("delete")
        return Decision(
            "flag" if finding.verdict == "spam" or finding.reason == "named" else "leave"
        )
    if post.voice == "notice":  # Nobody misses one, and a name is too little to punish.
        return Decision("delete")
    if finding.reason == "flood":
        return Decision("mute", sanction="mute", seconds=FLOOD_MUTE_SECONDS)
    if finding.verdict == "unsure":
        return Decision("hold" if standing.newcomer or finding.reason == "repeat" else "flag")
    if finding.in_picture:  # It may be a warning, or misread.
        return Decision("delete")
    if finding.reason == "copy":
        return Decision("delete", True, "ban")
    if finding.reason == "picture":  # It need be no fault of what they wrote.
        return Decision("delete")
    # No ban here: a score can be wrong twice about one honest member.
    return Decision("delete", True, "mute" if standing.has_strike else "none")


def capped(sanction: Sanction, group: Group, sender: Sender) -> Sanction:
    """No more than the group allows, or than Telegram can do to this sender."""
    sanction = min(sanction, group.sanction, key=SANCTIONS.index)
    if sender.is_placeholder or (sanction == "mute" and (sender.is_channel or group.is_basic)):
        return "none"
    return sanction
