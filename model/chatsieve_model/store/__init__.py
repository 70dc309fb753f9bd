"""The model's tables: labels, and all that is derived from them."""
