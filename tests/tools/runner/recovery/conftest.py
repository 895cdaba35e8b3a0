import contextlib
import subprocess

import pytest

from tools.runner.recovery.backlog import THOROUGH, Backlog
from tools.runner.recovery.disks import Ext4Disks, SimulatedDisks
from tools.runner.recovery.processes import Processes


def make_disks(tabq):
    if THOROUGH:
        with contextlib.suppress(OSError, subprocess.CalledProcessError):
            return Ext4Disks(tabq)
    return SimulatedDisks(tabq)


@pytest.fixture
def backlog(tabq, work_agent):
    with contextlib.closing(make_disks(tabq)) as disks, contextlib.closing(Processes()) as processes:
        yield Backlog(tabq, work_agent, processes, disks)
