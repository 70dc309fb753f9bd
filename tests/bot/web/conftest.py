import re

import httpx
import pytest

from chatsieve.settings import Settings
from chatsieve.store import logins
from chatsieve.web import app
from chatsieve.web.site import Site
from tests.scene import words

ADDRESS = "https://bot.example"


class Browser(httpx.AsyncClient):
    async def submit(self, path, files=None, **fields):
        """Post a form with the session's token, and return the page that follows."""
        csrf = re.search(r'name="csrf" value="(\w+)"', (await self.get("/")).text)[1]
        return await self.post(path, data=fields | {"csrf": csrf}, files=files)

    async def decide(self, preview, choice):
        """Press a button of an upload's preview."""
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', preview.text))
        return await self.post(preview.url.join("preview"), data=hidden | {"choice": choice})

    async def upload(self, at, name, content, **fields):
        preview = await self.submit(at + "upload", {"file": (name, content)}, **fields)
        return await self.decide(preview, "learn")


@pytest.fixture
def browser(scene):
    """Makes a client of the bot's own site."""
    scene.core.dashboard = ADDRESS
    site = Site(scene.core, scene.runtime.router.admins, scene.runtime.jobs, api=scene.runtime.api)
    transport = httpx.ASGITransport(app.build(Settings(api_key="sesame"), site, []))
    return lambda **options: Browser(
        transport=transport, base_url=ADDRESS, follow_redirects=True, **options
    )


@pytest.fixture
def link_for(scene, browser):
    async def link_for(user):
        private = scene.telegram.private(user)
        await scene.say(user, "/dashboard", chat=private)
        return words(private.from_bot[-1]).split()[-1].strip("\u200f\u2068\u2069")

    return link_for


@pytest.fixture
def sign_in(browser, link_for):
    async def sign_in(user):
        await (client := browser()).post(await link_for(user))
        return client

    return sign_in


@pytest.fixture
async def admin(scene, sign_in):
    return await sign_in(scene.admin)


@pytest.fixture
async def operator(scene, browser):
    await (client := browser()).post(logins.link(scene.core.db, "", logins.OPERATOR, scene.clock()))
    return client


@pytest.fixture
def at(scene):
    return f"/{scene.group.id}/"
