"""A poll with all the fields that Telegram sends."""

from chatsieve.sandbox import content


def poll(question, answers=("Yes", "No"), **fields):
    options = [{"text": answer} for answer in answers]
    return content.poll({"question": question, "options": options}, poll_id=1)["poll"] | fields
