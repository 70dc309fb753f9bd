"""From text to tokens. Pure."""
