"""Reaching the Bot API with the operator's settings, and saying in one line why that failed."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from typing import Any

import httpx
from telegram.error import InvalidToken, NetworkError, RetryAfter, TelegramError
from telegram.ext import Application

from chatsieve.logs import redact
from chatsieve.settings import TELEGRAM, Settings, host_of
from chatsieve.telegram import proxies, transport
from chatsieve.telegram.api import ApiBusy
from chatsieve.telegram.transport import ProxyFailure, Transport
from chatsieve_model import Error

log = logging.getLogger(__name__)

AnyApplication = Application[Any, Any, Any, Any, Any, Any]

WRONG_TOKEN = "Telegram refused the token. Check CHATSIEVE_TOKEN against what @BotFather gave you."
RETRIES_AT_START = 4


@asynccontextmanager
async def connected(config: Settings, *, patient: bool = False) -> AsyncIterator[AnyApplication]:
    """Telegram's errors, the body's too, are raised as an Error with no token in it.

    If `patient`, it waits for a Telegram that cannot be reached, however long that takes.
    """
    token = config.token
    if not re.fullmatch(r"[\w:-]+", token, re.ASCII):
        raise Error(WRONG_TOKEN)
    server = config.api_url.rstrip("/")
    proxy = proxies.choose(config)
    builder = Application.builder().token(token).updater(None)
    builder.base_url(f"{server}/bot").base_file_url(f"{server}/file/bot")
    application = builder.request(Transport(proxy)).get_updates_request(Transport(proxy)).build()
    try:
        await _greet(application, config, patient=patient)
        yield application
    except InvalidToken:  # Any 404 too
        own_server = server != TELEGRAM
        advice = " Check CHATSIEVE_API_URL too." if own_server else ""
        raise Error(WRONG_TOKEN + advice) from None
    except (TelegramError, ApiBusy) as error:
        raise Error(_unreachable(config, error)) from None
    finally:
        await application.shutdown()


def _unreachable(config: Settings, error: Exception) -> str:
    cause = redact(" ".join(str(error).split()), config.token)[:200]
    return f"cannot reach the Bot API at {host_of(config.api_url)}: {cause}"


async def _greet(application: AnyApplication, config: Settings, *, patient: bool) -> None:
    for attempts in count():
        try:
            return await application.initialize()
        except (KeyError, TypeError, AttributeError):
            raise TelegramError("that is not a Bot API server") from None
        except (NetworkError, RetryAfter) as error:
            # No answer at all is more often a wrong address than a passing fault.
            silence = isinstance(error.__cause__, httpx.HTTPError)
            is_hopeless = attempts == RETRIES_AT_START or silence or isinstance(error, ProxyFailure)
            if is_hopeless and not patient:
                raise
            pause = transport.busy(error).pause(attempts)
            if patient:
                log.warning("Trying again in %g s: %s", pause, _unreachable(config, error))
            await asyncio.sleep(pause)
    return None
