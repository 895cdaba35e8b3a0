"""Prefixes that run a command with other mounts, other pids or another user."""

import os
import subprocess

import pytest

OTHER_USER = 54321


def unshare(*options, probe=("true",), as_user="--map-root-user"):
    """Skips the test if the system refuses to run `probe` so."""
    command = ["unshare", *([] if os.geteuid() == 0 else [as_user]), *options]
    tried = subprocess.run([*command, *probe], capture_output=True, text=True)
    if tried.returncode != 0:
        pytest.skip(f"this system refuses {' '.join(command)}: {tried.stderr.strip()}")
    return command


def other_pids():
    return unshare("--pid", "--fork", "--kill-child", "--mount-proc", as_user="--map-current-user")


def other_user():
    unshare()  # If --map-auto is refused, its helper stays behind and holds the probe's output open.
    return unshare(f"--setuid={OTHER_USER}", f"--setgid={OTHER_USER}", as_user="--map-auto")
