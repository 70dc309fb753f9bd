"""The simulator over HTTP, on loopback only."""

import json
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, unquote

from chatsieve.telegram.post import Json
from tests.simulator.faults import Telegram
from tests.simulator.wire import bad_request, decode_form, split_url


class Server(ThreadingTCPServer):
    # A bot opens hundreds of connections at once, and a dropped one waits a second to retry.
    request_queue_size = 1024
    daemon_threads = True

    def __init__(self, telegram: Telegram) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.telegram = telegram
        self.closing = threading.Event()
        self.connections: set[socket.socket] = set()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_POST(self) -> None:
        telegram, closing = self.server.telegram, self.server.closing
        path, _, query = self.path.partition("?")
        if file := telegram.download(path):
            self._write(*file)
            return
        token, method = split_url(unquote(path))
        try:
            params = decode_form(parse_qsl(query, keep_blank_values=True)) | self._read_body()
        except ValueError as error:
            self.close_connection = True
            self._reply(400, bad_request(f"can't parse the request: {error}").body)
            return
        if closing.wait(telegram.delay(method, params)):
            self.close_connection = True
        else:
            self._reply(*telegram.call(token, method, params, closing))

    do_GET = do_POST

    def _read_body(self) -> Json:
        size = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(size)
        if len(body) != size:
            raise ValueError("the body was cut short")
        kind = self.headers.get_content_type()
        if kind == "multipart/form-data":
            raise ValueError("uploads are not simulated")
        if kind != "application/json":
            return decode_form(parse_qsl(body.decode(), keep_blank_values=True))
        params = json.loads(body or b"{}")
        if not isinstance(params, dict):
            raise ValueError("expected a JSON object")
        return params

    def _reply(self, status: int, body: Json) -> None:
        self._write(status, json.dumps(body).encode())

    def _write(self, status: int, payload: bytes) -> None:
        # One write: a separate packet for the headers would double the client's wake-ups.
        self.wfile.write(
            f"HTTP/1.1 {status} {'OK' if status == 200 else 'Error'}\r\n"
            f"Connection: {'close' if self.close_connection else 'keep-alive'}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(payload)}\r\n\r\n".encode()
            + payload
        )

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: `Telegram.calls` is the log."""


@contextmanager
def serve(telegram: Telegram) -> Iterator[str]:
    """Yield the base URL of a running server. Calls go to `URL/bot<token>/<method>`."""
    with Server(telegram) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
            telegram.hang_up(server.closing)
            for connection in server.connections.copy():
                # Ends idle connections, yet lets an open long poll write its reply.
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RD)
