"""What to do about a message, as a pure function of its hits' weights. It never asks their kind."""

from typing import NamedTuple

from chatsieve.detect.standing import Standing
from chatsieve.store.groups import SANCTIONS, Group, Sanction
from chatsieve.store.incident_records import ACTIONS, Action, Hit, Weight
from chatsieve.store.messages import DAY
from chatsieve.telegram.post import Post, Sender

MUTE_SECONDS = DAY
FLOOD_MUTE_SECONDS = 600

_LADDER: dict[Weight, dict[str, Action]] = {
    Weight.WEAK: {"newcomer": "leave", "member": "leave", "trusted": "leave"},
    Weight.DOUBT: {"newcomer": "hold", "member": "flag", "trusted": "leave"},
    Weight.STRONG: {"newcomer": "hold", "member": "flag", "trusted": "leave"},
    Weight.SPAM: {"newcomer": "delete", "member": "delete", "trusted": "flag"},
}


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
    post: Post, hits: list[Hit], standing: Standing, group: Group, *, deletable: bool = True
) -> Decision:
    decision = _enforced(post, hits, standing)
    if not deletable:  # An edit of an old message, which may be no more than a reaction to it
        return Decision("flag" if decision.action == "delete" else "leave")
    if not group.enforce and decision.action != "leave":
        return Decision("watch" if decision.action == "delete" else "flag")
    sanction = capped(decision.sanction, group, post.sender)
    if decision.action == "mute" and sanction == "none":
        return Decision("flag")
    return decision._replace(sanction=sanction)


def _enforced(post: Post, hits: list[Hit], standing: Standing) -> Decision:
    if standing.staff or not hits:
        return Decision("leave")
    if post.voice == "notice" and not standing.trusted:
        return Decision("delete")  # Nobody misses one, and a name is too little to punish.
    by_weight = _LADDER[max(hit.weight for hit in hits)][standing.role]
    action = max([by_weight, *(hit.at_least for hit in hits)], key=ACTIONS.index)
    if action == "mute":
        return Decision("mute", sanction="mute", seconds=FLOOD_MUTE_SECONDS)
    if action != "delete":
        return Decision(action)
    penalties = {hit.penalty for hit in hits}
    if "suspension" in penalties:
        return Decision("delete", sanction="mute", suspend=True)
    if standing.trusted or penalties == {"none"}:
        return Decision("delete")
    if "ban" in penalties:
        return Decision("delete", strike=True, sanction="ban")
    # No ban here: a score can be wrong twice about one honest member.
    return Decision("delete", strike=True, sanction="mute" if standing.has_strike else "none")


def capped(sanction: Sanction, group: Group, sender: Sender) -> Sanction:
    """No more than the group allows, or than Telegram can do to this sender."""
    sanction = min(sanction, group.sanction, key=SANCTIONS.index)
    if sender.is_placeholder or (sanction == "mute" and (sender.is_channel or group.is_basic)):
        return "none"
    return sanction
