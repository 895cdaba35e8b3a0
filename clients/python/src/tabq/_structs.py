"""The structs of tabq.h that Python passes in, or that have no table of fields."""

from __future__ import annotations

from ctypes import POINTER, Structure, c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p, sizeof
from typing import Any


def _fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


class Bytes(Structure):
    """tabq_bytes as an argument. With c_char_p, ctypes keeps the Python bytes alive."""

    _fields_ = _fields(data=c_char_p, size=c_size_t)


class Attribute(Structure):
    _fields_ = _fields(tag=c_char_p, value=Bytes)


class Sized(Structure):
    _fields_ = _fields(size=c_size_t)

    def __init__(self, **values: object) -> None:
        super().__init__(size=sizeof(self), **values)


class Options(Sized):
    _fields_ = _fields(
        state_dir=c_char_p, broker_program=c_char_p, spin=c_char_p, lock_timeout_ms=c_int64, must_exist=c_bool
    )


class NewItem(Sized):
    _fields_ = _fields(
        data=Bytes, key=c_char_p, due_at=c_int64, attributes=POINTER(Attribute), attribute_count=c_size_t,
        front=c_bool, park=c_bool,
    )  # fmt: skip


class Loan(Sized):
    _fields_ = _fields(data=c_void_p, data_size=c_size_t)


class View(Sized):
    _fields_ = _fields(id=c_int64, data=c_void_p, data_size=c_size_t)


class Action(Sized):
    _fields_ = _fields(verb=c_char_p, tab=c_char_p, item=c_int64, revision=c_int64)


class Watch(Sized):
    _fields_ = _fields(fd=c_int)


class Repeat(Sized):
    _fields_ = _fields(id=c_int64, period_ms=c_int64, text=Bytes, next_at=c_int64, compact=c_bool)


RUNS_CONDITIONS, SHELL = 1, 2


class OwnOptions(Sized):
    _fields_ = _fields(
        agent=c_char_p, defaults=POINTER(Attribute), default_count=c_size_t, authority=c_char_p,
        screen=c_char_p, clear_command=c_char_p, compact_command=c_char_p, runs_checks=c_bool, flags=c_int64,
    )  # fmt: skip


class NextOptions(Sized):
    _fields_ = _fields(expect=c_int64, stepwise=c_bool)


class Field(Sized):
    _fields_ = _fields(
        name=c_char_p, help=c_char_p, json=c_char_p, offset=c_int64, type=c_char_p, record=c_char_p,
        optional=c_bool,
    )  # fmt: skip
