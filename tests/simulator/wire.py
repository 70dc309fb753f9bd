"""The Bot API's errors, limits and encodings."""

import json
import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from chatsieve.telegram.post import Json

# A form does not say which values are JSON, and a text of "123" must stay a string.
STRING_PARAMS = frozenset(
    {"text", "file_id", "caption", "url", "secret_token", "callback_query_id", "inline_message_id"}
    | {"photo", "video", "animation", "document", "audio", "voice", "video_note", "sticker"}
    | {"phone_number", "first_name", "last_name", "vcard", "title", "address", "performer"}
    | {"question", "explanation", "description", "emoji", "foursquare_id", "message_effect_id"}
)

# Messages allowed, and within how many seconds.
GROUP = (20, 60)
PRIVATE = (5, 5)
OVERALL = (30, 1)


class ApiError(Exception):
    """A refusal, carrying the HTTP status and body that Telegram would send."""

    def __init__(self, status: int, description: str, **parameters: int | None) -> None:
        super().__init__(description)
        self.status = status
        self.body: Json = {"ok": False, "error_code": status, "description": description}
        if any(value is not None for value in parameters.values()):
            self.body["parameters"] = parameters


def bad_request(reason: str, **parameters: int) -> ApiError:
    return ApiError(400, f"Bad Request: {reason}", **parameters)


def decode_form(fields: Iterable[tuple[str, str]]) -> Json:
    params: Json = dict(fields)
    for name in params.keys() - STRING_PARAMS:
        with suppress(ValueError):
            params[name] = json.loads(params[name])
    return params


def split_url(url: str) -> tuple[str, str]:
    """Return the token and method of `.../bot<token>/<method>`."""
    head, _, method = url.rpartition("/")
    return head.partition("/bot")[2], method


def snapshot(value: Json) -> Json:
    """Copy deeply, so that later changes to the world do not rewrite what was sent."""
    copy: Json = json.loads(json.dumps(value))
    return copy


def pick(source: Json, *names: str) -> Json:
    return {name: source[name] for name in names if name in source}


def omit(source: Json, *names: str) -> Json:
    return {name: value for name, value in source.items() if name not in names}


class FloodControl:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._sent: defaultdict[int | None, deque[float]] = defaultdict(deque)

    def spend(self, chat_id: int) -> None:
        """Count one request, or raise 429 and count nothing."""
        now = self._clock()
        windows = [
            (self._sent[chat_id], GROUP if chat_id < 0 else PRIVATE),
            (self._sent[None], OVERALL),
        ]
        wait = 0
        for times, (allowed, seconds) in windows:
            while times and times[0] + seconds <= now:
                times.popleft()
            if len(times) >= allowed:
                wait = max(wait, math.ceil(times[0] + seconds - now))
        if wait:
            raise ApiError(429, f"Too Many Requests: retry after {wait}", retry_after=wait)
        for times, _ in windows:
            times.append(now)
