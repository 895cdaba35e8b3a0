"""The structs of tabq.h, field for field."""

from __future__ import annotations

from ctypes import POINTER, Structure, c_bool, c_char, c_char_p, c_int, c_int64, c_size_t, c_void_p, sizeof
from typing import Any


def _fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


class Bytes(Structure):
    _fields_ = _fields(data=POINTER(c_char), size=c_size_t)


class BytesIn(Structure):
    """tabq_bytes as an argument: it keeps its bytes alive."""

    _fields_ = _fields(data=c_char_p, size=c_size_t)


class Attribute(Structure):
    _fields_ = _fields(tag=c_char_p, value=Bytes)


class AttributeIn(Structure):
    _fields_ = _fields(tag=c_char_p, value=BytesIn)


class Sized(Structure):
    _fields_ = _fields(size=c_size_t)

    def __init__(self, **values: object) -> None:
        super().__init__(size=sizeof(self), **values)


class List(Sized):
    _fields_ = _fields(count=c_size_t, at=POINTER(c_void_p))


class Options(Sized):
    _fields_ = _fields(
        state_dir=c_char_p, broker_program=c_char_p, spin=c_char_p, lock_timeout_ms=c_int64, must_exist=c_bool
    )


class NewItem(Sized):
    _fields_ = _fields(
        data=BytesIn, key=c_char_p, due_at=c_int64, attributes=POINTER(AttributeIn), attribute_count=c_size_t,
        front=c_bool, park=c_bool,
    )  # fmt: skip


class Loan(Sized):
    _fields_ = _fields(data=c_void_p, data_size=c_size_t)


class Item(Sized):
    _fields_ = _fields(
        id=c_int64, data=Bytes, state=c_char_p, outcome=c_char_p, revision=c_int64, attempts=c_int64,
        added_at=c_int64, due_at=c_int64, attributes=POINTER(Attribute), attribute_count=c_size_t,
        urgent=c_bool,
    )  # fmt: skip


class View(Sized):
    _fields_ = _fields(id=c_int64, data=c_void_p, data_size=c_size_t)


class Action(Sized):
    _fields_ = _fields(verb=c_char_p, tab=c_char_p, item=c_int64, revision=c_int64)


class Status(Sized):
    _fields_ = _fields(
        tab=c_char_p, revision=c_int64, changes=c_int64,
        hold=c_char_p, hold_since=c_int64, hold_age_ms=c_int64, reason=c_char_p, fix=c_char_p,
        notice=c_char_p, deadline=c_int64, recheck_ms=c_int64,
        items=c_int64, parked=c_int64, bytes=c_int64, current=c_int64, outcome=c_char_p,
        follow_up_at=c_int64, detail=Bytes,
        owner_pid=c_int64, agent=c_char_p, signal=c_char_p, screen=c_char_p,
        countdown_ms=c_int64, spacing_ms=c_int64, boot_grace_ms=c_int64, confirm_timeout_ms=c_int64,
        settle_ms=c_int64, guard_expiry_ms=c_int64,
        paused=c_bool, needs_person=c_bool, started=c_bool, checking=c_bool,
        severity=c_char_p, ends_at=c_int64, excerpt=c_char_p, undoable=c_int64,
        actions=POINTER(POINTER(Action)), action_count=c_size_t,
    )  # fmt: skip


class Turn(Sized):
    _fields_ = _fields(
        id=c_int64, data=Bytes, outcome=c_char_p, started_at=c_int64, ended_at=c_int64, detail=Bytes,
        attributes=POINTER(Attribute), attribute_count=c_size_t,
    )  # fmt: skip


class Watch(Sized):
    _fields_ = _fields(fd=c_int)


class Setting(Sized):
    _fields_ = _fields(name=c_char_p, value=c_char_p, help=c_char_p, is_default=c_bool)


class Repeat(Sized):
    _fields_ = _fields(id=c_int64, period_ms=c_int64, text=BytesIn, next_at=c_int64, compact=c_bool)


RUNS_CONDITIONS, SHELL = 1, 2


class OwnOptions(Sized):
    _fields_ = _fields(
        agent=c_char_p, defaults=POINTER(AttributeIn), default_count=c_size_t, authority=c_char_p,
        screen=c_char_p, clear_command=c_char_p, compact_command=c_char_p, runs_checks=c_bool, flags=c_int64,
    )  # fmt: skip


class NextOptions(Sized):
    _fields_ = _fields(expect=c_int64, stepwise=c_bool)


class NextResult(Sized):
    _fields_ = _fields(
        item=c_void_p, text=Bytes, step=c_char_p, hold=c_char_p, recheck_ms=c_int64, candidate=c_int64,
        begins=c_bool,
    )  # fmt: skip


class Dependent(Sized):
    _fields_ = _fields(id=c_int64, after=c_char_p, failure=c_char_p)


class Broker(Sized):
    _fields_ = _fields(pid=c_int64, version=c_char_p, state_dir=c_char_p, runtime_dir=c_char_p, tabs=c_int64)
