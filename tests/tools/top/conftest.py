import pytest

from support.tmux import Pane

# It starts a turn for each line. The test ends the turn, with `tabq report`.
SCRIPT = 'echo "I am the agent"; tabq report idle; while read -r line; do tabq report working; done'


@pytest.fixture
def pane(tabq):
    """Starts a shell command in a tmux of its own."""
    panes = []

    def start(command, **options):
        panes.append(Pane(tabq, command, **options))
        return panes[-1]

    yield start
    for each in panes:
        each.close()


@pytest.fixture
def start_agent(tabq):
    def start(tab="test"):
        for key in ("boot_grace", "spacing"):
            tabq.run("set", "-t", tab, key, "0s")
        runner = tabq.start("run", "-t", tab, "--profile", "generic", "--", "sh", "-c", SCRIPT)
        tabq.until(lambda ls: ls["hold"] not in ("no-agent", "booting"), "-t", tab)
        return runner

    return start
