"""A fake agent with short turns. It prints the nanoseconds from each `done` to the next byte of input."""

import os
import sys
import time
import tty


def report(state: str) -> None:
    os.write(1, f"\x1b]7501;state={state}\x1b\\".encode())


tty.setraw(0)
os.write(1, b"> ")
report("idle")
gaps: list[int] = []
done_ns = 0
while len(gaps) < int(sys.argv[1]):
    keys = os.read(0, 4096)
    if done_ns:
        gaps.append(time.perf_counter_ns() - done_ns)
    while b"\r" not in keys:
        os.write(1, keys)
        keys = os.read(0, 4096)
    report("working")
    os.write(1, b"\r\n> ")
    time.sleep(0.02)
    done_ns = time.perf_counter_ns()
    report("done")
os.write(1, f"\r\ngaps {' '.join(map(str, gaps))} end".encode())
