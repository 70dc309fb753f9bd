"""A text that is translated when it is shown, not when it is defined."""

from contextvars import ContextVar
from gettext import NullTranslations
from typing import NamedTuple

ENGLISH = NullTranslations()
catalogue: ContextVar[NullTranslations] = ContextVar("catalogue", default=ENGLISH)


class Line(NamedTuple):
    """Call it with a value for each {placeholder}. `count` chooses the plural form."""

    singular: str
    plural: str = ""

    def template(self, count: object = None) -> str:
        if self.plural and isinstance(count, int):
            return catalogue.get().ngettext(self.singular, self.plural, count)
        return catalogue.get().gettext(self.singular)

    def __call__(self, **values: object) -> str:
        return self.template(values.get("count")).format(**values)


# The names by which Babel finds the texts
_ = ngettext = Line
