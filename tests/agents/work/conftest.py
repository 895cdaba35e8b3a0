"""Fixtures for `tabq work` with the real agents."""

import json
import os
from pathlib import Path

import pytest

from agents.work.driven import ALL


@pytest.fixture(params=ALL, ids=str)
def driven(request):
    return request.param


@pytest.fixture
def checkout(project, repo):
    """The `repo` fixture. The agents trust it and no other folder, so a workspace is new to them."""
    project.env["UNTRUSTED"] = "1"
    (project.home / ".trusted-folders.json").write_text(json.dumps([str(repo.root)]))
    return repo


@pytest.fixture
def model_requests():
    """A function that returns the mock's log of this test."""
    log = Path(os.environ["MOCK_LOG"])
    log.write_text("")
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]
