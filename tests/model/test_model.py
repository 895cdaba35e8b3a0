"""Random verbs, options, pauses, brakes, turns and restarts, with the promises checked after each step.

TABQ_MODEL_SEED is the first seed, and TABQ_MODEL_SEEDS how many to play.
"""

import json
import os
import subprocess
import sys

from support.instance import BUILD_DIR, ROOT

SEED = os.environ.get("TABQ_MODEL_SEED", "1")
SEEDS = os.environ.get("TABQ_MODEL_SEEDS", "40")
STEPS = "300"
REACHED = (
    "stopped no-agent booting dialog working bad-turn question paused picker draft unknown-screen editing "
    "settling spacing countdown scheduled needs-runner ok interrupted limit error exited dropped "
    "check-failed prompt clear repair resume"
)


def test_the_promises_hold_after_each_step(tabq):
    # A process chooses its clock once, so the steps need one of their own.
    tabq.drive_clock()
    paths = {"PYTHONPATH": f"{ROOT}/clients/python/src:{ROOT}/tests", "TABQ_BUILD_DIR": str(BUILD_DIR)}
    command = [sys.executable, "-m", "model.simulate", SEED, SEEDS, STEPS]
    done = subprocess.run(command, env={**tabq.env, **paths}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    if "TABQ_MODEL_SEEDS" not in os.environ:
        assert set(REACHED.split()) - json.loads(done.stdout).keys() == set()
