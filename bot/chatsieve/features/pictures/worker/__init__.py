"""What runs in the worker's process. The bot imports none of it."""
