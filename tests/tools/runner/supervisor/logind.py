"""Stands in for logind on the bus at the given address. Prints a line as each inhibitor is taken and ends.

It calls libdbus, which dbus-daemon comes with, because PyQt cannot send a descriptor.
"""

import os
import sys
import threading
from ctypes import CDLL, byref, c_char_p, c_int, c_void_p

dbus = CDLL("libdbus-1.so.3")


def make(function, *args):
    """Calls a function that returns a pointer."""
    function.restype = c_void_p
    return c_void_p(function(*args))


def until_released(fd):
    os.read(fd, 1)
    print("released", flush=True)


def inhibit(call):
    words = [c_char_p() for _ in ("what", "who", "why", "mode")]
    assert dbus.dbus_message_get_args(
        call, None, *(part for word in words for part in (ord("s"), byref(word))), 0
    )
    print(b"|".join(word.value for word in words).decode(), flush=True)
    ours, theirs = os.pipe()
    threading.Thread(target=until_released, args=[ours], daemon=True).start()
    reply = make(dbus.dbus_message_new_method_return, call)
    assert dbus.dbus_message_append_args(reply, ord("h"), byref(c_int(theirs)), 0)
    assert dbus.dbus_connection_send(bus, reply, None)
    dbus.dbus_connection_flush(bus)
    dbus.dbus_message_unref(reply)
    os.close(theirs)


bus = make(dbus.dbus_connection_open, sys.argv[1].encode(), None)
assert dbus.dbus_bus_register(bus, None)
assert dbus.dbus_bus_request_name(bus, b"org.freedesktop.login1", 0, None) == 1
print("ready", flush=True)
while dbus.dbus_connection_read_write(bus, -1):
    while message := make(dbus.dbus_connection_pop_message, bus):
        if dbus.dbus_message_is_method_call(message, b"org.freedesktop.login1.Manager", b"Inhibit"):
            inhibit(message)
