"""Errors whose message is fit to show to an operator as it is."""

Place = tuple[str, int] | None  # In a file, as in ("line", 3)


class Error(Exception):
    """Base of every error that chatsieve raises on purpose."""


class InputError(Error, ValueError):
    """A file or an argument cannot be used. Nothing was changed."""


class DatabaseError(Error):
    """The database cannot be used. It was left as it was."""


class FileError(InputError):
    """What is wrong with a file. The cause is a template, so that it can be translated."""

    def __init__(self, name: str, place: Place, cause: str, /, **values: object) -> None:
        self.name, self.place, self.cause, self.values = name, place, cause, values
        where = f"{name}, {place[0]} {place[1]}" if place else name
        super().__init__(f"{where}: {cause.format(**values)}")
