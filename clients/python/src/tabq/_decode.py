"""Copies the library's C structs, given by address, into Python values."""

from __future__ import annotations

import ctypes
import struct
from ctypes import c_bool, c_char_p, c_int64, c_size_t, c_void_p
from functools import cache, lru_cache
from typing import Any, Callable, TypeVar

from . import _records, _structs
from ._convert import ms_to_time
from ._native import each, fetch
from ._records import Item

T = TypeVar("T")


def _str(raw: bytes) -> str:
    """Bytes that are not UTF-8 become surrogates, which to_bytes() turns back into the same bytes."""
    return raw.decode(errors="surrogateescape")


def c_string(address: int) -> str:
    return _str(ctypes.string_at(address))


def _bytes(address: int) -> bytes:
    found = _structs.Bytes.from_address(address)
    data: bytes = found.data[: found.size]
    return data


def text(address: int) -> str:
    return _str(_bytes(address))


def attribute(address: int) -> tuple[str, str]:
    return _str(_structs.Attribute.from_address(address).tag), text(address + _structs.Attribute.value.offset)


def _attributes(first: int, count: int) -> dict[str, str]:
    return dict(attribute(first + index * ctypes.sizeof(_structs.Attribute)) for index in range(count))


# pop() and claim() do not use the table of fields: one unpack of a tabq_item is several times as fast.
_unpack_item = struct.Struct("NqPNPPqqqqPN?").unpack_from
_static_name = cache(c_string)
_recent_time = lru_cache(maxsize=16)(ms_to_time)


def item_from(found: _structs.Item, data: Any) -> Item:
    """`data` is `found.data.data`. A caller may keep it, as ctypes reads that pointer anew at each use."""
    _, id, _, size, state, outcome, revision, attempts, added, due, tags, count, urgent = _unpack_item(found)
    return Item(
        id,
        data[:size],
        _static_name(state),
        _static_name(outcome) if outcome else None,
        revision,
        attempts,
        urgent,
        _recent_time(added),
        ms_to_time(due) if due else None,
        _attributes(tags, count) if count else {},
    )


def item(address: int) -> Item:
    found = _structs.Item.from_address(address)
    return item_from(found, found.data.data)


def _array(address: int) -> tuple[int, int]:
    """Reads a pointer and the count that follows it."""
    first, count = (c_size_t * 2).from_address(address)
    return first, count


def _pointers(address: int) -> list[int]:
    first, count = _array(address)
    return list((c_size_t * count).from_address(first))


def _field_reader(field: _structs.Field) -> Callable[[int], object]:
    """Returns a function that reads this field from the struct at an address."""
    kind, offset = field.type.decode(), field.offset

    def scalar(c_type: Any, convert: Callable[[Any], object], none: object) -> Callable[[int], object]:
        optional = field.optional

        def read(address: int) -> object:
            value = c_type.from_address(address + offset).value
            return None if optional and value == none else convert(value)

        return read

    if field.record:
        nested = record(getattr(_records, field.record.decode()))
        if kind == "records":
            return lambda address: list(map(nested, _pointers(address + offset)))
        return nested if kind == "group" else scalar(c_void_p, nested, None)
    if field.name == b"detail":  # Meant for display, so it gets U+FFFD and not surrogates.
        return lambda address: _bytes(address + offset).decode(errors="replace")
    readers: dict[str, Callable[[int], object]] = {
        "bool": scalar(c_bool, bool, False),
        "int": scalar(c_int64, int, 0),
        "duration": scalar(c_int64, lambda ms: ms / 1000, -1),
        "time": scalar(c_int64, ms_to_time, 0),
        "name": scalar(c_char_p, _str, None),
        "string": scalar(c_char_p, _str, None),
        "text": lambda address: text(address + offset),
        "data": lambda address: _bytes(address + offset),
        "attributes": lambda address: _attributes(*_array(address + offset)),
    }
    return readers[kind]


_record_readers: dict[type, Callable[[int], Any]] = {Item: item}


def record(cls: type[T]) -> Callable[[int], T]:
    """Returns a function that reads a class of _records.py, by the library's table of its fields."""
    if cls not in _record_readers:

        def reader_of(address: int) -> tuple[str, Callable[[int], object]] | None:
            field = _structs.Field.from_address(address)
            name = field.name.decode()
            # A later libtabq may have fields that the class lacks.
            return (name, _field_reader(field)) if name in cls.__annotations__ else None

        readers = list(filter(None, fetch(each(reader_of), "list_fields", cls.__name__.encode())))
        _record_readers[cls] = lambda address: cls(**{name: read(address) for name, read in readers})
    return _record_readers[cls]
