"""Appends a JSON line to `seen`, in its directory, for its start and each prompt.

While the file `hang` exists there a turn never ends, and while `crash` does the agent dies in it.
"""

import json
import os
import tty


def tell(**event):
    with open("seen", "a") as seen:
        print(json.dumps(event), file=seen)


def say(state):
    os.write(1, f"\x1b]7501;state={state}\a".encode())


def main():
    tty.setraw(0)
    tell(env=dict(os.environ), umask=os.umask(0o22))
    os.write(1, b"\x1b[?2004h")
    say("idle")
    typed = b""
    while data := os.read(0, 1 << 16):
        typed += data
        if typed.endswith(b"\x1b[201~"):
            os.write(1, typed[:-6].removeprefix(b"\x1b[200~")[-60:].replace(b"\n", b" "))
        if typed.endswith(b"\x1b[201~\r"):
            tell(prompt=typed[6:-7].decode().strip())
            typed = b""
            os.write(1, b"\r\n")
            say("working")
            if os.path.exists("crash"):
                os._exit(1)
            if not os.path.exists("hang"):
                say("done")


main()
