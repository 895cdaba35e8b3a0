"""Installs the peers in bench/optional_peers, each when a benchmark first needs it."""

from __future__ import annotations

import hashlib
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .processes import BenchmarkError

SOURCES = Path(__file__).parents[1] / "optional_peers"


@dataclass(frozen=True)
class Peer:
    folder: str
    benchmarks: str  # A pattern for their names.
    commands: list[list[str]]  # These run in a copy of the folder.
    variable: str  # It tells the benchmark the path of `product`.
    product: str = "."


PEERS = [
    Peer(
        "rq",
        "^jobs_python/rq",
        [[sys.executable, "-m", "pip", "install", "--quiet", "--target=.", "--requirement=requirements.txt"]],
        "PYTHONPATH",
    ),
    Peer(
        "bullmq",
        "^jobs_node/bullmq",
        [["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"]],
        "NODE_PATH",
        "node_modules",
    ),
    Peer(
        "iceoryx2",
        "/iceoryx2$",
        [["cargo", "build", "--release", "--quiet", "--target-dir=target"]],
        "TABQ_BENCH_ICEORYX2",
        "target/release/libpeer.so",
    ),
    Peer(
        "aeron",
        "/aeron$",
        [
            [
                *["mvn", "--quiet", "dependency:copy", "-Dartifact=io.aeron:aeron-all:1.47.4"],
                *["-DoutputDirectory=.", "-Dmdep.stripVersion"],
            ],
            ["javac", "-cp", "aeron-all.jar", "AeronPeer.java"],
        ],
        "TABQ_BENCH_AERON",
    ),
]


def missing_programs(name: str) -> list[str]:
    """The programs that this machine lacks to install the peer of the benchmark `name`."""
    return [
        command[0] for peer in _peers_of(name) for command in peer.commands if not shutil.which(command[0])
    ]


def environment(name: str, build: Path) -> dict[str, str]:
    """Returns the variables that locate the peer of the benchmark `name`, or none if it needs no package."""
    return {peer.variable: str(_install(peer, build) / peer.product) for peer in _peers_of(name)}


def _peers_of(name: str) -> list[Peer]:
    return [peer for peer in PEERS if re.search(peer.benchmarks, name)]


def _install(peer: Peer, build: Path) -> Path:
    source, folder = SOURCES / peer.folder, build / "optional_peers" / peer.folder
    inputs = [peer.commands, *(file.read_bytes() for file in sorted(source.iterdir()))]
    wanted, installed = hashlib.sha256(repr(inputs).encode()).hexdigest(), folder / "installed"
    if installed.exists() and installed.read_text() == wanted:
        return folder
    print(f"Installing {peer.folder} in {folder}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)
    for command in peer.commands:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode != 0:
            raise BenchmarkError(f"cannot install {peer.folder}: {(done.stdout + done.stderr).strip()}")
    installed.write_text(wanted)
    return folder
