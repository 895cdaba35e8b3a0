"""Checks, parses and formats text that people type. Bad text raises Invalid, which says why."""

from __future__ import annotations

from ctypes import byref, c_int64
from datetime import datetime

from . import _decode
from ._convert import Data, c_string, ms_to_time, sized, time_to_ms, to_ms
from ._native import call, fetch, flag


def clean_prompt(text: Data) -> str:
    """Drops a leading BOM, turns CRLF and CR into LF and trims blank ends. Then as check_prompt()."""
    return fetch(_decode.text, "clean_prompt", *sized(text))


def check_prompt(text: Data) -> None:
    """Refuses invalid UTF-8, control characters but tab and LF, blank text, and more than 1 MiB."""
    call("check_prompt", *sized(text))


def looks_like_command(text: Data) -> bool:
    """Whether the text opens with a slash command such as `/model`, and not with a path."""
    return bool(call("looks_like_command", *sized(text)))


def printable(data: Data, keep_lines: bool = False) -> str:
    """Escapes whatever a terminal would interpret. With `keep_lines`, tab and LF stay as they are."""
    return fetch(_decode.text, "printable", *sized(data), flag(keep_lines))


def check_name(name: str) -> None:
    """Refuses a tab name that is blank, too long or contains a control character."""
    call("check_name", c_string(name))


def check_setting(name: str, value: str) -> str:
    """Refuses an unknown setting or a bad value. Returns the value as Tab.setting() would."""
    return fetch(_decode.text, "check_setting", c_string(name), c_string(value))


def _parse(verb: str, text: str) -> int:
    ms = c_int64()
    call(verb, c_string(text), byref(ms))
    return ms.value


def parse_duration(text: str) -> float:
    """Reads `250ms`, `4.5s`, `2h`, `1h30m` or `0`, as seconds."""
    return _parse("parse_duration", text) / 1000


def format_duration(seconds: float) -> str:
    return fetch(_decode.text, "format_duration", to_ms(seconds))


def parse_time(text: str) -> datetime:
    """Reads RFC 3339, or a time of day such as `23:30`: its next occurrence, in the local time zone."""
    return ms_to_time(_parse("parse_time", text))


def format_time(time: datetime) -> str:
    """RFC 3339 in UTC, with milliseconds."""
    return fetch(_decode.text, "format_time", time_to_ms(time))
