"""A poll with all the fields that Telegram sends."""

from tests.simulator import media


def poll(question, answers=("Yes", "No"), **fields):
    options = [{"text": answer} for answer in answers]
    return media.poll({"question": question, "options": options}, poll_id=1)["poll"] | fields
