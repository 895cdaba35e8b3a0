"""The Node client. Each *.test.js runs in an instance of its own; TABQ_TEST_NODE chooses the Node."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.instance import BUILD_DIR, ROOT

NODE = os.environ.get("TABQ_TEST_NODE", "node")
CLIENT = ROOT / "clients" / "node"
PUSH = f"const tab = require('{CLIENT}').open('test'); tab.push('from node');"


def node(tabq, *args, status=0, **env):
    env = {**tabq.env, "TABQ_BUILD_DIR": str(BUILD_DIR), **env}
    done = subprocess.run([NODE, *args], env=env, cwd=tabq.cwd, capture_output=True, text=True, timeout=110)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda file: file.name)
def test_suite(tabq, file):
    assert re.search(r"^# pass [1-9]", node(tabq, "--test-reporter=tap", file).stdout, re.MULTILINE)


def test_a_synced_item_survives_a_power_cut(tabq):
    kill = "process.kill(require('%s').brokerStatus().pid, 'SIGKILL')"
    node(tabq, "-e", f"{PUSH} tab.sync().then(() => {kill % CLIENT})")
    tabq.delete_segments()
    assert tabq.texts() == ["from node"]


def test_the_broker_that_came_with_it_is_started(tabq):
    node(tabq, "-e", "process.env.PATH = '/nonexistent';" + PUSH)
    assert Path(f"/proc/{tabq.broker_pid()}/exe").resolve() == BUILD_DIR / "bin" / "tabqd"


def test_tabq_library_chooses_the_library(tabq, tmp_path):
    copy = shutil.copy(BUILD_DIR / "lib" / "libtabq.so", tmp_path / "chosen.so")
    maps = node(tabq, "-p", PUSH + "fs.readFileSync('/proc/self/maps', 'utf8')", TABQ_LIBRARY=copy).stdout
    assert "chosen.so" in maps
    assert "libtabq.so" not in maps
    assert "/no/such.so" in node(tabq, "-e", PUSH, TABQ_LIBRARY="/no/such.so", status=1).stderr
    assert "has no tabq_" in node(tabq, "-e", PUSH, TABQ_LIBRARY="libm.so.6", status=1).stderr


def test_an_unbuilt_client_says_how_to_build_it(tabq, tmp_path):
    copy = shutil.copytree(CLIENT, tmp_path / "checkout" / "clients" / "node")
    done = node(tabq, "-e", f"require('{copy}')", TABQ_BUILD_DIR="", status=1)
    assert "cmake --build build" in done.stderr


def test_the_example(tabq):
    (tabq.cwd / "node_modules").symlink_to(BUILD_DIR / "node_modules")
    example = shutil.copy(ROOT / "examples" / "node.mjs", tabq.cwd)
    assert node(tabq, example).stdout == "1: resize cat.png\n2: resize dog.png\n"
    assert tabq.texts("-t", "jobs") == []
