"""deny.py CALL COMMAND… runs the command with that system call denied, as a sandbox does."""

import ctypes
import errno
import os
import platform
import struct
import sys

NUMBERS = {
    "x86_64": {"socket": 41, "connect": 42, "get_robust_list": 274},
    "aarch64": {"socket": 198, "connect": 203, "get_robust_list": 100},
}
UNAVAILABLE = 77

LOAD_NUMBER, SKIP_UNLESS_EQUAL, RETURN = 0x20, 0x15, 0x06
FAIL, ALLOW = 0x0005_0000, 0x7FFF_0000
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 22, 38, 2


def deny(number):
    rules = [
        (LOAD_NUMBER, 0, 0, 0),
        (SKIP_UNLESS_EQUAL, 0, 1, number),
        (RETURN, 0, 0, FAIL | errno.EPERM),
        (RETURN, 0, 0, ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    program = struct.pack("HP", len(rules), ctypes.addressof(code))
    prctl = ctypes.CDLL(None).prctl
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program) == 0


if __name__ == "__main__":
    if platform.machine() not in NUMBERS or not deny(NUMBERS[platform.machine()][sys.argv[1]]):
        sys.exit(UNAVAILABLE)
    os.execv(sys.argv[2], sys.argv[2:])
