"""A client of the attach socket, written from tools/attach/README.md."""

import json
import os
import socket
import struct

from support.process import TIMEOUT_S


class AttachClient:
    """`output` has all the O frames that were read."""

    def __init__(self, tabq, hello):
        (path,) = (tabq.state_dir / "runs").glob("*.sock")
        folder = os.open(path.parent, os.O_RDONLY)
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(TIMEOUT_S)
        self.socket.connect(f"/proc/self/fd/{folder}/{path.name}")
        os.close(folder)
        self._stream = self.socket.makefile("rb")
        self.output = b""
        if hello:
            self.send("H", json.dumps({"version": 1, **hello}))

    def send(self, kind, text):
        data = text.encode()
        self.socket.sendall(struct.pack(">cI", kind.encode(), len(data)) + data)

    def next(self):
        header = self._stream.read(5)
        assert header, f"the runner closed the socket after {self.output[-500:]!r}"
        kind, size = struct.unpack(">cI", header)
        payload = self._stream.read(size)
        if kind == b"O":
            self.output += payload
        return kind.decode(), payload

    def until(self, wanted):
        """The payload of the next frame of this type."""
        while (frame := self.next())[0] != wanted:
            pass
        return frame[1] if wanted in "ONT" else json.loads(frame[1])

    def expect(self, text):
        while text.encode() not in self.output[-200_000:]:
            self.next()

    def close(self):
        self._stream.close()
        self.socket.close()
