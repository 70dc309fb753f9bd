"""Telegram's JSON, in and out."""
