"""A simulated Telegram, for running the bot with no account and no network.

`Telegram` is the world, and people act in it through `Chat`. Users and messages are Bot API dicts.
It has what the demo can reach. The tests add the rest.
"""
