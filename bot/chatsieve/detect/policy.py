"""What to do about a message, as a pure function of its hits' weights. It never asks their kind."""

from typing import NamedTuple

from chatsieve.detect.standing import Standing
from chatsieve.store.groups import SANCTIONS, Group, Sanction
from chatsieve.store.incident_records import ACTIONS, Action, Hit, Weight
from chatsieve.store.messages import DAY
from chatsieve.telegram.post import Post, Sender

MUTE_SECONDS = DAY
FLOOD_MUTE_SECONDS = 600

# The answer to a newcomer, a member, someone whose trust is new, and a trusted member
_LADDER: dict[Weight, tuple[Action, Action, Action, Action]] = {
    Weight.WEAK: ("leave", "leave", "leave", "leave"),
    Weight.DOUBT: ("hold", "flag", "leave", "leave"),
    Weight.STRONG: ("hold", "flag", "leave", "leave"),
    Weight.SPAM: ("delete", "delete", "delete", "flag"),
}
STRIKES_TO_BAN = 3


class Decision(NamedTuple):
    action: Action
    strike: bool = False
    sanction: Sanction = "none"
    seconds: float = MUTE_SECONDS
    is_referred: bool = False  # A hold that no check can end

    @property
    def removes(self) -> bool:
        return self.action in ("hold", "delete")


def weight_of(hits: list[Hit]) -> Weight:
    """Two weak hits make a doubt, and two doubts are strong. Routine hits count once in all."""
    if not hits:
        return Weight.NONE
    weights = [hit.weight for hit in hits if not hit.is_routine]
    weights += [hit.weight for hit in hits if hit.is_routine][:1]
    if weights.count(Weight.WEAK) >= 2:
        weights.append(Weight.DOUBT)
    if weights.count(Weight.DOUBT) >= 2:
        weights.append(Weight.STRONG)
    return Weight(max(weights, default=Weight.NONE))


def could_act_on(hits: list[Hit]) -> bool:
    return weight_of(hits) > Weight.WEAK or any(hit.at_least != "leave" for hit in hits)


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
    weight = weight_of(hits)
    action = max([_by_weight(hits, standing), *(hit.at_least for hit in hits)], key=ACTIONS.index)
    if post.voice == "notice" and weight > Weight.WEAK and not standing.trusted:
        return Decision("delete")  # Nobody misses one, and a name is too little to punish.
    if action == "mute":
        return Decision("mute", sanction="mute", seconds=FLOOD_MUTE_SECONDS)
    if action == "hold":
        has_answered = standing.passed or standing.trusted
        is_referred = post.sender.is_channel or (has_answered and weight >= Weight.STRONG)
        return Decision("hold", is_referred=is_referred)
    penalties = {hit.penalty for hit in hits}
    if action != "delete" or standing.trusted or penalties == {"none"}:
        return Decision(action)
    # One score never bans, and nor do several if the sender has ever said anything else.
    is_last_strike = standing.strikes + 1 >= STRIKES_TO_BAN and not standing.has_talked
    may_be_a_warning = standing.may_warn and not standing.strikes  # Members quote scams.
    if ("ban" in penalties and not may_be_a_warning) or is_last_strike:
        return Decision("delete", strike=True, sanction="ban")
    return Decision("delete", strike=True, sanction="mute" if standing.strikes else "none")


def _by_weight(hits: list[Hit], standing: Standing) -> Action:
    weight = weight_of(hits)
    newcomer, member, newly_trusted, trusted = _LADDER[weight]
    if standing.trusted:
        return newly_trusted if standing.is_trust_new else trusted
    if standing.newcomer and standing.passed and weight == Weight.DOUBT:
        # Their earlier answer serves for this check too.
        accusing = [hit for hit in hits if not hit.is_routine]
        return member if weight_of(accusing) == weight else "leave"
    return newcomer if standing.newcomer else member


def capped(sanction: Sanction, group: Group, sender: Sender) -> Sanction:
    """No more than the group allows, or than Telegram can do to this sender."""
    sanction = min(sanction, group.sanction, key=SANCTIONS.index)
    if sender.is_placeholder or (sanction == "mute" and (sender.is_channel or group.is_basic)):
        return "none"
    return sanction
