"""Slow questions to the outside. They are async, and know nothing of the database."""
