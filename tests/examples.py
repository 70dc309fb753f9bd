"""A small model-written training set, and messages with a known verdict under it."""

import json
import sqlite3
from contextlib import closing

SPAM = [
    "Earn 450 USD for two hours a day at home. Details? Just write now to me",
    "Easy money from home! Earn 900 USD a week, write to me",
    "Crypto profit guaranteed, earn USD every day, write now",
    "Free crypto bonus! Claim your profit now, easy money",
    "Work from home and earn 300 USD a day, guaranteed profit",
    "Claim a free bonus today and earn easy money from home",
    "Write to me now to earn crypto profit every day",
    "Guaranteed income: 700 USD a day, claim your free bonus",
]
HAM = [
    "The nightly build fails on my laptop, does anyone know why?",
    "I think the tests are flaky on the new runner",
    "Thanks, that fixed the build for me",
    "Is the meeting still on for tomorrow?",
    "The docs say the flag was removed in the last release",
    "Has anyone tried the new release on a Mac?",
    "I will review the patch after lunch",
    "Good morning everyone, the server is back up",
    "Why does the installer ask for a password?",
    "That was my mistake, I know what went wrong",
]
ADVERT = "Earn 800 USD a day from home, easy money, guaranteed crypto profit, write to me now"
DOUBTFUL = "free bonus today"
ALSO_DOUBTFUL = "free crypto today"
VERY_DOUBTFUL = "claim your free bonus"  # Even from a name that good messages have borne
INVITE = "t.me/+AbCdEfGh"  # Strong, from a newcomer
QUESTION = "Does anyone know why the installer fails on the new runner?"
UNSEEN_ADVERT = "Cheap followers and likes for the channel, order at @boost_example_shop"
LABELLED = [("spam", text) for text in SPAM] + [("ham", text) for text in HAM]


def write_jsonl(path, labelled=LABELLED):
    lines = [json.dumps({"label": label, "text": text}) + "\n" for label, text in labelled]
    path.write_text("".join(lines), encoding="utf-8")
    return path


COUNTS = """SELECT name, scopes.spam, scopes.ham, token, counts.spam, counts.ham, spam_uses,
    ham_uses FROM scopes LEFT JOIN counts USING (edition)
    WHERE scopes.spam OR scopes.ham OR token IS NOT NULL ORDER BY name, token"""


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql).fetchall()


def stored_counts(path):
    return query(path, COUNTS)
