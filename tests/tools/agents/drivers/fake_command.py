"""The fake agent of the driver `command`."""

import signal
import sys

from fake_agent import FakeAgent


class FakeCommand(FakeAgent):
    def serve(self):
        self.act(sys.stdin.buffer.read().decode(errors="replace").removesuffix("\n"))

    def text(self, words):
        print(words, flush=True)

    def end(self, reason, usage):
        sys.exit()

    def fail(self, status, words, resets_at=None):
        sys.exit(words)

    def receive(self):
        signal.pause()


FakeCommand().run()
