"""`tabq revise` and `tabq open` go on in each real agent's own conversation."""

from agents.work.driven import WORK_S, only
from support.pty_user import Terminal

TASK = "WRITE<first.txt=one> FINALLY SAY<The heron has landed.>"
MORE = "WRITE<second.txt=two>"


def test_the_model_sees_the_earlier_conversation(project, checkout, driven, model_requests):
    id = project.add(TASK)
    project.run(*driven.work(), timeout=WORK_S)
    (first,) = project.json("review")
    project.run("revise", id, MORE)
    project.run(*driven.work(), timeout=WORK_S)

    # A recap would be part of the prompt itself.
    (request,) = (each for each in model_requests() if MORE in (each["prompt"] or ""))
    assert request["prompt"].strip() == MORE
    assert any(TASK in text for text in request["earlier"])
    (commit,) = checkout.commits()
    assert (commit.trailers, commit.files) == ([f"test/{id}"], ["first.txt", "second.txt"])
    (second,) = project.json("review")
    # pi goes on in a copy, which works from any directory.
    assert (second["conversation"] == first["conversation"]) == (driven.driver != "pi")
    if driven.reports:
        assert second["usage"]["output_tokens"] == 2 * first["usage"]["output_tokens"]


@only("claude-claude", "codex-codex")
def test_open_shows_the_conversation(project, checkout, driven):
    id = project.add(TASK)
    project.run(*driven.work(), timeout=WORK_S)
    # A person answers the agent's question whether to trust the workspace, and here the recipe does.
    env = {name: value for name, value in project.env.items() if name != "UNTRUSTED"}
    with Terminal(project.argv("open", id), env=env, cwd=project.cwd) as user:
        user.expect("first.txt=one")
        user.expect("The heron has landed.")
    assert checkout.landed() == [id]
