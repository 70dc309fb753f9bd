"""What the API takes and gives. `openapi.json` is made from these."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from chatsieve_model.records import Label, Message, Verdict

GROUP_ID: dict[str, Any] = {"lt": 0, "gt": -(2**63), "description": "Default: every group."}


class Text(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A misspelt "group" would teach every group.

    text: str
    group: Annotated[int | None, Field(**GROUP_ID)] = None
    extra: list[str] = Field([], description="Tokens for the message's structure.")

    @property
    def message(self) -> Message:
        return Message.of(self.text, self.extra)


class Labelled(Text):
    label: Label


class Answer(BaseModel):
    warning: str | None = Field(None, description="Present if the bot is not in that group.")


class Weighed(BaseModel):
    token: str
    weight: float


class Checked(Answer):
    verdict: Verdict
    score: float
    copy_of: Label | None = None
    rule: str | None = None
    clues: list[Weighed]


class Added(Answer):
    label: Label


class Removed(Answer):
    removed: bool = Field(description="Whether the message was known.")


class LabelCounts(BaseModel):
    spam: int
    ham: int


class GroupFigures(BaseModel):
    group: int
    messages: int
    stopped: int = Field(description="Deleted by the bot, and not overruled.")
    flagged: int
    missed: int = Field(description="Left alone by the bot, and then called spam.")
    wrongly_deleted: int
    wrongly_flagged: int
    open: int = Field(description="Waiting for an admin, however old.")
    spam: int = Field(description="Removed, by the bot or by an admin.")
    held: int
    released: int = Field(description="Held, and brought back.")
    raids: int


class Stats(Answer):
    labels: LabelCounts
    groups: list[GroupFigures]


class Failure(BaseModel):
    error: str = Field(description="The cause.")


FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": description}
    for status, description in {
        400: "The body cannot be read.",
        401: "The key is missing or wrong.",
        413: "The body is too large.",
        422: "The body is not JSON, or a field is missing, unknown or wrong.",
        503: "The database failed.",
    }.items()
}
