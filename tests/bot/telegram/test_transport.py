"""The connections over which calls go."""

import asyncio
from contextlib import closing, suppress

import pytest
from telegram.error import TimedOut

from chatsieve.telegram import transport


class Server:
    """Answers every request but those for /silence."""

    def __init__(self):
        self.accepted, self.hung_up = 0, asyncio.Queue()

    async def serve(self, reader, writer):
        self.accepted += 1
        with closing(writer), suppress(asyncio.IncompleteReadError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                if b"/silence" not in request:
                    writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}")
        self.hung_up.put_nowait(writer)


@pytest.fixture
async def server():
    server = Server()
    async with await asyncio.start_server(server.serve, "127.0.0.1") as listening:
        server.url = f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}"
        yield server


async def test_connections_are_used_again_and_closed_once_idle(server, monkeypatch):
    async with transport.Transport(None) as way, asyncio.timeout(30):
        for _ in range(2):
            answers = await asyncio.gather(*(way.do_request(server.url, "GET") for _ in range(3)))
            assert answers == [(200, b"{}")] * 3
        assert (server.accepted, server.hung_up.qsize()) == (3, 0)

        monkeypatch.setattr(transport, "IDLE_SECONDS", 0)
        await way.do_request(server.url, "GET")
        assert len({await server.hung_up.get() for _ in range(3)}) == 3


async def test_a_call_that_fails_gives_its_place_back(server, monkeypatch):
    monkeypatch.setattr(transport, "MOST_CONNECTIONS", 1)
    async with transport.Transport(None) as way, asyncio.timeout(30):
        with pytest.raises(TimedOut):
            await way.do_request(f"{server.url}/silence", "GET", read_timeout=0.01)
        assert await way.do_request(server.url, "GET") == (200, b"{}")
