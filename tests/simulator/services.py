"""Stand-ins on loopback for CAS, lols and an OpenAI-style server.

with Cas(listed={7}) as cas, Llm(lambda text: ("$" in text, "Money.")) as llm:
    ...  # Give the bot cas.url and llm.url.
    llm.fault = "500"
"""

import gzip
import json
import threading
from contextlib import suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

# In the answers of faults, so that a test can see that a service's words are never repeated.
OWN_WORDS = "the-service's-own-words"
# Each fault, and the cause that the bot should give for it.
FAULTS = {
    "slow": "slow",
    "trickling": "slow",
    "hanging up": "down",
    "500": "down",
    "429": "refused",
    "401": "refused",
    "html": "nonsense",
    "wrong shape": "nonsense",
    "huge": "nonsense",
    "huge gzip": "nonsense",
    "redirect": "nonsense",
}
LLM_FAULTS = FAULTS | {"refusal": "refused", "truncated": "nonsense"}


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: Message
    body: dict | None


class Reply(NamedTuple):
    body: object  # Bytes as they are, and anything else as JSON.
    status: int = 200
    headers: tuple = ()


class Service:
    """Set `fault` to one of `faults`, or `reply` to a Reply of your own; None ends either.

    A "slow" call is answered once the fault is changed, so a test can choose the moment.
    """

    faults = FAULTS
    prefix = ""

    def __init__(self):
        self.requests = []
        self.fault = None
        self.reply = None
        self._stopped = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + self.prefix
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def lasts(self, fault):
        return self.fault == fault and not self._stopped.wait(0.01)

    def respond(self, request):
        assert self.fault is None or self.fault in self.faults, self.fault
        if self.reply is not None:
            return self.reply
        if (request.method, request.path) != self.route:
            return Reply({"error": OWN_WORDS}, 404)
        match self.fault:
            case "500" | "429" | "401":
                return Reply({"error": {"message": OWN_WORDS}}, int(self.fault))
            case "html":
                page = f"<html>{OWN_WORDS}</html>".encode()
                return Reply(page, headers=(("Content-Type", "text/html"),))
            case "wrong shape":
                return Reply({"ok": "false", "banned": "false", "choices": OWN_WORDS})
            case "redirect":
                return Reply(b"", 307, (("Location", self.origin + request.path),))
            case "huge" | "huge gzip":
                # A good answer but for its size.
                body = json.dumps(self.answer(request)).encode() + b" " * 2**21
                if self.fault == "huge":
                    return Reply(body)
                return Reply(gzip.compress(body), headers=(("Content-Encoding", "gzip"),))
        return Reply(self.answer(request))


class BanList(Service):
    def __init__(self, listed=()):
        super().__init__()
        self.listed = set(listed)

    @property
    def asked(self):
        """The ids asked about, in order."""
        return [int(request.query[self.parameter]) for request in self.requests]


class Cas(BanList):
    route = ("GET", "/check")
    parameter = "user_id"

    def answer(self, request):
        if int(request.query["user_id"]) in self.listed:
            return {"ok": True, "result": {"offenses": 1, "time_added": "2024-01-01T00:00:00Z"}}
        return {"ok": False, "description": "Record not found."}


class Lols(BanList):
    route = ("GET", "/account")
    parameter = "id"

    def answer(self, request):
        person = int(request.query["id"])
        return {"ok": True, "user_id": person, "banned": person in self.listed}


class Llm(Service):
    """`judge` turns a text into whether it is spam, and why.

    It answers 400 to a type of `response_format` that is in `unsupported`.
    """

    faults = LLM_FAULTS
    prefix = "/v1"
    route = ("POST", "/v1/chat/completions")

    def __init__(self, judge=lambda text: (False, "Ordinary talk.")):
        super().__init__()
        self.judge = judge
        self.unsupported = set()

    @property
    def formats(self):
        """The types of `response_format` asked for, in order."""
        return [_format_in(request) for request in self.requests]

    def respond(self, request):
        if request.body and _format_in(request) in self.unsupported:
            return Reply({"error": {"message": OWN_WORDS}}, 400)
        return super().respond(request)

    @property
    def asked(self):
        """The texts asked about, in order."""
        return [_text_in(request) for request in self.requests]

    def answer(self, request):
        if self.fault == "refusal":
            return completion(None, refusal=OWN_WORDS)
        is_spam, reason = self.judge(_text_in(request))
        content = json.dumps({"spam": is_spam, "reason": reason})
        if self.fault == "truncated":
            return completion(content[:-5], "length")
        return completion(content)


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return {"object": "chat.completion", "choices": [choice]}


def _format_in(request):
    return request.body.get("response_format", {}).get("type")


def _text_in(request):
    return json.loads(request.body["messages"][-1]["content"])["message"]


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        service, target = self.server.service, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query, body = dict(parse_qsl(target.query)), json.loads(sent) if sent else None
        request = Request(self.command, target.path, query, self.headers, body)
        service.requests.append(request)
        while service.lasts("slow"):
            pass
        if service.fault != "hanging up":
            with suppress(OSError):  # The client may have given up.
                self.send(service, service.respond(request))

    do_POST = do_GET

    def send(self, service, reply):
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Set-Cookie": "visitor=1"}
        for name, value in (headers | dict(reply.headers)).items():
            self.send_header(name, value)
        self.end_headers()
        while service.lasts("trickling"):
            self.wfile.write(b" ")
        self.wfile.write(body)

    def log_message(self, *_):
        pass
