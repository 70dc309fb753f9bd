"""A bot of your own, with chatsieve as a plugin: BOT_TOKEN=... python own_bot.py"""

import os

from telegram import Update
from telegram.ext import Application, CommandHandler, ContextTypes

import chatsieve


async def hello(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    if update.message and update.effective_user:
        await update.message.reply_text(f"Hello, {update.effective_user.first_name}!")


if __name__ == "__main__":
    server = os.environ.get("BOT_API_URL", "https://api.telegram.org")
    builder = Application.builder().token(os.environ["BOT_TOKEN"]).base_url(f"{server}/bot")
    application = builder.build()
    application.add_handler(CommandHandler("hello", hello))
    chatsieve.attach(application, db="spam.db", commands=["review", "settings"])
    # With chat_member updates, chatsieve also hears of the bans that admins make by hand.
    application.run_polling(allowed_updates=Update.ALL_TYPES)
