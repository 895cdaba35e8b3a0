"""These tests load the checkout's Python client into the test process."""

import subprocess
import sys

import pytest

from support.instance import ROOT

SOURCE = ROOT / "clients" / "python" / "src"
sys.path.insert(0, str(SOURCE))


@pytest.fixture
def instance(tabq, monkeypatch):
    """The fixture `tabq`, renamed so that it does not hide the package, and made this process's default."""
    for name in ("TABQ_STATE_DIR", "TABQ_RUNTIME_DIR", "TABQ_CONFIG"):
        monkeypatch.setenv(name, tabq.env[name])
    tabq.env.update(PYTHONPATH=str(SOURCE), TABQ_BUILD_DIR=str(tabq.program.parents[1]))
    return tabq


@pytest.fixture
def tab(instance):
    import tabq

    with tabq.open("test") as opened:
        yield opened


@pytest.fixture
def python(instance):
    """Starts a script in another interpreter, with `tabq` imported and `tab` open."""
    children = []

    def start(script):
        argv = [sys.executable, "-u", "-c", f"import tabq; tab = tabq.open('test')\n{script}"]
        pipe = subprocess.PIPE
        children.append(subprocess.Popen(argv, env=instance.env, stdout=pipe, stderr=pipe, text=True))
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.communicate()
