"""Snapshots to and from JSON. Kept apart because building the adapter is slow."""

from typing import Any

from pydantic import TypeAdapter

from babysit.github.values import Snapshot
from babysit.text import storable

_adapter = TypeAdapter(Snapshot)


def dump(snapshot: Snapshot) -> Any:
    cleaned = load(_storable(_adapter.dump_python(snapshot)))
    return _adapter.dump_python(cleaned, mode="json", exclude={"fingerprint"})


def load(data: Any) -> Snapshot:
    return _adapter.validate_python(data)


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    return storable(value) if isinstance(value, str) else value
