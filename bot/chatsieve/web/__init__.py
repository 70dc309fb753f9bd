"""What the bot serves over HTTP. Only this file may be imported without the `web` extra."""

from importlib.util import find_spec

from chatsieve_model import Error

_EXTRA = ("fastapi", "jinja2", "prometheus_client", "python_multipart", "starlette", "uvicorn")


def require() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise Error("serving HTTP needs the web extra. In the clone, run: pip install '.[web]'")
