"""Checks recorded Bot API traffic against the machine-readable specification."""

import json
from functools import cache
from pathlib import Path

SPEC = Path(__file__).resolve().parents[3] / "shared" / "telegram" / "api.json"
OLDER_NAMES = {"thumb", "new_chat_member", "new_chat_participant"}  # The server still sends them.
SCALARS = {"Integer": (int,), "Float": (int, float), "String": (str,), "Boolean": (bool,)}


@cache
def load_spec():
    """Return the specification, or None when it is not beside the repository."""
    return json.loads(SPEC.read_text(encoding="utf-8")) if SPEC.exists() else None


def violations(spec, calls, *, updates=True):
    """List the departures from the specification in requests and successful replies.

    Pass `updates=False` to leave out getUpdates replies, which raw updates can fill with anything.
    """
    found = []
    for call in calls:
        method = spec["methods"].get(call.method)
        if method is None:
            found.append(f"{call.method}: unknown method")
            continue
        found += _check_fields(spec, method, call.params, call.method)
        if call.status == 200 and (updates or call.method != "getUpdates"):
            found += _check_any(spec, method["returns"], call.body["result"], f"{call.method}()")
    return found


def _check_fields(spec, shape, value, path):
    fields = {field["name"]: field for field in shape.get("fields", [])}
    found = [f"{path}.{name}: unknown" for name in value if name not in {*fields, *OLDER_NAMES}]
    for name, field in fields.items():
        if name in value:
            found += _check_any(spec, field["types"], value[name], f"{path}.{name}")
        elif field["required"]:
            found.append(f"{path}.{name}: missing")
    return found


def _check_any(spec, types, value, path):
    """Return nothing if one of the types fits, and otherwise the nearest miss."""
    # An album is declared as several array types, but its items may be mixed.
    items = [name.removeprefix("Array of ") for name in types if name.startswith("Array of ")]
    if items and isinstance(value, list):
        checks = (_check_any(spec, items, item, f"{path}[{i}]") for i, item in enumerate(value))
        return [problem for check in checks for problem in check]
    return min((_check(spec, name, value, path) for name in types), key=len)


def _check(spec, name, value, path):
    if type(value) in SCALARS.get(name, ()):
        return []
    shape = spec["types"].get(name, {})
    if shape.get("subtypes"):
        return _check_any(spec, _narrow(spec, shape["subtypes"], value), value, path)
    if shape and isinstance(value, dict):
        return _check_fields(spec, shape, value, path)
    return [f"{path}: expected {name}, got {value!r}"]


def _narrow(spec, subtypes, value):
    """Choose by the tag, whose value the specification gives only in its description."""
    tag = value.get("type", value.get("status")) if isinstance(value, dict) else None
    tagged = [
        name
        for name in subtypes
        for field in spec["types"].get(name, {}).get("fields", [])
        if field["name"] in ("type", "status")
        and field["description"].rstrip(".").endswith((f'always "{tag}"', f"must be {tag}"))
    ]
    return tagged or subtypes


def check(calls):
    """With no specification this checks nothing, which test_conformance reports as a skip."""
    if spec := load_spec():
        assert violations(spec, calls, updates=False) == []
