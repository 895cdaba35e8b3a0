import pytest

# An agent that starts a turn for each line of input. The test ends the turn, with `tabq report`.
SCRIPT = "tabq report idle; while read -r line; do tabq report working; done"


class Agent:
    def __init__(self, tabq):
        self._tabq = tabq
        for key in ("boot_grace", "spacing"):
            tabq.run("set", key, "0s")
        self.runner = tabq.start("run", "--profile", "generic", "--", "sh", "-c", SCRIPT)
        tabq.until_hold(None)

    def finish(self, id, *report):
        self._tabq.until_working(id)
        self._tabq.run("report", *report)


@pytest.fixture
def import_file(tabq):
    """A function that saves a file and imports it."""

    def run(name, content, *options, status=0):
        (tabq.cwd / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tabq.run("import", name, *options, status=status)

    return run


@pytest.fixture
def agent(tabq):
    """An idle agent on the default tab."""
    return Agent(tabq)
