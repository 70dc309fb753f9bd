"""`replay` gives what the running bot does."""

import json
import shutil

from tests.bot.features.importing.test_history import CHAT, group, saved
from tests.command_line import cli
from tests.examples import ADVERT, DOUBTFUL, HAM, INVITE, QUESTION, SPAM
from tests.scene import DAY, START, Scene

JOIN = None
ECHO = "Our team is looking for three more people this week"
# Seconds since the last one, the sender, and what they send
STORY = [
    (0, 1, QUESTION),
    (600, 2, DOUBTFUL),  # Perhaps an old member
    (600, 3, JOIN),
    (30, 3, DOUBTFUL),
    (600, 4, JOIN),
    (30, 4, HAM[0]),
    (600, 5, JOIN),
    (5, 5, INVITE),
    (600, 6, ADVERT),
    (60, 6, ADVERT),
    *((60, sender, each) for sender in (7, 8, 9) for each in (JOIN, ECHO)),
    (2 * DAY, 4, DOUBTFUL),  # No longer new
    (600, 3, SPAM[3]),
    (15 * DAY, 10, DOUBTFUL),  # By now, whoever is unknown is new.
]


def exported(story):
    date = START
    for number, (seconds, sender, sent) in enumerate(story, 1):
        date += seconds
        both = {"id": number, "date_unixtime": str(date)}
        if sent is JOIN:
            actor = {"actor": "Someone", "actor_id": f"user{sender}"}
            yield both | actor | {"type": "service", "action": "join_group_by_link", "text": ""}
        else:
            content = {"text": sent} if isinstance(sent, str) else sent
            yield (
                both | {"type": "message", "from": "Someone", "from_id": f"user{sender}"} | content
            )


def replayed(messages, *options):
    return json.loads(cli("replay", saved(group(list(messages))), "--json", *options).stdout)


def fates(report):
    return [(each["id"], each["action"]) for each in report["incidents"]]


async def test_it_agrees_with_the_running_bot(trained, tmp_path):
    report, numbers = replayed(exported(STORY)), {}
    async with Scene(shutil.copy(trained, tmp_path / "live.db")) as scene:
        for number, (seconds, sender, text) in enumerate(STORY, 1):
            await scene.wait(seconds)
            if text is JOIN:
                scene.group.join(scene.user("Someone", id=sender))
            else:
                message = await scene.say(scene.user("Someone", id=sender), text)
                numbers[message["message_id"]] = number
        live = scene.rows(
            """SELECT own.message, coalesce(parent.action, own.action) FROM incidents AS own
            LEFT JOIN incidents AS parent ON parent.id = own.parent ORDER BY own.message"""
        )
    assert fates(report) == [(numbers[message], action) for message, action in live]
    assert report["days"] == [
        {"date": date, "messages": total, "held": held, "flagged": flagged, "deleted": deleted}
        | {"muted": 0, "left": total - held - flagged - deleted}
        for date, total, held, flagged, deleted in [
            ("2027-01-15", 16, 5, 1, 2),
            ("2027-01-17", 2, 0, 1, 1),
            ("2027-02-01", 1, 1, 0, 0),
        ]
    ]
    said = cli("replay", "result.json").stdout
    assert "2027-01-15 held (score" in said and "and held 6 (31.58%)" in said
    assert ["2027-01-15", "16", "5", "1", "2", "0"] in map(str.split, said.splitlines())


async def test_a_served_group_keeps_its_settings_and_rules_but_not_its_past(scene, db_path):
    story = [(0, 3, JOIN), (30, 3, DOUBTFUL), (600, 4, "tulips"), (600, scene.admin["id"], ADVERT)]
    await scene.say(scene.user(id=3), QUESTION)
    await scene.command("/block tulips")
    await scene.wait(DAY + 600)
    await scene.choose("Watch only")
    before = list(scene.core.db.conn.iterdump())
    report = replayed(exported(story), "--chat", scene.group.id)
    assert fates(report) == [(2, "hold"), (3, "delete")]
    assert report["incidents"][1]["rule"] == "tulips"
    assert list(scene.core.db.conn.iterdump()) == before


def test_it_learns_the_groups_talk_by_the_messages_dates(trained):
    """Three regulars talk of a game in words that are doubtful at first."""
    remarks = [
        "Has anyone found the free sword on the new map?",
        "I think the bonus level is in the cave",
        "The horse was free in the last release",
        "Why does the bonus round crash on my laptop?",
        "Thanks, I know where the free map is",
        "The docs say the boss has a bonus stage",
        "Is the server still free for tomorrow?",
        "That patch removed the bonus from the shop",
        "I will be free after lunch for the review",
    ]
    talk = [(20, 1 + number % 3, text) for number, text in enumerate(remarks)]
    assert fates(replayed(exported([*talk, (60, 9, DOUBTFUL)]))) == [(10, "flag")]
    assert fates(replayed(exported([*talk, (3600, 9, DOUBTFUL)]))) == []


def test_an_album_is_no_flood(trained):
    album = [(0, 1, {"photo": "(File not included.)", "text": ""})] * 10
    flood = [(1, 2, f"line {number}") for number in range(10)]
    assert fates(replayed(exported([*album, *flood]))) == [(20, "mute")]


def test_a_location_is_replayed(trained):
    place = {"location_information": {"latitude": 51.5, "longitude": -0.1}}
    assert replayed(exported([(0, 1, place)]))["left"] == 1


def test_odd_ids_and_nameless_accounts_are_replayed(trained):
    join, first, second, third = exported([(0, 1, JOIN), *((700, 1, DOUBTFUL),) * 3])
    messages = [join | {"actor": None}, first | {"id": -999}, second | {"id": 2**70}, third]
    report = replayed(messages)
    assert (report["chat"], fates(report)) == (CHAT, [(-999, "hold"), (4, "hold")])
    assert report["skipped"] == {"with no content": 1, "that cannot be read": 1}


def test_an_empty_history_is_no_error(trained):
    assert (replayed([])["messages"], replayed([])["days"]) == (0, [])
