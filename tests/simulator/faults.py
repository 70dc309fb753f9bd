"""The simulator as tests need it: it records calls, and can be slow or fail on request."""

import asyncio
import json
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from telegram.request import BaseRequest, RequestData

from chatsieve.telegram.post import Json
from tests.simulator import world
from tests.simulator.wire import ApiError, decode_form, split_url


@dataclass(frozen=True)
class Call:
    """One answered request. `time` is the monotonic time of the answer."""

    method: str
    params: Json
    status: int
    body: Json
    time: float
    raw_updates: Collection[int] = ()  # The ids of those that a test pushed, which may be anything


@dataclass
class Fault:
    method: str
    chat_id: int | None
    times: int
    error: ApiError


class Telegram(world.Telegram):
    def __init__(self, clock=time.time, *, record=True):
        super().__init__(clock)
        self.record = record
        self.calls = []
        self.latency = 0.0  # In real time
        self.slow_chats = {}
        self._faults = []
        self._pushed = set()

    def call(self, token, method, params, hangup=None):
        with self.lock:
            status, body = self._fault(method, params) or super().call(
                token, method, params, hangup
            )
            if self.record:
                call = Call(method, params, status, body, time.monotonic(), self._pushed)
                self.calls.append(call)
            return status, body

    def _fault(self, method, params):
        for fault in self._faults:
            in_chat = fault.chat_id in (None, params.get("chat_id"))
            if fault.times > 0 and fault.method == method and in_chat:
                fault.times -= 1
                return fault.error.status, fault.error.body
        return None

    @property
    def unspent_faults(self):
        return [fault.method for fault in self._faults if fault.times]

    def push(self, update: Json) -> Json:
        """Queue a raw update, however malformed and whatever `allowed_updates` says."""
        with self.lock:
            message = update.get("message") or update.get("edited_message") or {}
            match message:
                case {"message_id": int(), "chat": {"id": int(id)}} if id in self.chats:
                    self.chats[id].store(message)
                    if isinstance(sender := message.get("from"), dict) and "id" in sender:
                        self.chats[id].admit(sender)
            match update.get("callback_query"):
                case {"id": str(query_id)}:
                    self.open_queries.add(query_id)
            update = self.updates.add(update)
            self._pushed.add(update["update_id"])
            return update

    def calls_to(self, method: str) -> list[Call]:
        with self.lock:
            return [call for call in self.calls if call.method == method]

    def wait_until(self, predicate: Callable, timeout: float = 10):
        """Block until `predicate` returns something true, and return that."""
        deadline = time.monotonic() + timeout
        while not (result := predicate()):
            if time.monotonic() >= deadline:
                raise TimeoutError(f"Still waiting after {timeout} seconds")
            time.sleep(0.005)
        return result

    def fail(
        self,
        method: str,
        status: int,
        description: str,
        *,
        times: int = 1,
        retry_after: int | None = None,
        chat_id: int | None = None,
    ) -> None:
        """Refuse the next matching calls with exactly this description."""
        error = ApiError(status, description, retry_after=retry_after)
        with self.lock:
            self._faults.append(Fault(method, chat_id, times, error))

    def hang_up(self, hangup: threading.Event) -> None:
        with self.lock:
            hangup.set()
            self.lock.notify_all()

    def delay(self, method: str, params: Json) -> float:
        """Return the seconds that a transport should sleep before making this call."""
        if method == "getUpdates":
            return 0
        chat_id = params.get("chat_id")
        return self.latency + (self.slow_chats.get(chat_id, 0) if isinstance(chat_id, int) else 0)


class LocalRequest(BaseRequest):
    """Pass one as both `request` and `get_updates_request`."""

    def __init__(self, telegram: Telegram) -> None:
        self.telegram = telegram

    @property
    def read_timeout(self) -> None:
        return None

    async def initialize(self) -> None:
        """There is nothing to open."""

    async def shutdown(self) -> None:
        """There is nothing to close."""

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: object = None,
        write_timeout: object = None,
        connect_timeout: object = None,
        pool_timeout: object = None,
    ) -> tuple[int, bytes]:
        if file := self.telegram.download(url):
            return file
        token, name = split_url(url)
        params = decode_form(request_data.json_parameters.items() if request_data else ())
        status, body = await self.answer(token, name, params)
        return status, json.dumps(body).encode()

    async def answer(self, token, method, params):
        await asyncio.sleep(self.telegram.delay(method, params))
        if not (method == "getUpdates" and params.get("timeout")):
            return self.telegram.call(token, method, params)
        hangup = threading.Event()
        try:
            return await asyncio.to_thread(self.telegram.call, token, method, params, hangup)
        finally:  # A cancelled poll would otherwise hold its thread until the timeout.
            self.telegram.hang_up(hangup)
