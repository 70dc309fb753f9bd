"""The optional lookups that this installation can make."""

from functools import cached_property

import httpx

from chatsieve.botapi.post import Json
from chatsieve.lookups import ban_lists, outside, pictures, second_opinion
from chatsieve.settings import Settings

_BAN_LISTS = {"cas": ban_lists.cas, "lols": ban_lists.lols}


class Sources:
    """With no settings, as under `attach`, nothing is sent anywhere."""

    def __init__(self, config: Settings | None = None) -> None:
        config = config or Settings.model_construct()
        named = {"cas": config.cas_url, "lols": config.lols_url, "llm": config.llm_url}
        self._urls = {source: url for source, url in named.items() if url}
        self._config = config
        self._llm_formats = list(second_opinion.FORMATS)
        self.llm_cap = config.llm_cap
        self.reader = pictures.Reader()
        self.hosts = {source: url.host or "" for source, url in self._urls.items()}
        if pictures.is_installed():
            self.hosts = {"pictures": ""} | self.hosts

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        return outside.client()

    async def read(self, picture: bytes) -> str:
        """Its words, and then the links in its QR codes. Raises Unreadable."""
        reading = await self.reader.read(picture)
        return "\n".join(filter(None, (reading.text, *reading.links)))

    async def is_listed(self, source: str, person: int) -> bool:
        """Raises Unanswered."""
        return await _BAN_LISTS[source](self._client, str(self._urls[source]), person)

    async def opinion(self, text: str) -> Json:
        """Raises Unanswered."""
        config = self._config
        key = config.llm_key.get_secret_value()
        server = second_opinion.Server(str(self._urls["llm"]), config.llm_model, key)
        return (await second_opinion.ask(self._client, server, text, self._llm_formats))._asdict()
