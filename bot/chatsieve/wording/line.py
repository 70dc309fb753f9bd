"""A text that is translated when it is shown, not when it is defined."""

import re
from typing import NamedTuple

from chatsieve.wording import languages

# A count needs no isolating, and an id may be copied into a command.
_VALUE = re.compile(r"/?\{(?!(?:count|id)\b)[^}]+\}")
_COMMAND = re.compile(r"(?<![\w/])[/@][a-z]\w*")


class Line(NamedTuple):
    """Call it with a value for each {placeholder}. `count` chooses the plural form."""

    singular: str
    plural: str = ""

    def template(self, count: object = None) -> str:
        catalogue = languages.catalogue(language := languages.current.get())
        if self.plural and isinstance(count, int):
            text = catalogue.ngettext(self.singular, self.plural, count)
        else:
            text = catalogue.gettext(self.singular)
        return _right_to_left(text) if language in languages.RIGHT_TO_LEFT else text

    def __call__(self, **values: object) -> str:
        return self.template(values.get("count")).format(**values)


def _right_to_left(template: str) -> str:
    """Telegram gives each line the direction of its first letter, which may be in a value."""
    template = _VALUE.sub("\N{FIRST STRONG ISOLATE}\\g<0>\N{POP DIRECTIONAL ISOLATE}", template)
    template = _COMMAND.sub("\N{LEFT-TO-RIGHT MARK}\\g<0>", template)  # Or its sign would trail it.
    return re.sub(r"(?m)^(?=.)", "\N{RIGHT-TO-LEFT MARK}", template)


# The names by which Babel finds the texts
_ = ngettext = Line
