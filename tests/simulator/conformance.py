"""Checks recorded traffic against aiogram's models, an independent description of the Bot API."""

import os
from datetime import datetime
from functools import cache

from pydantic import BaseModel, TypeAdapter, ValidationError

# The server still sends them.
OLDER_NAMES = {"thumb", "new_chat_member", "new_chat_participant"}
# What a model may make of a whole number
WIDER_TYPES = (float, datetime)


def check(calls):
    """Only within a test: benchmarks play scenes too, and must not spend their time on this."""
    if "PYTEST_CURRENT_TEST" in os.environ:
        found = violations(calls)
        assert not found, "\n".join(dict.fromkeys(found))


def violations(calls):
    """List the departures from the Bot API in requests, answers and updates."""
    found = []
    for call in calls:
        if call.method not in _methods():
            found.append(f"{call.method}: unknown method")
            continue
        method = _methods()[call.method]
        found += _validate(method, call.params, call.method)
        found += _validate_answer(method, call)
    return found


@cache
def _methods():
    from aiogram import methods  # It takes seconds to import.

    classes = (getattr(methods, name) for name in methods.__all__)
    return {
        method.__api_method__: method
        for method in classes
        if methods.TelegramMethod in method.__mro__[1:]
    }


def _validate_answer(method, call):
    from aiogram.methods import Response

    path = f"{call.method}()"
    if call.status != 200:
        return _validate(Response, call.body, path)
    result = call.body["result"]
    if call.method == "getUpdates":
        result = [update for update in result if update["update_id"] not in call.raw_updates]
    return _validate(method.__returning__, result, path)


@cache
def _adapter(shape):
    return TypeAdapter(shape)


def _validate(shape, value, path):
    try:
        parsed = _adapter(shape).validate_python(value)
    except ValidationError as error:
        return [
            ".".join(map(str, (path, *each["loc"]))) + f": {each['msg']}" for each in error.errors()
        ]
    return list(_liberties(value, parsed, path))


def _liberties(value, parsed, path):
    """What the models let pass: they keep unknown fields, and convert values of the wrong type."""
    if isinstance(parsed, BaseModel):
        fields = _fields(type(parsed))
        for key in value:
            if key in fields:
                yield from _liberties(value[key], getattr(parsed, fields[key]), f"{path}.{key}")
            elif key not in OLDER_NAMES:
                yield f"{path}.{key}: unknown field"
    elif isinstance(parsed, list):
        for index, (item, parsed_item) in enumerate(zip(value, parsed, strict=True)):
            yield from _liberties(item, parsed_item, f"{path}.{index}")
    else:
        is_widened = type(value) is int and isinstance(parsed, WIDER_TYPES)
        if value is None or not (type(value) is type(parsed) or is_widened):
            yield f"{path}: wrong type: {value!r}"


@cache
def _fields(model):
    """Attributes by their name on the wire, without those that the Bot API has dropped."""
    return {
        field.alias or name: name
        for name, field in model.model_fields.items()
        if not (field.json_schema_extra or {}).get("deprecated")
    }
