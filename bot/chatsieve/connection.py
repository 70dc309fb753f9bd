"""Reaching the Bot API with the operator's settings, and saying in one line why that failed."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx
from telegram.error import InvalidToken, NetworkError, RetryAfter, TelegramError
from telegram.ext import Application

from chatsieve import proxies
from chatsieve.botapi.api import ApiBusy
from chatsieve.logs import redact
from chatsieve.settings import Settings
from chatsieve.transport import ProxyFailure, Transport
from chatsieve_model import Error

AnyApplication = Application[Any, Any, Any, Any, Any, Any]

WRONG_TOKEN = "Telegram refused the token. Check CHATSIEVE_TOKEN against what @BotFather gave you."
RETRIES_AT_START = 4


@asynccontextmanager
async def connected(config: Settings) -> AsyncIterator[AnyApplication]:
    """Telegram's errors, the body's too, are raised as an Error with no token in it."""
    token = config.token.get_secret_value()
    if not re.fullmatch(r"[\w:-]+", token, re.ASCII):
        raise Error(WRONG_TOKEN)
    server = str(config.api_url).rstrip("/")
    proxy = proxies.choose(config)
    builder = Application.builder().token(token).updater(None)
    builder.base_url(f"{server}/bot").base_file_url(f"{server}/file/bot")
    application = builder.request(Transport(proxy)).get_updates_request(Transport(proxy)).build()
    try:
        await _greet(application)
        yield application
    except InvalidToken:  # Any 404 too
        own_server = config.api_url != Settings.model_fields["api_url"].default
        advice = " Check CHATSIEVE_API_URL too." if own_server else ""
        raise Error(WRONG_TOKEN + advice) from None
    except (TelegramError, ApiBusy) as error:
        cause = redact(" ".join(str(error).split()), token)[:200]
        raise Error(f"cannot reach the Bot API at {config.api_url.host}: {cause}") from None
    finally:
        await application.shutdown()


async def _greet(application: AnyApplication) -> None:
    for attempts in range(RETRIES_AT_START + 1):
        try:
            return await application.initialize()
        except (KeyError, TypeError, AttributeError):
            raise TelegramError("that is not a Bot API server") from None
        except (NetworkError, RetryAfter) as error:
            # No answer at all is more often a wrong address than a passing fault.
            silence = isinstance(error.__cause__, httpx.HTTPError)
            if attempts == RETRIES_AT_START or silence or isinstance(error, ProxyFailure):
                raise
            await asyncio.sleep(ApiBusy(error).pause(attempts))
    return None
