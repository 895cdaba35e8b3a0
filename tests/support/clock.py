"""The driven clock of base/os/include/tabq/clock.hpp."""

import functools
import os
import struct
import subprocess
import tempfile
from pathlib import Path

_folder = tempfile.TemporaryDirectory(prefix="tabq-clock-")


@functools.cache
def library():
    """What LD_PRELOAD must name. It is compiled here, so that the tests can drive any build of tabq."""
    path = Path(_folder.name) / "driven_clock.so"
    source = Path(__file__).with_name("driven_clock.c")
    subprocess.run([os.environ.get("CC", "cc"), "-shared", "-fPIC", "-o", path, source], check=True)
    return path


class Clock:
    """Time stands still for every process given library() and `path` in TABQ_TEST_CLOCK, until advance()."""

    def __init__(self, path):
        self.path = path
        self.monotonic_ms = 1_000_000
        self.utc_ms = 1_800_000_000_000  # 2027-01-15T08:00:00Z
        self._write()

    def advance(self, seconds):
        self.monotonic_ms += round(seconds * 1000)
        self.utc_ms += round(seconds * 1000)
        self._write()

    def _write(self):
        # Readers map the file, so it is never truncated or replaced.
        fd = os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600)
        os.pwrite(fd, struct.pack("=qq", self.monotonic_ms, self.utc_ms), 0)
        os.close(fd)
