"""Telegram's JSON in and out, and the way to its server."""
