"""A scene in which the bot is someone's own application, with the filter attached."""

from datetime import timedelta, timezone
from unittest.mock import patch

from telegram import LinkPreviewOptions, Update
from telegram.ext import Application, Defaults

from chatsieve import plugin
from chatsieve.runtime.running import Runtime
from tests.scene import Scene
from tests.simulator.faults import LocalRequest

# None of them may reach what the filter sends.
DEFAULTS = Defaults(
    parse_mode="HTML",
    disable_notification=True,
    allow_sending_without_reply=False,
    protect_content=True,
    link_preview_options=LinkPreviewOptions(prefer_large_media=True),
    do_quote=True,
    tzinfo=timezone(timedelta(hours=9)),
    block=False,
)


def application_on(telegram, *, arbitrary_callback_data=False):
    request = LocalRequest(telegram)
    builder = Application.builder().token(telegram.token).updater(None).defaults(DEFAULTS)
    builder.arbitrary_callback_data(arbitrary_callback_data)
    return builder.request(request).get_updates_request(request).build()


class HostPoller:
    """Hands over parsed updates, as python-telegram-bot's own polling does."""

    def __init__(self, application):
        self._application = application
        self._offset = 0

    async def poll(self, _):
        bot = self._application.bot
        for update in await bot.get_updates(self._offset, allowed_updates=Update.ALL_TYPES):
            await self._application.process_update(update)
            self._offset = update.update_id + 1


class AttachedScene(Scene):
    def __init__(self, db, telegram=None, **options):
        super().__init__(db, telegram, **options)
        self.core.new_groups = {}
        self.failures = []
        self._bot = self.application = application_on(self.telegram)
        self._poller = HostPoller(self.application)
        self.application.add_error_handler(self._note_failure, block=True)
        # The scene's own Core, since that is on the clock that tests can move.
        with (
            patch.object(plugin, "open_core", return_value=self.core),
            patch.object(plugin, "Runtime", self._keep_runtime),
        ):
            plugin.attach(self.application, commands="all")

    def _keep_runtime(self, *arguments, **options):
        self.runtime = Runtime(*arguments, **options)
        return self.runtime

    async def _note_failure(self, _, context):
        self.failures.append(context.error)

    async def __aexit__(self, *failure):
        await super().__aexit__(*failure)
        assert self.failures == []
