"""Copying the library's structs, given by address, into records."""

from __future__ import annotations

import ctypes
import struct
from datetime import datetime
from functools import lru_cache
from typing import Any

from . import _structs
from ._convert import ms_to_time
from ._records import Action, BrokerInfo, Dependent, Item, Next, Repeat, Setting, Status, Timings, Turn


def _str(raw: bytes) -> str:
    """What is not UTF-8 comes back the same when it is passed in again."""
    return raw.decode(errors="surrogateescape")


def _bytes(found: _structs.Bytes) -> bytes:
    data: bytes = found.data[: found.size]
    return data


def _prose(found: _structs.Bytes) -> str:
    return _bytes(found).decode(errors="replace")


def _name(raw: bytes | None) -> str | None:
    return None if raw is None else raw.decode()


def _time(ms: int) -> datetime | None:
    return ms_to_time(ms) if ms else None


def _recheck(ms: int) -> float | None:
    return None if ms < 0 else ms / 1000


def _pair(found: _structs.Attribute) -> tuple[str, str]:
    return _str(found.tag), _str(_bytes(found.value))


def _attributes(found: _structs.Item | _structs.Turn) -> dict[str, str]:
    return dict(map(_pair, found.attributes[: found.attribute_count]))


def c_string(address: int) -> str:
    return _str(ctypes.string_at(address))


def text(address: int) -> str:
    return _str(_bytes(_structs.Bytes.from_address(address)))


def attribute(address: int) -> tuple[str, str]:
    return _pair(_structs.Attribute.from_address(address))


# One unpack reads an item several times as fast as ctypes reads its fields.
_unpack_item = struct.Struct("NqPNPPqqqqPN?").unpack_from
_static_name = lru_cache(maxsize=None)(c_string)
_second = lru_cache(maxsize=16)(ms_to_time)


def item_from(found: _structs.Item, data: Any) -> Item:
    """`data` is `found.data.data`, which follows the struct when the library overwrites that."""
    _, id, _, size, state, outcome, revision, attempts, added, due, _, tags, urgent = _unpack_item(found)
    return Item(
        id,
        data[:size],
        _static_name(state),
        _static_name(outcome) if outcome else None,
        revision,
        attempts,
        urgent,
        _second(added),
        ms_to_time(due) if due else None,
        _attributes(found) if tags else {},
    )


def item(address: int) -> Item:
    found = _structs.Item.from_address(address)
    return item_from(found, found.data.data)


def turn(address: int) -> Turn:
    s = _structs.Turn.from_address(address)
    started, ended = ms_to_time(s.started_at), ms_to_time(s.ended_at)
    return Turn(s.id, _bytes(s.data), _str(s.outcome), started, ended, _prose(s.detail), _attributes(s))


def _action(found: _structs.Action) -> Action:
    return Action(_str(found.verb), _str(found.tab), found.item or None, found.revision or None)


def status(address: int) -> Status:
    s = _structs.Status.from_address(address)
    return Status(
        tab=_str(s.tab),
        revision=s.revision,
        changes=s.changes,
        paused=s.paused,
        hold=_name(s.hold),
        hold_since=_time(s.hold_since),
        hold_age=s.hold_age_ms / 1000,
        reason=_str(s.reason),
        fix=_str(s.fix),
        notice=_str(s.notice),
        deadline=_time(s.deadline),
        recheck=_recheck(s.recheck_ms),
        needs_person=s.needs_person,
        items=s.items,
        parked=s.parked,
        bytes=s.bytes,
        current=s.current or None,
        outcome=_name(s.outcome),
        detail=_prose(s.detail),
        started=s.started,
        checking=s.checking,
        follow_up_at=_time(s.follow_up_at),
        owner_pid=s.owner_pid or None,
        agent=_str(s.agent),
        signal=_name(s.signal),
        screen=_str(s.screen),
        timings=Timings(*(getattr(s, f"{name}_ms") / 1000 for name in Timings.__annotations__)),
        severity=_str(s.severity),
        ends_at=_time(s.ends_at),
        excerpt=_str(s.excerpt),
        undoable=s.undoable,
        actions=[_action(each.contents) for each in s.actions[: s.action_count]],
    )


def next_result(address: int) -> Next:
    s = _structs.NextResult.from_address(address)
    taken = item(s.item) if s.item else None
    typed = _str(_bytes(s.text))
    return Next(
        taken, typed, _str(s.step), s.begins, _name(s.hold), _recheck(s.recheck_ms), s.candidate or None
    )


def setting(address: int) -> Setting:
    s = _structs.Setting.from_address(address)
    return Setting(_str(s.name), _str(s.value), s.is_default, _str(s.help))


def repeat(address: int) -> Repeat:
    s = _structs.Repeat.from_address(address)
    return Repeat(s.id, s.period_ms / 1000, _str(s.text.data), s.compact, ms_to_time(s.next_at))


def dependent(address: int) -> Dependent:
    s = _structs.Dependent.from_address(address)
    return Dependent(s.id, _str(s.after), _str(s.failure))


def broker(address: int) -> BrokerInfo:
    s = _structs.Broker.from_address(address)
    return BrokerInfo(s.pid, _str(s.version), _str(s.state_dir), _str(s.runtime_dir), s.tabs)
