"""retry --start goes on with the agent's conversation."""

import subprocess

import pytest

from support.outcomes import all_ok, drained
from support.process import TIMEOUT_S, kill_and_wait


@pytest.fixture
def cut_off(tabq, agent):
    """Kills the runner during a turn in the given conversation."""

    def run(conversation, *arguments):
        program, profile = agent.install(tabq.home)
        id = tabq.add("once more")
        tabq.run("run", "--detach", "--profile", profile, "--", program, *arguments)
        agent.connect()
        agent.hook("conversation", conversation)
        agent.call("say", "idle", replies=["working"])
        tabq.until_working(id)
        kill_and_wait(tabq.json("why")["owner_pid"])
        tabq.until_hold("stopped")

    return run


def restart(tabq, agent, *command):
    """Returns what the command said, once the agent that it started is ready."""
    started = tabq.start(*command, stderr=subprocess.PIPE, text=True)
    agent.connect()
    agent.say("idle")
    said = started.communicate(timeout=TIMEOUT_S)[1]
    assert started.returncode == 0, said
    return said


def test_the_conversation_outlives_the_runner_and_the_segment(tabq, agent, cut_off):
    cut_off("first", "--model", "m")
    tabq.run("set", "settle", "0")
    tabq.kill_broker()
    tabq.delete_segments()
    assert "has resumed its conversation" in restart(tabq, agent, "retry", "--start")
    assert drained(tabq) == all_ok("once more")
    tabq.run("kill")
    restart(tabq, agent, "retry", "--start")
    assert agent.starts() == ["--model m", "--resume=first --model m", "--resume=first --model m"]


def test_a_resume_that_fails_is_a_fresh_start_and_says_so(tabq, agent, cut_off):
    cut_off("lost")
    assert "could not resume its conversation" in restart(tabq, agent, "retry", "--start")
    assert drained(tabq) == all_ok("once more")
    assert "no such thing" in tabq.run("tail").stdout
    tabq.run("kill")
    assert restart(tabq, agent, "retry", "--start") == ""
    assert agent.starts() == ["", "--resume=lost", "", ""]


@pytest.mark.parametrize(
    ("conversation", "arguments"), [("first", ["--continue"]), ("--bad", []), ("a\x1bb", [])]
)
def test_the_users_own_choice_or_an_unsafe_id_adds_nothing(tabq, agent, cut_off, conversation, arguments):
    cut_off(conversation, *arguments)
    restart(tabq, agent, "retry", "--start")
    assert agent.starts() == [" ".join(arguments)] * 2


def test_a_plain_start_forgets_the_conversation(tabq, agent, cut_off):
    cut_off("first")
    restart(tabq, agent, "run", "--detach")
    tabq.run("kill")
    restart(tabq, agent, "retry", "--start")
    assert agent.starts() == ["", "", ""]
    assert "give none" in tabq.run("run", "--resume", "--", "true", status=2).stderr
