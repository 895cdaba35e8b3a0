"""Kills a tab's runner again and again, and checks the tab against what the agents really received."""

import fcntl
import os

from support.agent_control import AgentControl
from support.instance import BUILD_DIR
from support.process import kill_and_wait

DEATHS = ["runner", "runner and broker", "power cut"]


class Night:
    """`waiting` are the prompts not yet in the log, and `got` those submitted to agents that have ended."""

    def __init__(self, tabq):
        self.tabq = tabq
        self.added, self.waiting, self.got = [], [], []
        self.runner = self.agent = None
        self._gate = os.open(tabq.home / "gate", os.O_RDONLY | os.O_CREAT)
        traps = BUILD_DIR / "tests" / "libtraps.so"
        assert traps.exists(), f"{traps} is not built"
        tabq.preload(traps)
        tabq.env["TRAP_DISK"] = str(tabq.home / "gate")
        for name, value in {"boot_grace": "0", "spacing": "0", "confirm_timeout": "1h"}.items():
            tabq.run("set", name, value)

    def close(self):
        os.close(self._gate)
        if self.agent:
            self.agent.close()

    def fill(self, count):
        while len(self.waiting) < count:
            text = f"<{len(self.added)}> first half, second half"
            self.tabq.add(text)
            self.added.append(text)
            self.waiting.append(text)

    def stall_disk(self):
        """Nothing more reaches the journal until the next death."""
        fcntl.flock(self._gate, fcntl.LOCK_EX)

    def start(self, profile="claude", trap=None, **attributes):
        """Starts a runner whose agent has not reported idle yet. See traps.cpp for `trap`."""
        self.agent = AgentControl()
        env = {"TRAP_KEYS": trap} if trap else {}
        self.runner = self.tabq.start("run", "--profile", profile, "--", *self.agent.command, env=env)
        self.agent.connect()
        self.agent.set(**attributes)

    def until_trapped(self):
        assert os.waitid(os.P_PID, self.runner.pid, os.WSTOPPED | os.WEXITED).si_code == os.CLD_STOPPED

    def die(self, death):
        """Simulates one of DEATHS, checks the tab against what the agents got, and returns its items."""
        if death == "power cut":
            self.stall_disk()
        self.runner.kill()
        self.runner.wait()
        if death != "runner":
            kill_and_wait(self.tabq.broker_pid())
        if death == "power cut":
            self.tabq.delete_segments()
        fcntl.flock(self._gate, fcntl.LOCK_UN)
        self.agent.until_end()
        self.agent.close()
        self.got += self.agent.prompts
        return self._audit("".join(self.agent.reads))

    def _audit(self, typed):
        assert self.got == self.added[: len(self.got)], "a prompt was repeated, passed over or garbled"
        items = self.tabq.json("ls")["items"]
        count = len(self.waiting) - len(items)
        ended, self.waiting = self.waiting[:count], self.waiting[count:]
        assert [item["text"] for item in items] == self.waiting
        if ended:
            log = [(turn["text"], turn["outcome"]) for turn in self.tabq.json("log")]
            assert log[-count:] == [(text, "ok") for text in ended]
            assert ended[-1] in self.got, "a prompt that no agent got is logged as done"
        for item in items[1:] if items and items[0]["state"] == "stopped" else items:
            assert item["state"] == "queued"
            assert item["text"].split()[0] not in typed, "a prompt that was typed is queued again"
        return items

    def take_over(self, profile="claude"):
        """Starts the next runner, and skips a stopped item if an agent got it, or else retries it."""
        self.start(profile)
        listing = self.tabq.json("ls")
        self.agent.say("idle")
        # A write that a death cut short pauses the tab.
        if listing["notice"]:
            self.tabq.run("resume")
        if listing["hold"] != "stopped":
            return
        assert self.tabq.json("ls")["hold"] == "stopped"
        assert self.agent.received() == ""
        if self.waiting[0] in self.got:
            self.tabq.run("skip")
            self.waiting.pop(0)
        else:
            self.tabq.run("retry")

    def finish(self):
        """Lets one last runner drain the tab, and checks that each prompt arrived once and in order."""
        self.take_over()
        self.tabq.until(lambda ls: not ls["items"])
        assert self.die("runner") == []
        assert self.got == self.added
