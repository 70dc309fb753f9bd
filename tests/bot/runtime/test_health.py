import asyncio
import time

from chatsieve.runtime import intake
from chatsieve.runtime.intake import Health
from chatsieve.telegram.statuses import webhook_failure


async def test_silence_and_a_stuck_inbox_are_unhealthy(scene, monkeypatch):
    health, now = Health(scene.runtime.inbox), time.monotonic()
    assert health.problem() is None
    with monkeypatch.context() as later:
        later.setattr(time, "monotonic", lambda: now + 600)
        assert "nothing has been heard" in health.problem()
    scene.rows("UPDATE inbox SET state = 'waiting', time = time - 600")
    assert "not being handled" in health.problem()


async def test_a_webhook_that_was_removed_is_set_again(scene, monkeypatch):
    monkeypatch.setattr(intake, "CHECK_SECONDS", 0.01)
    telegram = scene.telegram
    hook = intake.Webhook(
        scene.runtime.api, scene.runtime.inbox, "https://bot.example/", telegram.token
    )
    running = asyncio.create_task(hook.run())
    for times in (1, 2):
        await asyncio.to_thread(
            telegram.wait_until, lambda n=times: len(telegram.calls_to("setWebhook")) == n
        )
        telegram.call(telegram.token, "deleteWebhook", {})
    running.cancel()


def test_only_a_recent_error_with_updates_waiting_counts_against_a_webhook():
    info = {"pending_update_count": 3, "last_error_date": time.time(), "last_error_message": "502"}
    assert webhook_failure(info) == "502"
    assert not webhook_failure(info | {"pending_update_count": 0})
    assert not webhook_failure(info | {"last_error_date": time.time() - 3600})
