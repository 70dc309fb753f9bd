"""/healthz and /metrics."""

from collections.abc import Iterator

from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from chatsieve.incidents.rulings import RULINGS
from chatsieve.runtime.intake import Health
from chatsieve.runtime.running import Runtime
from chatsieve.store import groups, tasks


class _Figures(Collector):
    def __init__(self, runtime: Runtime, health: Health) -> None:
        self._runtime = runtime
        self._health = health

    def collect(self) -> Iterator[Metric]:
        db, events = self._runtime.core.db, self._runtime.core.events
        for name, text, event in (
            ("updates", "Updates received", "update"),
            ("updates_set_aside", "Updates that could not be handled", "set_aside"),
            ("retries", "Calls to Telegram that failed and were put off", "retry"),
            ("checks_passed", "Checks that newcomers passed", "check_passed"),
            ("checks_failed", "Checks that they failed", "check_failed"),
            ("appeals", "Appeals", "appeal"),
            ("raids", "Raids", "raid"),
        ):
            yield CounterMetricFamily(f"chatsieve_{name}", text, events[event])
        incidents = CounterMetricFamily(
            "chatsieve_incidents", "What it has done", labels=["action"]
        )
        for action in ("delete", "hold", "mute", "flag", "watch"):
            incidents.add_metric([action], events[action])
        rulings = CounterMetricFamily("chatsieve_rulings", "Admins' decisions", labels=["ruling"])
        for ruling in RULINGS:
            rulings.add_metric([ruling], events[f"ruled_{ruling}"])
        lookups = CounterMetricFamily("chatsieve_lookups", "Lookups", labels=["source", "outcome"])
        for event, count in events.items():
            if event.startswith("lookup "):
                lookups.add_metric(event.split(" ", 2)[1:], count)
        yield from (incidents, rulings, lookups)
        for name, text, value in (
            ("healthy", "Whether /healthz passes", not self._health.problem()),
            ("groups", "Groups that the bot is in", len(groups.everywhere(db))),
            ("updates_waiting", "Updates stored and not handled", self._runtime.inbox.backlog()[0]),
            ("calls_waiting", "Calls owed to Telegram", tasks.count(db)),
            ("database_bytes", "The file's size", db.path.stat().st_size if db.path else 0),
        ):
            yield GaugeMetricFamily(f"chatsieve_{name}", text, value)


def routes(runtime: Runtime, health: Health) -> list[BaseRoute]:
    figures = _Figures(runtime, health)

    async def check(_: Request) -> Response:
        problem = health.problem()
        return PlainTextResponse(f"{problem or 'ok'}\n", 503 if problem else 200)

    async def metrics(_: Request) -> Response:
        body = generate_latest(figures) + generate_latest(REGISTRY)
        return Response(body, media_type=CONTENT_TYPE_LATEST)

    return [Route("/healthz", check), Route("/metrics", metrics)]
