"""A scratch group on any Bot API server: calls, what they should answer, and cleaning up."""

import logging
import time
from contextlib import contextmanager

import httpx
import pytest
from telegram import ChatPermissions

from chatsieve.logs import redact
from chatsieve.telegram import proxies
from chatsieve_model import InputError

EVERY_PERMISSION = ChatPermissions.all_permissions().to_dict()
ATTEMPTS = 4


def fail(text):
    """With no traceback, whose arguments and locals could show the token."""
    raise pytest.fail.Exception(redact(text, ""), pytrace=False) from None


def fits(value, shape):
    """A dict may have more keys than its shape, and a type stands for any of its values."""
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(fits(value.get(k), v) for k, v in shape.items())
    return isinstance(value, shape) if isinstance(shape, type) else value == shape


class Client:
    def __init__(self, url, token, proxy=""):
        for name in ("httpx", "httpcore"):  # They log addresses and the proxy's password.
            logging.getLogger(name).setLevel(logging.WARNING)
        self._url, self._token = url.rstrip("/"), token
        try:
            server = proxies.parse(proxy, "LIVE_PROXY_URL").server if proxy else None
        except InputError as error:
            fail(str(error))
        tls = httpx.create_ssl_context()
        self._http = httpx.Client(proxy=server, trust_env=False, verify=tls, timeout=30)

    def close(self):
        self._http.close()

    def call(self, method, params, token=None):
        """Return the status and the body, having waited out any flood control."""
        for _ in range(ATTEMPTS):
            try:
                url = f"{self._url}/bot{token or self._token}/{method}"
                response = self._http.post(url, json=params)
                body = response.json()
            except Exception as error:
                fail(f"{method} got no answer from a Bot API server: {type(error).__name__}")
            if response.status_code != 429:
                break
            time.sleep(body["parameters"]["retry_after"])
        return response.status_code, body


class Scratch:
    """Each call is about the group, unless it names another chat."""

    def __init__(self, client, chat, member):
        self.id = chat
        self._client = client
        self._member = member
        self._posted = []
        self._sanctioned = False
        self.bot = self.answers("getMe", {"id": int})["id"]
        # Sanctions and deletions are tried only where the operator has prepared for them.
        self.answers("getChat", {"type": "supergroup"})
        self.has(self.bot, can_delete_messages=True, can_restrict_members=True)

    def answers(self, method, shape, **params):
        expected = {"ok": True, "result": shape}
        status, body = self._call(method, params)
        if status != 200 or not fits(body, expected):
            fail(f"{method} {params!s:.300}\nexpected 200 {expected}\ngot {status} {body}")
        return body["result"]

    def refuses(self, method, text, /, status=400, token=None, **params):
        """Case is ignored, as it is by the bot."""
        got, body = self._call(method, params, token)
        alike = got == status and fits(body, {"ok": False, "error_code": status})
        if not (alike and text.lower() in body.get("description", "").lower()):
            fail(f"{method} {params!s:.300}\nexpected {status} {text!r}\ngot {got} {body}")

    def has(self, user, **shape):
        self.answers("getChatMember", shape, user_id=user)

    def post(self, text="A test of chatsieve", **params):
        return self.answers("sendMessage", {"message_id": int}, text=text, **params)["message_id"]

    def deleted_message(self):
        self.answers("deleteMessage", True, message_id=(message := self.post()))
        return message

    def owner(self):
        for admin in self.answers("getChatAdministrators", list):
            if admin["status"] == "creator":
                return admin["user"]["id"]
        return pytest.skip("the group's owner is hidden or gone")

    def member(self, *, present=False):
        """The account that the operator offered for sanctions."""
        if not self._member:
            pytest.skip("LIVE_MEMBER names no account to try sanctions on")
        status = self.answers("getChatMember", dict, user_id=self._member)["status"]
        if status != "member" and (present or status != "left"):
            pytest.skip(f"LIVE_MEMBER must be a plain member of the group, and is: {status}")
        self._sanctioned = True
        return self._member

    def free_member(self):
        if not self._sanctioned:
            return
        user = self._member
        self.answers("unbanChatMember", True, user_id=user, only_if_banned=True)
        if self.answers("getChatMember", dict, user_id=user)["status"] == "restricted":
            self.answers("restrictChatMember", True, user_id=user, permissions=EVERY_PERMISSION)

    def delete_posts(self):
        for message in self._posted:  # One by one: how batches behave is among the things on trial.
            status, body = self._call("deleteMessage", {"message_id": message})
            if status != 200 and "not found" not in body["description"]:
                fail(f"message {message} was left in the group: {body}")

    def _call(self, method, params, token=None):
        status, body = self._client.call(method, {"chat_id": self.id} | params, token)
        if status == 200 and method.startswith("send"):  # Even if it should have been refused
            self._posted.append(body["result"]["message_id"])
        return status, body


@contextmanager
def scratch_group(client, chat, member=None):
    scratch = Scratch(client, chat, member)
    try:
        yield scratch
    finally:
        try:
            scratch.free_member()
        finally:
            scratch.delete_posts()
