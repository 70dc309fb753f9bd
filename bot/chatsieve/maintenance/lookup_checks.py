"""`doctor` on pictures and the outside services."""

from collections.abc import AsyncIterator

from chatsieve.lookups import pictures
from chatsieve.lookups.outside import Unanswered
from chatsieve.lookups.sources import Sources
from chatsieve.settings import PREFIX, Settings

# So that no member's id or words leave the machine
TELEGRAMS_OWN_ID = 777000
GREETING = "Good morning, everyone"
_NAMES = {"cas": "CAS", "lols": "lols", "llm": "Language model"}


async def examine(config: Settings) -> AsyncIterator[tuple[str, str, bool]]:
    """Each is a subject, a text, and whether all is well."""
    yield "Pictures", _scripts(), True
    sources = Sources(config)
    for source, name in _NAMES.items():
        if host := sources.hosts.get(source):
            try:
                if source == "llm":
                    await sources.opinion(GREETING)
                else:
                    await sources.is_listed(source, TELEGRAMS_OWN_ID)
                yield name, f"{host} answers", True
            except Unanswered as error:
                advice = f"Check {PREFIX}{source.upper()}_URL. The bot works on without it."
                yield name, f"{host} failed ({error.cause}): {error}. {advice}", False
    if (config.llm_model or config.llm_key) and not config.llm_url:
        yield _NAMES["llm"], f"it is off until {PREFIX}LLM_URL is set too.", False


def _scripts() -> str:
    if not pictures.is_installed():
        return f"not read. To read them, {pictures.hint('Latin')}"
    scripts = pictures.scripts()
    missing = (f"For {name}, {pictures.hint(name)}" for name, works in scripts.items() if not works)
    return ". ".join([f"reads {', '.join(filter(scripts.__getitem__, scripts))}", *missing])
