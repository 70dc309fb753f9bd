"""The moments at which a feature can act. Each is a kind of row, run in the open transaction."""

from collections.abc import Callable
from typing import NamedTuple

from chatsieve.core import Core
from chatsieve.detect.detection import Context
from chatsieve.store.groups import Admin, Group
from chatsieve.store.history import Step
from chatsieve.store.incident_records import Action, Incident, Outcome
from chatsieve.store.tasks import Task
from chatsieve.telegram.media import Picture
from chatsieve.telegram.post import Json, Sender

# Brings the stored list of admins up to date, if it can, and says whether it can be relied on
KnowsStaff = Callable[[Sender], bool]


class OnUpdate(NamedTuple):
    """A kind of update from a group, which the bot then asks Telegram for."""

    kind: str
    run: Callable[[Core, Group, Json, KnowsStaff], None]


class OnJoin(NamedTuple):
    run: Callable[[Core, Group], None]


class OnSilenced(NamedTuple):
    """An admin has banned or muted that person by hand."""

    run: Callable[[Core, int, int], None]


class OnAdminsChanged(NamedTuple):
    run: Callable[[Core, int], None]


class OnJudged(NamedTuple):
    """A message or an applicant was not deleted, so a lookup could still tell more."""

    run: Callable[[Context, Action], None]


class OnPortrait(NamedTuple):
    """A lookup has found a newcomer's profile picture. It is also given what was asked."""

    run: Callable[[Core, Group, Picture, Json], None]


class OnRecheck(NamedTuple):
    """A lookup has answered. It is given what was asked."""

    run: Callable[[Core, Group, Json, KnowsStaff], None]


class OnRemoval(NamedTuple):
    """The bot has decided on its own to hold or delete a message, or a second try at it."""

    run: Callable[[Core, Group, Incident], None]


class OnAttention(NamedTuple):
    """An admin has asked about an incident, or labelled it."""

    run: Callable[[Core, Incident], None]


class OnOutcome(NamedTuple):
    """An incident has a new outcome. It is also given the old one."""

    run: Callable[[Core, Incident, Outcome], None]


class OnRuling(NamedTuple):
    """What it adds to the history is a part of the admin's action."""

    run: Callable[[Core, list[Step], Admin], None]


class OnSettled(NamedTuple):
    """Each of an incident's steps has been tried. Changes to the incident are stored afterwards."""

    run: Callable[[Core, Incident, list[Task]], None]


class OnUpkeep(NamedTuple):
    """Every few minutes."""

    run: Callable[[Core], None]
