from pathlib import Path

import pytest

from chatsieve.runtime import wiring
from chatsieve.wording.command_words import COMMANDS
from tests.examples import ADVERT, DOUBTFUL, HAM, QUESTION, UNSEEN_ADVERT, stored_counts
from tests.open_bot import open_to_anyone
from tests.scene import labels_on, start_command, words
from tests.simulator.rights import DEFAULT_RIGHTS


async def test_spam_sweeps_and_undo_brings_it_all_back(scene, db_path):
    before = stored_counts(db_path)
    warm_up = await scene.say(scene.member, HAM[1])
    copy = await scene.say(scene.user(), f"Hello! {UNSEEN_ADVERT}")
    kept = [await scene.say(scene.admin, UNSEEN_ADVERT), await scene.say(scene.user(), QUESTION)]
    await scene.command("/spam", reply_to=await scene.say(scene.member, UNSEEN_ADVERT))
    assert list(scene.group.messages.values()) == kept
    assert scene.group.status(scene.member) == "kicked"
    assert len(scene.cards) == 2  # The copy was someone else's.
    await scene.command("/undo")
    reposted = "\n".join(map(words, scene.group.from_bot))
    assert warm_up["text"] in reposted
    assert copy["text"] in reposted
    assert reposted.count(UNSEEN_ADVERT) == 2
    assert scene.group.status(scene.member) == "left"
    assert stored_counts(db_path) == before


async def test_a_second_message_of_a_banned_sender_can_be_taught(scene):
    first, second = await scene.say(scene.member, QUESTION), await scene.say(scene.member, HAM[1])
    scene.group.post(scene.admin, "/spam", reply_to=first)
    await scene.command("/spam", reply_to=second)
    assert not scene.group.messages
    assert len(scene.labels()) == 2


async def test_a_failed_step_is_named_and_retried_without_a_second_label(scene):
    missed = await scene.say(scene.member, UNSEEN_ADVERT)
    scene.group.promote(scene.telegram.bot, ["can_restrict_members"])
    await scene.command("/spam", reply_to=missed)
    assert scene.reposts("could not delete")
    assert scene.group.status(scene.member) == "kicked"
    scene.group.promote(scene.telegram.bot)
    await scene.command("/spam", reply_to=missed)
    assert not scene.group.has(missed)
    assert len(scene.labels()) == len(scene.cards) == 1
    assert "could not" not in words(scene.cards[0])


async def test_a_failed_ban_is_named(scene):
    scene.group.promote(scene.telegram.bot, ["can_delete_messages"])
    missed = await scene.say(scene.member, UNSEEN_ADVERT)
    await scene.command("/spam", reply_to=missed)
    assert not scene.group.has(missed)
    assert "could not ban the sender: I lack the right" in scene.said


async def test_the_last_label_wins(scene):
    message = await scene.say(scene.member, UNSEEN_ADVERT)
    await scene.command("/ham", reply_to=message)
    await scene.command("/spam", reply_to=message)
    assert scene.labels() == [("spam", UNSEEN_ADVERT)]
    await scene.command("/undo")
    assert scene.labels() == [("ham", UNSEEN_ADVERT)]


async def test_spam_refuses_admins_and_the_bot(scene):
    await scene.command("/spam", reply_to=await scene.say(scene.group.info, QUESTION))
    assert "admin's message" in scene.said
    await scene.command("/spam", reply_to=scene.group.from_bot[-1])
    assert "my own" in scene.said
    assert not scene.labels()


async def test_ban_teaches_nothing(scene):
    original = await scene.say(scene.user(), QUESTION)
    copy = await scene.say(scene.member, QUESTION)
    await scene.command("/ban", reply_to=copy)
    assert (scene.group.has(original), scene.group.has(copy)) == (True, False)
    assert scene.group.status(scene.member) == "kicked"
    assert not scene.labels()


@pytest.mark.parametrize("anonymous", [False, True])
@pytest.mark.parametrize("lacking", sorted(DEFAULT_RIGHTS))
async def test_an_admins_own_rights_count(scene, lacking, anonymous):
    helper = scene.user()
    scene.group.promote(helper, DEFAULT_RIGHTS - {lacking} | {"is_anonymous"})
    missed = await scene.say(scene.member, UNSEEN_ADVERT)
    await scene.command("/spam", reply_to=missed, by=scene.group.info if anonymous else helper)
    assert bool(scene.labels()) == (lacking == "can_restrict_members")
    assert scene.group.status(scene.member) == "member"
    assert "right to" in scene.said


async def test_members_commands_do_nothing_and_get_no_answer(scene):
    message = await scene.say(scene.user(), QUESTION)
    for name in wiring.COMMANDS - {"report", "spam", "help"}:
        await scene.command(f"/{name} build", reply_to=message, by=scene.member)
        await scene.wait(10)  # All at once would be a flood.
    assert scene.group.has(message)
    assert not (scene.group.from_bot or scene.cards or scene.labels())
    assert not scene.rows("SELECT * FROM history")


async def test_an_edited_or_forwarded_command_is_not_obeyed(scene):
    message = await scene.say(scene.member, QUESTION)
    scene.group.edit(await scene.command("Hm", reply_to=message), "/spam")
    origin = {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}
    await scene.say(scene.admin, "/spam", reply_to=message, forward_origin=origin)
    assert scene.group.has(message)


async def test_undo_leaves_another_admins_later_decision(scene):
    second = scene.user()
    scene.group.promote(second)
    await scene.command("/spam", reply_to=await scene.say(scene.member, QUESTION))
    await scene.command("/undo", by=second)
    assert "nothing to undo" in scene.said
    await scene.press(scene.cards[0], "Not spam", by=second)
    await scene.command("/undo")
    assert scene.labels() == [("ham", QUESTION)]


async def test_undo_takes_back_choices_newest_first(scene):
    await scene.command("/trust", reply_to=await scene.say(scene.member, QUESTION))
    await scene.command("/block tulips")
    await scene.choose("Watch only")
    await scene.say(scene.admin, "/undo", chat=scene.private)
    assert not scene.group.has(await scene.say(scene.user(), "tulips"))
    await scene.command("/undo")
    assert scene.group.has(await scene.say(scene.user(), "tulips"))
    await scene.command("/undo")
    assert not scene.group.has(await scene.say(scene.member, ADVERT))


async def test_why_tells_admins_alone_and_changes_nothing(scene):
    message = await scene.say(scene.member, QUESTION)
    state = "SELECT (SELECT count(*) FROM members), (SELECT sum(waiting) FROM messages)"
    before = scene.rows(state)
    await scene.command("/why", reply_to=message)
    assert "good message" in words(scene.cards[0])
    assert not (scene.group.from_bot or scene.labels())
    assert scene.rows(state) == before

    shy = scene.user()
    scene.group.promote(shy)
    await scene.command("/why", reply_to=message, by=shy)
    assert "score" not in scene.said
    private = scene.telegram.private(shy)
    await scene.say(shy, start_command(scene.group.from_bot[-1]), chat=private)
    assert "Spam score" in words(private.from_bot[-1])


async def test_stats_set_mistakes_beside_the_budget(scene):
    for text in HAM:
        await scene.say(scene.member, text)
    await scene.say(scene.user(), DOUBTFUL)
    for _ in range(3):
        await scene.say(scene.user(), ADVERT)
    await scene.press(scene.cards[-1], "Not spam")
    await scene.command("/spam", reply_to=await scene.say(scene.user(), UNSEEN_ADVERT))
    await scene.choose("Careful")
    lines = (await scene.stats()).splitlines()
    assert {"Spam stopped: 2", "Flagged: 1 (1 waiting for you)", "Missed spam: 1"} <= set(lines)
    assert lines[-1] == "Wrong deletions: 1 in 12 good messages. I aim for at most 1 in 10,000."


async def test_answers_in_the_group_clear_themselves(scene):
    await scene.command("/undo")
    assert scene.group.from_bot
    await scene.wait(400)
    assert not scene.group.from_bot


async def test_strictness_takes_effect_at_once_and_only_for_admins(scene):
    await scene.press(await scene.settings(), "Strictness: Normal")
    menu = scene.private.from_bot[-1]
    await scene.press(menu, "Careful", by=scene.member)
    await scene.say(scene.user(), DOUBTFUL)
    await scene.press(menu, "Careful")
    await scene.say(scene.user(), DOUBTFUL)
    assert len(scene.cards) == 1
    assert "Strictness: Careful" in labels_on(scene.private.standing[menu["message_id"]])


@open_to_anyone
async def test_lessons_are_shared_only_while_one_person_runs_both_groups(scene):
    other = scene.telegram.group("Other", scene.user())
    other.promote(scene.admin)
    await scene.command("/spam", reply_to=await scene.say(scene.member, UNSEEN_ADVERT))
    assert other.has(await scene.say(scene.user(), UNSEEN_ADVERT, chat=other))
    await scene.link("Other", depth="Lessons alone")
    assert not other.has(await scene.say(scene.user(), UNSEEN_ADVERT, chat=other))
    other.demote(scene.admin)
    assert other.has(await scene.say(scene.user(), UNSEEN_ADVERT, chat=other))


@pytest.mark.parametrize(
    ("rule", "text", "blocked"),
    [
        ("Rare tulips", "We sell RARE\ntulips!", True),
        ("Rare tulips", "rаrе tu\u200blíps", True),
        ("Rare tulips", "r a r e  t u l i p s", True),
        ("art", "Let us start", False),
        ("加微信", "请加微信联系", True),
        ("https://www.shop.example/", "See https://a.shop.example/page", True),
        ("shop.example", "See shop.example.", True),
        ("shop.example", "See myshop.example and shop.example.org", False),
        ("(.*)+ x", "Anything", False),
    ],
)
async def test_block_matches_after_normalising(scene, rule, text, blocked):
    command = await scene.command(f"/block {rule}")
    assert not scene.group.has(command)
    assert rule not in scene.said
    assert scene.group.has(await scene.say(scene.member, text)) != blocked


async def test_allow_is_no_free_pass(scene):
    await scene.command("/block t.me")
    await scene.command("/allow t.me/ourclub")
    await scene.command("/allow Free Bonus")
    for text in ("Join https://t.me/ourclub/5", DOUBTFUL):
        await scene.say(scene.member, text)
    assert not scene.cards
    for text in ("t.me/ourclub2", "t.me/0urclub", f"{ADVERT} free bonus t.me/ourclub"):
        assert not scene.group.has(await scene.say(scene.user(), text))


async def test_phrases_are_listed_in_private_and_removed_by_a_tap(scene):
    await scene.command("/block tulips")
    await scene.command("/block")
    await scene.press(scene.private.from_bot[-1], "tulips")
    assert scene.group.has(await scene.say(scene.member, "tulips"))


async def test_reports_raise_a_few_cards_and_nothing_else(scene):
    posted = [await scene.say(scene.user(), text) for text in HAM]
    for _ in range(5):
        await scene.command("/report", reply_to=posted[0], by=scene.user("Reporter"))
    for message in posted[1:]:
        await scene.command("/report", reply_to=message, by=scene.member)
    await scene.wait(200)
    assert list(scene.group.messages.values()) == posted
    assert len(scene.cards) == 1 + 3
    assert "Reported by Reporter (id " in words(scene.cards[0])
    assert not scene.labels()


async def test_help_guides_and_cannot_flood_a_group(scene):
    guide = words(await scene.open_bot(scene.admin, "/help"))
    assert all(f"/{name} " in guide for name in COMMANDS)
    for _ in range(5):
        await scene.command("/help", by=scene.member)
        await scene.command("/report", by=scene.member)
    assert len(scene.group.from_bot) == 1


def test_every_chat_command_is_documented():
    manual = (Path(__file__).parents[3] / "docs/moderation.md").read_text(encoding="utf-8")
    assert [name for name in wiring.COMMANDS if f"`/{name}`" not in manual] == []
