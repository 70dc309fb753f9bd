"""What keeps the bot running: updates in, calls out, upkeep, and the list of features."""
