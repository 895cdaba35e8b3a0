"""Fixtures for `tabq work` with the real agents."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from agents import agents
from agents.work.driven import ALL


@pytest.fixture(params=ALL, ids=str)
def driven(request):
    return request.param


@pytest.fixture
def checkout(project, repo):
    """The `repo` fixture. The agents trust it and no other folder, so a workspace is new to them."""
    # tabq reads the agents' settings before it starts one, and a recipe would write them only then.
    recipes = "import agents\nfor name in agents.PACKAGES: getattr(agents, name)()"
    env = project.env | {"PYTHONPATH": str(Path(agents.__file__).parent)}
    subprocess.run([sys.executable, "-B", "-c", recipes], env=env, cwd=repo.root, check=True)
    project.env["UNTRUSTED"] = "1"
    return repo


@pytest.fixture(autouse=True)
def opencode_used_before(request):
    """OpenCode creates its database at its first start, and fails if two of it do so at once."""
    if "driven" in request.fixturenames and request.getfixturevalue("driven").agent == "opencode":
        project = request.getfixturevalue("project")
        subprocess.run(["opencode", "session", "list"], env=project.env, cwd=project.cwd, check=True)


@pytest.fixture
def model_requests():
    """A function that returns the mock's log of this test."""
    log = Path(os.environ["MOCK_LOG"])
    log.write_text("")
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]
