"""The simulator as a python-telegram-bot request object, with no socket."""

import asyncio
import json

from telegram.request import BaseRequest, RequestData

from chatsieve.sandbox.wire import decode_form, split_url
from chatsieve.sandbox.world import Telegram
from chatsieve.telegram.post import Json


class LocalRequest(BaseRequest):
    """Pass one as both `request` and `get_updates_request`. A long poll would block the loop."""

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

    async def answer(self, token: str, method: str, params: Json) -> tuple[int, Json]:
        await asyncio.sleep(0)  # Other tasks get their turn, as with a real request.
        return self.telegram.call(token, method, params)
