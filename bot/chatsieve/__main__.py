"""Starts the `chatsieve` command."""

import sys
from importlib import import_module


def main() -> None:
    # sqlite-utils loads numpy wherever it is installed. Only the picture worker needs those 12 MB.
    if "numpy" not in sys.modules:
        sys.modules["numpy"] = None  # type: ignore[assignment]
        import_module("sqlite_utils")
        del sys.modules["numpy"]
    # Likewise 10 MB for httpx's own command line, and for Telegram Passport.
    for unused in ("httpx._main", "cryptography"):
        sys.modules.setdefault(unused, None)  # type: ignore[arg-type]
    from chatsieve import cli

    cli.main(prog_name="chatsieve")


if __name__ == "__main__":
    main()
