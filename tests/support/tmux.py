"""One pane of a real tmux, on a socket of its own, driven through control mode."""

import os
import shlex
import subprocess
import time

from support.process import TIMEOUT_S, Lines, kill_and_wait


class Pane:
    """Runs a shell command. When that ends, the pane shows "exit STATUS" and echoes what it is sent."""

    def __init__(self, tabq, command, columns=100, rows=24, env=None):
        self._folder = tabq.home
        self._socket = tabq.runtime_dir.with_name(f"{tabq.runtime_dir.name}-tmux-{id(self)}")
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        script = ["env", *variables, "sh", "-c", f'{command}; echo "exit $?"; exec cat']
        self._client = subprocess.Popen(
            ["tmux", "-S", self._socket, "-f", os.devnull, "-u", "-C", "new-session"]
            + ["-x", str(columns), "-y", str(rows), *script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=tabq.env,
            cwd=tabq.cwd,
        )
        self._lines = Lines(self._client.stdout)
        self._news = False
        self._reply()
        self._server = int(self.format("pid"))

    def tmux(self, *words):
        self._client.stdin.write(shlex.join(str(word) for word in words).encode() + b"\n")
        self._client.stdin.flush()
        return self._reply()

    def _reply(self):
        while not (begin := self._lines.next()).startswith("%begin"):
            self._news = True
        lines = []
        while (line := self._lines.next()) != begin.replace("%begin", "%end"):
            assert line != begin.replace("%begin", "%error"), lines
            lines.append(line)
        return "\n".join(lines)

    def format(self, name):
        return self.tmux("display-message", "-p", f"#{{{name}}}")

    def press(self, *keys):
        """Keys by tmux's names."""
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def paste(self, text):
        path = self._folder / "paste"
        path.write_bytes(text.encode())
        self.tmux("load-buffer", path)
        self.tmux("paste-buffer", "-p")

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def until(self, condition):
        """Returns the screen once `condition` is true of it."""
        deadline = time.monotonic() + TIMEOUT_S
        while True:
            self._news = False
            if condition(screen := self.screen()):
                return screen
            assert self._news or self._lines.next(deadline - time.monotonic()), f"it ended as:\n{screen}"

    def shows(self, *texts):
        return self.until(lambda screen: all(text in screen for text in texts))

    def lacks(self, text):
        return self.until(lambda screen: text not in screen)

    def program_pid(self):
        shell = self.format("pane_pid")
        with open(f"/proc/{shell}/task/{shell}/children") as children:
            return int(children.read().split()[0])

    def close(self):
        """Kills what runs in the pane first, so that nothing starts a broker after the test."""
        for pid in descendants(int(self.format("pane_pid"))):
            kill_and_wait(pid)
        kill_and_wait(self._server)
        self._client.kill()
        self._client.communicate()
        self._socket.unlink(missing_ok=True)


def descendants(pid):
    try:
        with open(f"/proc/{pid}/task/{pid}/children") as file:
            children = [int(word) for word in file.read().split()]
    except (FileNotFoundError, ProcessLookupError):
        return []
    return [each for child in children for each in [*descendants(child), child]]
