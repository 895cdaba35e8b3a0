"""A minimal agent for the tests of top and the composer."""

import pytest

# The agent starts a turn for each line. The test ends the turn, with `tabq report`.
SCRIPT = 'echo "I am the agent"; tabq report idle; while read -r line; do tabq report working; done'


@pytest.fixture
def start_agent(tabq):
    def start(tab="test"):
        for key in ("boot_grace", "spacing"):
            tabq.run("set", "-t", tab, key, "0s")
        runner = tabq.start("run", "-t", tab, "--profile", "generic", "--", "sh", "-c", SCRIPT)
        tabq.until(lambda ls: ls["hold"] not in ("no-agent", "booting"), "-t", tab)
        return runner

    return start
